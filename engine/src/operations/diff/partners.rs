//! Which dispatch of one run belongs with which of the other.

use crate::suite::entry::Entry;
use clreplay_protocol::NameFilter;
use std::collections::{HashMap, VecDeque};

#[derive(Clone, Copy)]
pub(super) enum Side {
    Expected,
    Actual,
}

#[derive(Clone, Copy)]
pub(super) enum Pair<'a> {
    /// The expected dispatch, and the actual one.
    Both(&'a Entry, &'a Entry),
    Alone(&'a Entry, Side),
}

/// A dispatch at its place in a run.
struct Step<'a> {
    entry: &'a Entry,
    /// Empty in a run of one process, whatever its label was.
    process: String,
    number: u64,
}

/// Pairs the n-th dispatch of a kernel in one run with its n-th in the other, whatever else ran in between. The
/// expected run gives the order, and what only the actual run has comes last.
pub(super) fn pair_runs<'a>(expected: &'a [Entry], actual: &'a [Entry], filter: &NameFilter) -> Vec<Pair<'a>> {
    let expected = in_order(expected, filter);
    let actual = in_order(actual, filter);

    let mut waiting: HashMap<_, VecDeque<usize>> = HashMap::new();
    for (index, step) in actual.iter().enumerate() {
        if let Some(kernel) = step.entry.kernel() {
            waiting.entry((&step.process, kernel)).or_default().push_back(index);
        }
    }

    let mut pairs = Vec::new();
    let mut is_paired = vec![false; actual.len()];
    for step in &expected {
        let queue = step.entry.kernel().and_then(|kernel| waiting.get_mut(&(&step.process, kernel)));
        match queue.and_then(VecDeque::pop_front) {
            Some(index) => {
                is_paired[index] = true;
                pairs.push(Pair::Both(step.entry, actual[index].entry));
            }
            None => pairs.push(Pair::Alone(step.entry, Side::Expected)),
        }
    }
    for (step, is_paired) in actual.iter().zip(is_paired) {
        if !is_paired {
            pairs.push(Pair::Alone(step.entry, Side::Actual));
        }
    }
    pairs
}

/// The dispatches that the filter takes, in the order in which they ran.
fn in_order<'a>(entries: &'a [Entry], filter: &NameFilter) -> Vec<Step<'a>> {
    let mut steps = Vec::new();
    for entry in entries {
        let origin = entry.manifest().map(|dispatch| dispatch.origin).unwrap_or_default();
        steps.push(Step { entry, process: origin.process, number: origin.dispatch });
    }
    steps.sort_by_cached_key(|step| (step.entry.path().parent(), step.process.clone(), step.number));

    if steps.iter().all(|step| step.process == steps[0].process) {
        for step in &mut steps {
            step.process.clear();
        }
    }
    steps.retain(|step| step.entry.may_match(filter));
    steps
}
