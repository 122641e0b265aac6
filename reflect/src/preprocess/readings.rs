//! The ways in which a compiler may have read a source.
//!
//! The first reading takes the likelier side of each doubt. Wherever a reading is the first to meet a doubt at some
//! directive, another follows that differs from it in just that doubt. So every branch that a compiler could take is
//! read, without trying every combination. One more reading has all the doubts of the first reversed.

use crate::preprocess::doubts::{Doubt, Site, Suppositions};
use crate::preprocess::files::{Reading, preprocess};
use crate::preprocess::predefined::Predefined;
use crate::preprocess::sources::{MOST_TOKENS, Sources};
use clreplay_format::{Compiler, Source};
use std::collections::{BTreeMap, BTreeSet};

const MOST_READINGS: usize = 256;
/// The fuel after which no further reading starts.
const FUEL_FOR_ALL: usize = MOST_TOKENS;

/// Iterates over the readings of a source, the likeliest first.
pub(crate) struct Readings<'a> {
    sources: Sources<'a>,
    predefined: Predefined<'a>,
    answers: Option<&'a BTreeMap<String, bool>>,
    /// The doubts that each reading reverses.
    plans: Vec<BTreeSet<Doubt>>,
    /// How many of the plans have been carried out.
    done: usize,
    met: BTreeSet<(Site, Doubt)>,
    fuel_spent: usize,
    was_cut_short: bool,
}

impl<'a> Readings<'a> {
    pub(crate) fn new(source: &'a Source, predefined: Predefined<'a>, compiler: &'a Compiler) -> Self {
        Self {
            sources: Sources::new(source),
            answers: compiler.conditions.get(&predefined.options_for_macros()),
            predefined,
            plans: vec![BTreeSet::new()],
            done: 0,
            met: BTreeSet::new(),
            fuel_spent: 0,
            was_cut_short: false,
        }
    }

    /// Whether some readings were left out, because they were too many.
    pub(crate) fn are_too_many(&self) -> bool {
        self.done < self.plans.len()
    }

    /// Whether a reading stopped before the end of the source, because that was too large.
    pub(crate) fn were_cut_short(&self) -> bool {
        self.was_cut_short
    }

    /// The conditions that the readings so far had to suppose, as far as a compiler can be asked about them.
    pub(crate) fn questions(&self) -> BTreeSet<String> {
        let askable = self.met.iter().filter(|(_, doubt)| doubt.can_be_asked);
        askable.map(|(_, doubt)| doubt.condition.clone()).collect()
    }

    fn plan(&mut self, reversed: BTreeSet<Doubt>) {
        // One plan beyond the limit shows that some are left out.
        if self.plans.len() <= MOST_READINGS && !self.plans.contains(&reversed) {
            self.plans.push(reversed);
        }
    }
}

impl Iterator for Readings<'_> {
    type Item = Reading;

    fn next(&mut self) -> Option<Reading> {
        if self.done == MOST_READINGS || self.fuel_spent >= FUEL_FOR_ALL {
            return None;
        }
        let reversed = self.plans.get(self.done)?.clone();
        let reading = preprocess(&mut self.sources, &self.predefined, Suppositions::new(self.answers, &reversed));
        self.done += 1;
        self.fuel_spent += reading.cost;
        self.was_cut_short |= reading.cost == MOST_TOKENS;

        for (site, doubt) in &reading.doubts {
            if self.met.insert((*site, doubt.clone())) {
                self.plan(reversed.iter().chain([doubt]).cloned().collect());
            }
        }
        if reversed.is_empty() {
            self.plan(reading.doubts.iter().map(|(_, doubt)| doubt.clone()).collect());
        }
        Some(reading)
    }
}
