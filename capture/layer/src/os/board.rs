//! The page that a process shares with the launcher.

use clreplay_protocol::Board;
use memmap2::MmapRaw;
use std::fs::OpenOptions;
use std::mem;
use std::path::Path;

/// Maps the board of a session's folder for good, and keeps no descriptor open.
pub(super) fn map_board(folder: &Path) -> Option<Board> {
    let file = OpenOptions::new().read(true).write(true).open(folder.join(Board::FILE)).ok()?;
    let mapping = MmapRaw::map_raw(&file).ok()?;
    if mapping.len() != Board::SIZE {
        return None;
    }

    let address = mapping.as_ptr();
    mem::forget(mapping);
    // SAFETY: the mapping has that size and is never removed, and atomic bytes may be changed by other processes.
    Some(Board(unsafe { &*address.cast() }))
}
