//! Finds the earlier captures of a kernel that its new ones stand for.
//!
//! A dispatch's number shifts when the application gains a kernel, and its program and arguments may have changed. So
//! the pairs are made by rules, the surest first, and under each rule in the order of the dispatches.

use clreplay_format::{Binding, Dispatch, Hash};
use clreplay_protocol::Selection;
use std::collections::BTreeSet;

/// Which dispatches of a kernel a selection takes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Coverage {
    is_unique: bool,
    is_varied: bool,
    starts_at_the_first: bool,
    runs_to_the_last: bool,
}

impl Coverage {
    pub(crate) fn of(selection: &Selection, is_varied: bool) -> Self {
        let numbers = selection.numbers.as_ref();
        Self {
            is_unique: selection.unique,
            is_varied,
            starts_at_the_first: selection.skip == 0 && numbers.is_none_or(|numbers| *numbers.start() == 0),
            runs_to_the_last: selection.count.is_none() && numbers.is_none(),
        }
    }

    /// The coverage of a run that may have ended early.
    pub(super) fn cut_short(self) -> Self {
        Self { runs_to_the_last: false, ..self }
    }

    fn spans_the_run(self) -> bool {
        self.starts_at_the_first && self.runs_to_the_last
    }

    /// Whether the new captures are all that there is to capture, so that any other is stale.
    pub(super) fn is_total(self) -> bool {
        self.spans_the_run() && !self.is_unique
    }
}

/// What tells one dispatch of a kernel from another.
#[derive(Debug, Clone)]
pub(super) struct Traits {
    pub number: u64,
    pub occurrence: Option<u64>,
    program: Hash,
    work: (Vec<u64>, Option<Vec<u64>>),
    values: Vec<Vec<u8>>,
}

impl Traits {
    pub(super) fn of(dispatch: &Dispatch) -> Self {
        let mut values = Vec::new();
        for arg in &dispatch.launch.args {
            if let Binding::Value(bytes) = &arg.binding {
                values.push(bytes.clone());
            }
        }

        let work = &dispatch.launch.work;
        Self {
            number: dispatch.origin.dispatch,
            occurrence: dispatch.occurrence,
            program: dispatch.program.identity(),
            work: (work.global.clone(), work.local.clone()),
            values,
        }
    }

    fn has_the_place_of(&self, other: &Self) -> bool {
        self.occurrence.is_some() && self.occurrence == other.occurrence
    }

    fn has_the_combination_of(&self, other: &Self) -> bool {
        self.program == other.program && self.work == other.work
    }

    fn is_repeat_of(&self, other: &Self) -> bool {
        self.has_the_combination_of(other) && self.values == other.values
    }

    pub(super) fn is_launched_like(&self, other: &Self) -> bool {
        self.work == other.work && self.values == other.values
    }
}

/// For each new dispatch, the position of the old one that it stands for. Both lists are of one kernel and process,
/// and in order.
pub(super) fn predecessors(old: &[&Traits], new: &[&Traits], coverage: Coverage) -> Vec<Option<usize>> {
    let mut pairs = Pairs { old, new, predecessors: vec![None; new.len()], free: (0..old.len()).collect() };
    if coverage.is_unique {
        pairs.join_by_kind(coverage);
    } else {
        pairs.join_by_place(coverage);
    }
    pairs.predecessors
}

struct Pairs<'a> {
    old: &'a [&'a Traits],
    new: &'a [&'a Traits],
    predecessors: Vec<Option<usize>>,
    /// The old ones that can still be paired.
    free: BTreeSet<usize>,
}

impl Pairs<'_> {
    fn join_by_place(&mut self, coverage: Coverage) {
        // Where another launch had its place, a dispatch has more likely moved than changed.
        let places: BTreeSet<_> = self.old.iter().filter_map(|old| old.occurrence).collect();
        let displaces = |new: &Traits| new.occurrence.is_some_and(|place| places.contains(&place));
        for is_alike in [Traits::is_repeat_of, Traits::is_launched_like] {
            self.join(|old, new| is_alike(old, new) && old.has_the_place_of(new));
            self.join(|old, new| is_alike(old, new) && displaces(new));
        }
        self.join(Traits::has_the_place_of);
        // A capture of format version 1 does not know its place.
        self.join(|old, new| old.occurrence.is_none() && (coverage.starts_at_the_first || old.number == new.number));
    }

    /// A unique selection takes a dispatch for what it is, wherever it comes.
    fn join_by_kind(&mut self, coverage: Coverage) {
        self.join(|old, new| old.has_the_combination_of(new) && old.has_the_place_of(new));
        if coverage.starts_at_the_first {
            self.join(Traits::is_repeat_of);
        }
        self.join(|old, new| old.is_launched_like(new) && old.has_the_place_of(new));
        if !coverage.starts_at_the_first {
            return self.join_by_place(coverage);
        }

        self.spare_repeats(coverage);
        self.join(Traits::has_the_combination_of);
        self.join(Traits::is_launched_like);
        self.join(Traits::has_the_place_of);
        self.join(|old, new| old.work == new.work);
        if coverage.spans_the_run() {
            self.join(|_, _| true);
        }
    }

    /// Leaves out the old ones that this selection would have passed over.
    fn spare_repeats(&mut self, coverage: Coverage) {
        let mut kinds = BTreeSet::new();
        for (position, old) in self.old.iter().enumerate() {
            let values = if coverage.is_varied { &old.values[..] } else { &[] };
            if !kinds.insert((old.program.as_bytes(), &old.work, values)) {
                self.free.remove(&position);
            }
        }
    }

    fn join(&mut self, stands_for: impl Fn(&Traits, &Traits) -> bool) {
        for (new, predecessor) in self.new.iter().zip(&mut self.predecessors) {
            if predecessor.is_none()
                && let Some(position) = self.free.iter().copied().find(|&position| stands_for(self.old[position], new))
            {
                self.free.remove(&position);
                *predecessor = Some(position);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A dispatch at a place, with a program, a global size and a value.
    fn dispatch(occurrence: u64, program: &str, size: u64, value: u8) -> Traits {
        Traits {
            number: occurrence,
            occurrence: Some(occurrence),
            program: blake3::hash(program.as_bytes()),
            work: (vec![size], None),
            values: vec![vec![value]],
        }
    }

    fn paired(old: &[Traits], new: &[Traits], coverage: Coverage) -> Vec<Option<usize>> {
        predecessors(&Vec::from_iter(old), &Vec::from_iter(new), coverage)
    }

    fn unique(is_varied: bool) -> Coverage {
        Coverage::of(&Selection { unique: true, ..Selection::default() }, is_varied)
    }

    #[test]
    fn a_new_program_of_the_same_name_replaces_none() {
        let old = [dispatch(0, "a", 8, 0), dispatch(1, "b", 8, 0)];
        let new = [dispatch(0, "new", 8, 0), dispatch(1, "a", 8, 0), dispatch(2, "b", 8, 0)];
        assert_eq!(paired(&old, &new, unique(false)), [None, Some(0), Some(1)]);
    }

    #[test]
    fn a_changed_launch_at_another_place_is_replaced_only_after_a_whole_run() {
        let old = [dispatch(0, "a", 8, 0), dispatch(50, "a", 16, 0)];
        let new = [dispatch(0, "b", 8, 1), dispatch(60, "b", 32, 1)];
        assert_eq!(paired(&old, &new, unique(false)), [Some(0), Some(1)]);
        assert_eq!(paired(&old, &new, unique(false).cut_short()), [Some(0), None]);
    }

    #[test]
    fn a_new_kind_does_not_replace_a_repeat_of_another() {
        let old = [dispatch(0, "a", 8, 0), dispatch(1, "a", 8, 0)];
        let new = [dispatch(0, "a", 8, 0), dispatch(5, "a", 8, 1)];
        assert_eq!(paired(&old, &new, unique(true)), [Some(0), None]);
    }

    #[test]
    fn a_dispatch_that_has_moved_replaces_itself_and_not_what_was_there() {
        let old = [dispatch(0, "a", 64, 0), dispatch(1, "a", 32, 0)];
        let numbered = Coverage::of(&Selection { numbers: Some(1..=1), ..Selection::default() }, false);
        assert_eq!(paired(&old, &[dispatch(1, "a", 64, 0)], numbered), [Some(0)]);
        assert_eq!(paired(&old, &[dispatch(2, "a", 64, 0)], numbered), [None]);

        let old = [dispatch(0, "a", 8, 0), dispatch(1, "b", 8, 0)];
        assert_eq!(paired(&old, &[dispatch(1, "a", 8, 0)], numbered), [Some(0)]);
    }

    #[test]
    fn captures_without_a_place_go_by_order_or_else_by_number() {
        let old = [1, 2].map(|number| Traits { occurrence: None, ..dispatch(number, "a", 8, 0) });
        let new = [dispatch(2, "a", 8, 0)];
        let first = Selection { count: Some(1), ..Selection::default() };
        let numbered = Selection { numbers: Some(2..=2), ..Selection::default() };
        assert_eq!(paired(&old, &new, Coverage::of(&first, false)), [Some(0)]);
        assert_eq!(paired(&old, &new, Coverage::of(&numbered, false)), [Some(1)]);
    }
}
