//! The hashes that reports give for memory.

use crate::basics::error::Result;
use crate::run::memory::Memory;
use clreplay_format::{CHUNK_SIZE, Hash};
use md5::Digest;
use serde::{Deserialize, Serialize};
use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;

const MOST_KEPT: usize = 256;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum HashKind {
    /// What `b3sum` gives for the raw bytes.
    #[default]
    Blake3,
    /// What `md5sum` gives.
    Md5,
}

/// The chunks that a range touches, that range, and the kind of hash.
type Key = (Vec<Hash>, Range<usize>, HashKind);

/// Remembers digests by content, since a table that many dispatches share needs only one.
#[derive(Default)]
pub(crate) struct Digests(RefCell<HashMap<Key, String>>);

impl Digests {
    pub(crate) fn of(&self, memory: &Memory, range: Range<usize>, kind: HashKind) -> Result<String> {
        let mut known = self.0.borrow_mut();
        let key = (memory.hashes_of(&range).to_vec(), range.clone(), kind);
        if let Some(digest) = known.get(&key) {
            return Ok(digest.clone());
        }

        let digest = match kind {
            HashKind::Blake3 => blake3_of(memory, range)?,
            HashKind::Md5 => md5_of(memory, range)?,
        };
        if known.len() >= MOST_KEPT {
            known.clear();
        }
        known.insert(key, digest.clone());
        Ok(digest)
    }
}

fn blake3_of(memory: &Memory, range: Range<usize>) -> Result<String> {
    let mut hasher = blake3::Hasher::new();
    memory.stream(range, |bytes| {
        if bytes.len() > CHUNK_SIZE {
            hasher.update_rayon(bytes);
        } else {
            hasher.update(bytes);
        }
    })?;
    Ok(hasher.finalize().to_string())
}

fn md5_of(memory: &Memory, range: Range<usize>) -> Result<String> {
    let mut hasher = md5::Md5::new();
    memory.stream(range, |bytes| hasher.update(bytes))?;
    Ok(hex::encode(hasher.finalize()))
}
