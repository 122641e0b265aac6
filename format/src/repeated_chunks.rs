//! Knows the chunks that keep coming back, such as a table that every dispatch reads, by a fingerprint of all their
//! bytes. That is several times faster than their hash, and with 128 bits, no more likely to err by chance.

use crate::chunk::{CHUNK_SIZE, Hash};
use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::{Mutex, MutexGuard, PoisonError};
use twox_hash::XxHash3_128;

/// Enough for 128 GiB of chunks.
const MOST_KEPT: usize = 1 << 16;

#[derive(Clone, Copy)]
struct Known {
    fingerprint: u128,
    hash: Hash,
}

pub(crate) struct RepeatedChunks {
    /// By the hash of a chunk's start, which only finds the candidate.
    by_start: Mutex<HashMap<Hash, Known>>,
    /// It is random, so that no data can be made to collide.
    seed: u64,
}

impl Default for RepeatedChunks {
    fn default() -> Self {
        Self { by_start: Mutex::default(), seed: RandomState::new().hash_one(()) }
    }
}

/// The hash of the start of a whole chunk. A shorter one is never kept.
fn hash_of_start(chunk: &[u8]) -> Option<Hash> {
    if chunk.len() == CHUNK_SIZE { Some(blake3::hash(&chunk[..1024])) } else { None }
}

impl RepeatedChunks {
    fn by_start(&self) -> MutexGuard<'_, HashMap<Hash, Known>> {
        self.by_start.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn fingerprint(&self, chunk: &[u8]) -> u128 {
        XxHash3_128::oneshot_with_seed(self.seed, chunk)
    }

    /// The hash of a chunk that was kept.
    pub(crate) fn recognize(&self, chunk: &[u8]) -> Option<Hash> {
        let start = hash_of_start(chunk)?;
        let candidate = *self.by_start().get(&start)?;
        if self.fingerprint(chunk) == candidate.fingerprint { Some(candidate.hash) } else { None }
    }

    pub(crate) fn keep(&self, chunk: &[u8], hash: Hash) {
        let Some(start) = hash_of_start(chunk) else { return };
        let known = Known { fingerprint: self.fingerprint(chunk), hash };

        let mut by_start = self.by_start();
        if by_start.len() >= MOST_KEPT {
            by_start.clear();
        }
        if by_start.try_reserve(1).is_ok() {
            by_start.insert(start, known);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_equal_chunk_is_recognized() {
        let repeated = RepeatedChunks::default();
        let chunk = vec![0; CHUNK_SIZE];
        repeated.keep(&chunk, blake3::hash(&chunk));
        assert_eq!(repeated.recognize(&chunk), Some(blake3::hash(&chunk)));

        for position in [0, 1024, CHUNK_SIZE / 2, CHUNK_SIZE - 1] {
            let mut changed = chunk.clone();
            changed[position] = 1;
            assert_eq!(repeated.recognize(&changed), None);
        }
    }
}
