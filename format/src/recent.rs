//! Copies of the chunks that keep coming back, such as a table that every dispatch reads. Comparing every byte
//! with a copy is as sure as hashing, and several times faster.

use crate::{CHUNK_SIZE, Hash};
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// With chunks of 2 MiB, this bounds the copies to 256 MiB.
const MOST_COPIES: usize = 128;
/// A copy gives way to a new one after this many lookups without a hit.
const STALE_AFTER: u64 = 64 * MOST_COPIES as u64;

struct Kept {
    bytes: Arc<[u8]>,
    hash: Hash,
    last_hit: u64,
}

#[derive(Default)]
struct Copies {
    /// By the hash of a chunk's start, which only finds the candidate.
    by_start: HashMap<Hash, Kept>,
    lookups: u64,
}

#[derive(Default)]
pub(crate) struct Recent(Mutex<Copies>);

fn start_of(chunk: &[u8]) -> Option<Hash> {
    (chunk.len() == CHUNK_SIZE).then(|| blake3::hash(&chunk[..1024]))
}

impl Recent {
    fn copies(&self) -> MutexGuard<'_, Copies> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The hash of a chunk that equals a copy.
    pub(crate) fn recognize(&self, chunk: &[u8]) -> Option<Hash> {
        let (start, mut copies) = (start_of(chunk)?, self.copies());
        copies.lookups += 1;
        let (now, copy) = (copies.lookups, copies.by_start.get_mut(&start)?);
        copy.last_hit = now;
        let (bytes, hash) = (Arc::clone(&copy.bytes), copy.hash);
        drop(copies);
        (*bytes == *chunk).then_some(hash)
    }

    pub(crate) fn keep(&self, chunk: &[u8], hash: Hash) {
        let Some(start) = start_of(chunk) else { return };
        let mut copies = self.copies();
        let now = copies.lookups;
        copies.by_start.retain(|other, copy| *other != start && now - copy.last_hit < STALE_AFTER);
        if copies.by_start.len() < MOST_COPIES {
            copies.by_start.insert(start, Kept { bytes: chunk.into(), hash, last_hit: now });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_equal_chunk_is_recognized() {
        let (recent, mut chunk) = (Recent::default(), vec![7; CHUNK_SIZE]);
        recent.keep(&chunk, blake3::hash(&chunk));
        assert_eq!(recent.recognize(&chunk), Some(blake3::hash(&chunk)));
        chunk[CHUNK_SIZE - 1] = 8;
        assert_eq!(recent.recognize(&chunk), None);
    }
}
