//! Copies of the chunks that keep coming back, such as a table that every dispatch reads. Comparing every byte
//! with a copy is as sure as hashing, and several times faster.

use crate::chunk::{CHUNK_SIZE, Hash};
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// The most copies that are kept: 256 MiB of them.
const MOST_COPIES: usize = 128;
/// The lookups without a hit after which a copy gives way to a new one.
const STALE_AFTER: u64 = 64 * MOST_COPIES as u64;

struct ChunkCopy {
    bytes: Arc<Vec<u8>>,
    hash: Hash,
    /// The count of lookups when it was last the candidate.
    last_hit: u64,
}

#[derive(Default)]
struct Copies {
    /// The copies, by the hash of a chunk's start, which only finds the candidate.
    by_start: HashMap<Hash, ChunkCopy>,
    lookups: u64,
    /// Whether memory is too precious for copies.
    closed: bool,
}

#[derive(Default)]
pub(crate) struct RepeatedChunks(Mutex<Copies>);

/// The hash of the start of a whole chunk. A shorter one is never kept.
fn hash_of_start(chunk: &[u8]) -> Option<Hash> {
    if chunk.len() == CHUNK_SIZE { Some(blake3::hash(&chunk[..1024])) } else { None }
}

impl RepeatedChunks {
    fn copies(&self) -> MutexGuard<'_, Copies> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The hash of a chunk that equals a copy.
    pub(crate) fn recognize(&self, chunk: &[u8]) -> Option<Hash> {
        let start = hash_of_start(chunk)?;

        let mut copies = self.copies();
        copies.lookups += 1;
        let now = copies.lookups;
        let candidate = copies.by_start.get_mut(&start)?;
        candidate.last_hit = now;
        let bytes = Arc::clone(&candidate.bytes);
        let hash = candidate.hash;
        drop(copies);

        if **bytes == *chunk { Some(hash) } else { None }
    }

    pub(crate) fn keep(&self, chunk: &[u8], hash: Hash) {
        let Some(start) = hash_of_start(chunk) else { return };

        let mut copies = self.copies();
        let now = copies.lookups;
        copies.by_start.retain(|other, copy| *other != start && now - copy.last_hit < STALE_AFTER);
        if copies.closed || copies.by_start.len() >= MOST_COPIES {
            return;
        }

        let mut bytes = Vec::new();
        if bytes.try_reserve_exact(chunk.len()).is_ok() {
            bytes.extend_from_slice(chunk);
            copies.by_start.insert(start, ChunkCopy { bytes: Arc::new(bytes), hash, last_hit: now });
        }
    }

    /// Frees the copies, and keeps no more.
    pub(crate) fn close(&self) {
        *self.copies() = Copies { closed: true, ..Copies::default() };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_equal_chunk_is_recognized() {
        let repeated = RepeatedChunks::default();
        let mut chunk = vec![7; CHUNK_SIZE];
        repeated.keep(&chunk, blake3::hash(&chunk));
        assert_eq!(repeated.recognize(&chunk), Some(blake3::hash(&chunk)));

        chunk[CHUNK_SIZE - 1] = 8;
        assert_eq!(repeated.recognize(&chunk), None);
    }

    #[test]
    fn nothing_is_kept_once_it_is_closed() {
        let repeated = RepeatedChunks::default();
        let chunk = vec![7; CHUNK_SIZE];
        repeated.keep(&chunk, blake3::hash(&chunk));
        repeated.close();
        repeated.keep(&chunk, blake3::hash(&chunk));

        assert_eq!(repeated.recognize(&chunk), None);
    }
}
