//! Whether a result depends on the local size that the driver has chosen.

use super::case::Case;
use super::lab::Lab;
use crate::results::cause::{Cause, CauseKind};
use clreplay_format::WorkSizes;
use clreplay_reflect::calls_any;

const MOST_TRIED: usize = 10;
/// So many sizes with the very same outputs show that the size does not matter.
const ENOUGH_ALIKE: usize = 3;
const GROUP_FUNCTIONS: [&str; 5] =
    ["get_local_", "get_enqueued_local_", "get_group_id", "get_num_groups", "work_group_"];

pub(super) fn blame_groups(lab: &mut Lab, case: &Case, largest_group: u64) -> Option<Cause> {
    let work = case.setup.work();
    let asks = calls_any(&case.setup.dispatch, |name| GROUP_FUNCTIONS.iter().any(|start| name.starts_with(start)));
    if work.local.is_some() || asks == Some(false) {
        return None;
    }

    let chosen = "the application leaves the local size to the driver, and the result depends on it";
    let mut other_result = None;
    for (index, local) in candidates(&work.global, largest_group).into_iter().enumerate() {
        if index >= ENOUGH_ALIKE && other_result.is_none() {
            return None;
        }
        let flag = format!("--local {}", WorkSizes::list(&local));
        let setup = case.setup.with_local(Some(local));
        let trial = lab.trial(&format!("with {flag}"), &setup, 1);
        if trial.passes() {
            return Some(Cause::new(CauseKind::GroupSize, format!("{chosen}: it passes with {flag}")));
        }
        if trial.has_outputs() && !case.failure.has_failures_of(&trial) {
            other_result = Some((flag, setup));
        }
    }

    // The last is the smallest, and so the least likely to overrun local memory.
    let (flag, setup) = other_result?;
    if lab.unmeasured.contains_key(&lab.here)
        || !lab.differ(&format!("{flag} against the driver's choice"), &case.setup, &setup)?
    {
        return None;
    }
    Some(Cause::new(CauseKind::GroupSize, format!("{chosen}: {flag} gives another, and no size that was tried passes")))
}

/// Local sizes that a driver might choose, the largest first.
fn candidates(global: &[u64], largest_group: u64) -> Vec<Vec<u64>> {
    let mut all = Vec::new();
    let mut room = largest_group;
    while room > 1 {
        all.push(filling(global, room, room));
        if global.len() > 1 {
            all.push(filling(global, room, room.isqrt()));
        }
        room /= 2;
    }

    let mut distinct = Vec::new();
    for local in all {
        if !distinct.contains(&local) {
            distinct.push(local);
        }
    }
    distinct.truncate(MOST_TRIED);
    distinct
}

/// The largest group with at most `room` work-items and `longest` in a row, filled from the first dimension on.
fn filling(global: &[u64], mut room: u64, longest: u64) -> Vec<u64> {
    let mut local = Vec::new();
    for &size in global {
        let side = (1..=room.min(longest).min(size)).rev().find(|&side| size.is_multiple_of(side)).unwrap_or(1);
        room /= side;
        local.push(side);
    }
    local
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn candidates_divide_the_global_size() {
        assert_eq!(candidates(&[60], 64), [[60], [30], [15], [6], [4], [2]]);
    }

    #[test]
    fn two_dimensions_get_rows_and_squares() {
        assert_eq!(candidates(&[64, 64], 16)[..2], [[16, 1], [4, 4]]);
    }
}
