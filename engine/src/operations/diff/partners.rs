//! Which dispatch of one run belongs with which of the other.

use crate::suite::entry::Entry;
use clreplay_protocol::NameFilter;
use std::collections::{HashMap, VecDeque};

#[derive(Clone, Copy)]
pub(super) enum Pair<'a> {
    /// The expected dispatch, and the actual one.
    Both(&'a Entry, &'a Entry),
    OnlyExpected(&'a Entry),
    OnlyActual(&'a Entry),
}

impl<'a> Pair<'a> {
    /// The one that its result is named for.
    pub(super) fn entry(self) -> &'a Entry {
        let (Self::Both(entry, _) | Self::OnlyExpected(entry) | Self::OnlyActual(entry)) = self;
        entry
    }
}

/// A dispatch at its place in a run.
struct Occurrence<'a> {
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
    for (index, occurrence) in actual.iter().enumerate() {
        if let Some(kernel) = occurrence.entry.kernel() {
            waiting.entry((&occurrence.process, kernel)).or_default().push_back(index);
        }
    }

    let mut pairs = Vec::new();
    let mut is_paired = vec![false; actual.len()];
    for occurrence in &expected {
        let queue = occurrence.entry.kernel().and_then(|kernel| waiting.get_mut(&(&occurrence.process, kernel)));
        match queue.and_then(VecDeque::pop_front) {
            Some(index) => {
                is_paired[index] = true;
                pairs.push(Pair::Both(occurrence.entry, actual[index].entry));
            }
            None => pairs.push(Pair::OnlyExpected(occurrence.entry)),
        }
    }
    for (occurrence, is_paired) in actual.iter().zip(is_paired) {
        if !is_paired {
            pairs.push(Pair::OnlyActual(occurrence.entry));
        }
    }
    pairs
}

/// The dispatches that the filter takes, in the order in which they ran.
fn in_order<'a>(entries: &'a [Entry], filter: &NameFilter) -> Vec<Occurrence<'a>> {
    let mut occurrences = Vec::new();
    for entry in entries {
        let origin = entry.manifest().map(|dispatch| dispatch.origin).unwrap_or_default();
        occurrences.push(Occurrence { entry, process: origin.process, number: origin.dispatch });
    }
    occurrences.sort_by_cached_key(|occurrence| {
        (occurrence.entry.path().parent(), occurrence.process.clone(), occurrence.number)
    });

    if occurrences.iter().all(|occurrence| occurrence.process == occurrences[0].process) {
        for occurrence in &mut occurrences {
            occurrence.process.clear();
        }
    }
    occurrences.retain(|occurrence| occurrence.entry.may_match(filter));
    occurrences
}
