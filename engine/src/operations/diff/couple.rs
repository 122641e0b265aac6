//! One dispatch as two runs have it, with what they share lined up.

use crate::basics::error::Result;
use crate::compare::comparer::Comparer;
use crate::compare::comparison::{Comparison, Reporting};
use crate::compare::matching::match_args;
use crate::compare::pairing::Pairing;
use crate::rules::criteria::Rules;
use crate::run::outputs::Outputs;
use crate::types::resolver::Authority;
use clreplay_format::{Capture, Dispatch, Reader, Region, Side};
use std::sync::Arc;

/// What reports call the two runs.
pub(super) const RUNS: [&str; 2] = ["the first run", "the second run"];

/// Each pair in it has the expected run first.
pub(super) struct Couple<'a> {
    pub dispatches: [&'a Dispatch; 2],
    /// The indices of the arguments that both have.
    pub args: Vec<[usize; 2]>,
    /// The memory that both have.
    pub pairing: Pairing,
    pub before: [Outputs<'a>; 2],
    pub after: [Outputs<'a>; 2],
    pub comparer: &'a Comparer,
    pub rules: &'a Rules,
}

impl<'a> Couple<'a> {
    pub(super) fn new(
        [expected, actual]: &'a [Capture; 2],
        reader: &'a Reader,
        comparer: &'a Comparer,
        rules: &'a Rules,
    ) -> Result<Self> {
        let stored =
            |capture: &'a Capture, side| Outputs::stored(capture, side, reader, Arc::new(capture.dispatch.clone()));
        let ours = &expected.dispatch;
        let theirs = &actual.dispatch;
        Ok(Self {
            dispatches: [ours, theirs],
            args: match_args(&ours.launch, &theirs.launch),
            pairing: Pairing::of_shared(&ours.launch, &theirs.launch),
            before: [stored(expected, Side::Before)?, stored(actual, Side::Before)?],
            after: [stored(expected, Side::After)?, stored(actual, Side::After)?],
            comparer,
            rules,
        })
    }

    /// Compares the memory that both have. There is one result for each of [`Self::regions`].
    pub(super) fn compare(&self, [expected, actual]: [&Outputs; 2], reporting: Reporting) -> Result<Comparison> {
        self.comparer.compare_paired(&self.pairing, [expected, actual], self.rules, reporting, None)
    }

    pub(super) fn regions(&self) -> impl Iterator<Item = [&Region; 2]> {
        self.pairing.expected.iter().zip(&self.pairing.actual).map(|(ours, theirs)| [ours, theirs])
    }

    /// The bytes of one element in a region of the first run.
    pub(super) fn element_size(&self, region: &Region) -> Result<usize> {
        let ours = self.dispatches[0];
        let asked = self.rules.for_region(&ours.launch, region).ty;
        Ok(self.comparer.types.layout(ours, region, asked.as_ref(), Authority::Program)?.element.size().max(1))
    }

    /// What reports call an argument of one run.
    pub(super) fn arg_name(&self, run: usize, index: usize) -> String {
        self.dispatches[run].launch.args[index].name.clone().unwrap_or(format!("arg{index}"))
    }
}
