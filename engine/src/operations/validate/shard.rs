//! One part of a suite, for one of several machines.

use crate::suite::entry::Entry;
use std::collections::HashMap;
use std::str::FromStr;

/// One of several equal parts of the dispatches, written `I/N`: every N-th, from the I-th.
#[derive(Debug, Clone, Copy)]
pub struct Shard {
    /// Counted from 1.
    number: usize,
    count: usize,
    by_program: bool,
}

impl Shard {
    /// The same part of the captured programs, each with all its dispatches, so that no two parts build one program.
    pub fn by_program(self) -> Self {
        Self { by_program: true, ..self }
    }

    /// Its own among some dispatches, each with its place among all. Only their order and their manifests count, so
    /// that all machines agree.
    fn cut(self, entries: Vec<&Entry>) -> Vec<(usize, &Entry)> {
        let mut programs = HashMap::new();
        let mut own = Vec::new();
        for (index, entry) in entries.into_iter().enumerate() {
            let mut turn = index;
            if self.by_program {
                let next = programs.len();
                turn = *programs.entry(entry.outline().map(|outline| outline.program)).or_insert(next);
            }
            if turn % self.count == self.number - 1 {
                own.push((index, entry));
            }
        }
        own
    }
}

/// The dispatches of a shard, or all if there is none, each with its place among all.
pub(super) fn own_share(entries: Vec<&Entry>, shard: Option<Shard>) -> Vec<(usize, &Entry)> {
    match shard {
        Some(shard) => shard.cut(entries),
        None => entries.into_iter().enumerate().collect(),
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        if let Some((number, count)) = text.split_once('/')
            && let (Ok(number), Ok(count)) = (number.parse(), count.parse())
            && (1..=count).contains(&number)
        {
            return Ok(Self { number, count, by_program: false });
        }
        Err("write I/N, with I from 1 to N")
    }
}
