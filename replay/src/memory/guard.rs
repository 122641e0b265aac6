//! The zones on both sides of an allocation that show writes out of bounds.

use serde::{Deserialize, Serialize};
use std::ops::Range;

/// The bytes on each side of a buffer that [`crate::Options::guard`] watches.
pub const GUARD_SIZE: usize = 64 << 10;

/// Writes outside an allocation.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Overrun {
    /// Its index in the capture.
    pub allocation: usize,
    /// The first and the last changed byte, counted from the allocation's start.
    pub offsets: (i64, i64),
}

/// A byte that no kernel writes by chance, and that a shifted copy of the zone does not reproduce.
fn pattern(position: usize) -> u8 {
    ((position as u32).wrapping_mul(0x9e37_79b1) >> 24) as u8 | 0x81
}

fn zones(data: &Range<usize>, guard: usize) -> impl Iterator<Item = usize> {
    (data.start - guard..data.start).chain(data.end..data.end + guard)
}

/// Writes the pattern into `guard` bytes on each side of `data`.
pub(super) fn fill_zones(memory: &mut [u8], data: &Range<usize>, guard: usize) {
    for position in zones(data, guard) {
        memory[position] = pattern(position);
    }
}

/// The first and the last byte of the zones that has lost its pattern, counted from the start of `data`.
pub(super) fn changed_offsets(memory: &[u8], data: &Range<usize>, guard: usize) -> Option<(i64, i64)> {
    let changed = zones(data, guard).filter(|&position| memory[position] != pattern(position));
    let mut offsets = changed.map(|position| position as i64 - data.start as i64);
    let first = offsets.next()?;
    Some((first, offsets.last().unwrap_or(first)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn offsets_after_zeroing(positions: &[usize]) -> Option<(i64, i64)> {
        let data = 20..30;
        let mut memory = [1; 50];
        fill_zones(&mut memory, &data, 10);
        for &position in positions {
            memory[position] = 0;
        }
        changed_offsets(&memory, &data, 10)
    }

    #[test]
    fn writes_inside_the_data_are_no_overrun() {
        assert_eq!(offsets_after_zeroing(&[20, 29]), None);
    }

    #[test]
    fn an_overrun_runs_from_its_first_to_its_last_byte() {
        assert_eq!(offsets_after_zeroing(&[30]), Some((10, 10)));
        assert_eq!(offsets_after_zeroing(&[10, 19, 39]), Some((-10, 19)));
    }
}
