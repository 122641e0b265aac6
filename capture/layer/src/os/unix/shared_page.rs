//! Takes hold of the session as the library is loaded.
//!
//! By its first OpenCL call, the application may have cleared its environment or become another user.

use clreplay_protocol::{Board, SESSION_VARIABLE, Session};
use std::fs::OpenOptions;
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::ptr::null_mut;
use std::sync::LazyLock;

static AT_LOAD: LazyLock<Option<(Session, Board)>> = LazyLock::new(|| {
    let folder = PathBuf::from(std::env::var_os(SESSION_VARIABLE)?);
    let board = map_board(&folder)?;
    Some((Session { folder }, board))
});

#[used]
#[unsafe(link_section = ".init_array")]
static ON_LOAD: extern "C" fn() = take_hold;

extern "C" fn take_hold() {
    // SAFETY: this thread's `errno` is always valid. The application expects it to be untouched in `main`.
    unsafe {
        let errno = *libc::__errno_location();
        LazyLock::force(&AT_LOAD);
        *libc::__errno_location() = errno;
    }
}

/// The session that this process was started in, and its board.
pub fn session() -> Option<(Session, Board)> {
    // The linker takes from an archive only what something refers to.
    std::hint::black_box(&ON_LOAD);
    AT_LOAD.clone()
}

/// Maps the board for good, and keeps no descriptor open.
fn map_board(folder: &Path) -> Option<Board> {
    let file = OpenOptions::new().read(true).write(true).open(folder.join(Board::FILE)).ok()?;
    if file.metadata().ok()?.len() != Board::SIZE as u64 {
        return None;
    }

    let access = libc::PROT_READ | libc::PROT_WRITE;
    // SAFETY: a new mapping of an open file.
    let address = unsafe { libc::mmap(null_mut(), Board::SIZE, access, libc::MAP_SHARED, file.as_raw_fd(), 0) };
    if address == libc::MAP_FAILED {
        return None;
    }
    // SAFETY: the mapping has that size and is never removed, and atomic bytes may be changed by other processes.
    Some(Board(unsafe { &*address.cast() }))
}
