//! Pointers inside memory and by-value structs. Allocations lie at other addresses in every run, so pointers are
//! translated from one run's addresses to another's.
//!
//! Nothing marks a pointer: it is any aligned 64-bit word that leads into an SVM or USM allocation of the dispatch.

use crate::chunk::CHUNK_SIZE;
use crate::parallel;

const WORD: usize = 8;

/// One allocation, with its address in each of two runs.
#[derive(Clone, Copy)]
pub struct Move {
    pub from: u64,
    pub to: u64,
    pub size: u64,
}

/// A mapping from one run's addresses to another's.
#[derive(Default)]
pub struct Translation {
    /// The moves, sorted by `from`.
    moves: Vec<Move>,
}

impl Translation {
    pub fn new(moves: impl Iterator<Item = Move>) -> Self {
        let mut moves: Vec<_> = moves.collect();
        moves.sort_by_key(|moved| moved.from);
        Self { moves }
    }

    pub fn inverse(&self) -> Self {
        Self::new(self.moves.iter().map(|moved| Move { from: moved.to, to: moved.from, size: moved.size }))
    }

    pub fn is_empty(&self) -> bool {
        self.moves.is_empty()
    }

    /// The translation of a word that is a pointer. One just past the end of an allocation counts too.
    fn translate(&self, word: [u8; WORD]) -> Option<[u8; WORD]> {
        let address = u64::from_le_bytes(word);
        let starting_before = self.moves.partition_point(|moved| moved.from <= address);
        let moved = self.moves[..starting_before].last()?;

        let offset = address - moved.from;
        if offset > moved.size {
            return None;
        }
        Some((moved.to + offset).to_le_bytes())
    }

    /// Translates every pointer.
    pub fn apply(&self, bytes: &mut [u8]) {
        parallel::map(bytes.chunks_mut(CHUNK_SIZE), |_, chunk| {
            for word in chunk.as_chunks_mut().0 {
                *word = self.translate(*word).unwrap_or(*word);
            }
        });
    }

    /// Whether the bytes hold a pointer.
    pub fn applies_to(&self, bytes: &[u8]) -> bool {
        bytes.as_chunks().0.iter().any(|word| self.translate(*word).is_some())
    }

    /// Translates every pointer but those that are as `expected`: they only look like an address by chance.
    pub fn apply_unless_equal(&self, bytes: &mut [u8], expected: &[u8]) {
        for (word, expected) in bytes.as_chunks_mut().0.iter_mut().zip(expected.as_chunks().0) {
            if word != expected {
                *word = self.translate(*word).unwrap_or(*word);
            }
        }
    }
}
