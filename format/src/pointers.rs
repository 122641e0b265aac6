//! Pointers inside memory and by-value structs. Allocations lie at other addresses in every run, so pointers are
//! translated from one run's addresses to another's.
//!
//! Nothing marks a pointer: it is any aligned 64-bit word that leads into an SVM or USM allocation of the dispatch.

use crate::{CHUNK_SIZE, parallel};

const WORD: usize = 8;

#[derive(Clone, Copy)]
pub struct Move {
    pub from: u64,
    pub to: u64,
    pub size: u64,
}

#[derive(Default)]
pub struct Translation(Vec<Move>);

impl Translation {
    pub fn new(moves: impl Iterator<Item = Move>) -> Self {
        let mut moves: Vec<_> = moves.collect();
        moves.sort_by_key(|step| step.from);
        Self(moves)
    }

    pub fn inverse(&self) -> Self {
        Self::new(self.0.iter().map(|step| Move { from: step.to, to: step.from, ..*step }))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A pointer just past the end counts too.
    fn of(&self, word: [u8; WORD]) -> Option<[u8; WORD]> {
        let address = u64::from_le_bytes(word);
        let step = self.0[..self.0.partition_point(|step| step.from <= address)].last()?;
        (address - step.from <= step.size).then(|| (step.to + (address - step.from)).to_le_bytes())
    }

    pub fn apply(&self, bytes: &mut [u8]) {
        parallel::map(bytes.chunks_mut(CHUNK_SIZE), |_, chunk| {
            chunk.as_chunks_mut().0.iter_mut().for_each(|word| *word = self.of(*word).unwrap_or(*word));
        });
    }

    pub fn applies_to(&self, bytes: &[u8]) -> bool {
        bytes.as_chunks().0.iter().any(|word| self.of(*word).is_some())
    }

    /// Like [`Self::apply`], but a word that is as `expected` stays: it only looks like an address by chance.
    pub fn apply_unless_equal(&self, bytes: &mut [u8], expected: &[u8]) {
        for (word, expected) in bytes.as_chunks_mut().0.iter_mut().zip(expected.as_chunks().0) {
            if word != expected {
                *word = self.of(*word).unwrap_or(*word);
            }
        }
    }
}
