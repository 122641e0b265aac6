//! What a manifest tells of the cost of its dispatch.

use clreplay_format::{Dispatch, Hash};
use std::path::Path;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Outline {
    /// The identity of the captured program, which no edit to its files changes.
    pub program: Hash,
    /// A hash of its options alone.
    pub options: Hash,
    /// The bytes of its files.
    pub program_size: u64,
    /// The bytes of all its allocations.
    pub memory: u64,
}

impl Outline {
    /// The program's files need not have been read.
    pub(super) fn of(dispatch: &Dispatch, folder: &Path) -> Self {
        let program = &dispatch.program;
        let mut program_size = 0;
        for file in program.files() {
            let on_disk = || folder.join(&file.path).metadata().map_or(0, |metadata| metadata.len());
            program_size += if file.bytes.is_empty() { on_disk() } else { file.bytes.len() as u64 };
        }

        let sizes = dispatch.launch.allocations.iter().map(|allocation| allocation.size);
        Self {
            program: program.identity(),
            options: blake3::hash(program.options.as_bytes()),
            program_size,
            memory: sizes.fold(0, u64::saturating_add),
        }
    }
}
