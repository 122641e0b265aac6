//! The origins of the binaries that this process has read. They outlive their programs and contexts.

use super::origin::Origin;
use clreplay_format::{Hash, Program};
use std::collections::HashMap;

/// The most bytes of programs that are held, since an application may generate new ones without end.
const MOST_BYTES: usize = 64 << 20;
/// What an entry takes besides its files and options, roughly.
const OVERHEAD: usize = 512;

#[derive(Default)]
pub struct InProcess {
    by_binary: HashMap<Hash, Origin>,
    bytes: usize,
}

impl InProcess {
    pub fn add(&mut self, binary: Hash, program: &Program) {
        if let Some(origin) = self.by_binary.get_mut(&binary) {
            if matches!(origin, Origin::One(known) if known.identity() != program.identity()) {
                *origin = Origin::Several;
            }
            return;
        }

        if self.bytes > MOST_BYTES {
            *self = Self::default();
        }
        let file_bytes: usize = program.files().iter().map(|file| file.bytes.len()).sum();
        self.bytes += OVERHEAD + program.options.len() + file_bytes;
        self.by_binary.insert(binary, Origin::One(program.clone()));
    }

    pub fn get(&self, binary: &Hash) -> Origin {
        self.by_binary.get(binary).cloned().unwrap_or(Origin::Unknown)
    }
}
