//! Draws mutants, and keeps what becomes of them.
//!
//! A kernel's mutants have a random order, and are tried in rounds. Only whole rounds count: a survivor takes longer
//! than a catch, so to stop anywhere else would flatter the baseline.

use super::atlas::{Atlas, PlacedMutant};
use crate::basics::error::Error;
use crate::results::coverage::{Catch, MutantFate};
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

/// Each later round has as many mutants as all before it, up to [`LARGEST_ROUND`].
const FIRST_ROUND: usize = 8;
/// A crash starts its task again.
const LARGEST_ROUND: usize = 64;

/// Which mutants to try.
#[derive(Debug, Clone, Copy)]
pub struct MutantOptions {
    pub most_per_kernel: usize,
    /// Decides which are drawn from more than that.
    pub seed: u64,
    /// The time for all of them, builds included.
    pub budget: Duration,
}

impl Default for MutantOptions {
    fn default() -> Self {
        Self { most_per_kernel: 200, seed: 0, budget: Duration::from_secs(300) }
    }
}

/// What became of a mutant.
#[derive(Debug, Clone, Copy)]
pub(super) struct Outcome {
    pub fate: MutantFate,
    /// The run that caught it, and how.
    pub catch: Option<(usize, Catch)>,
}

/// The mutants of one kernel, by their places in the atlas.
pub(super) struct Draw {
    pub kernel: String,
    pub possible: usize,
    sample: Vec<usize>,
    tried: usize,
}

impl Draw {
    fn new(atlas: &Atlas, kernel: &str, options: MutantOptions) -> Self {
        let charts = atlas.charts.iter().filter(|chart| chart.kernel == kernel);
        let all: BTreeSet<usize> = charts.flat_map(|chart| chart.mutants.iter().copied()).collect();

        // No path and no line number has a say, so that a copy or an edit elsewhere keeps the sample.
        let mut seen = BTreeMap::new();
        let mut lots = Vec::new();
        for &mutant in &all {
            let PlacedMutant { before, after, .. } = &atlas.mutants[mutant];
            let twins = seen.entry((before, after)).or_insert(0);
            *twins += 1;
            let lot = blake3::hash(format!("{} {twins} {before}\n{after}", options.seed).as_bytes());
            lots.push((*lot.as_bytes(), mutant));
        }
        lots.sort_unstable();
        let sample = lots.into_iter().take(options.most_per_kernel).map(|(_, mutant)| mutant).collect();
        Self { kernel: kernel.into(), possible: all.len(), sample, tried: 0 }
    }

    pub(super) fn tried(&self) -> &[usize] {
        &self.sample[..self.tried]
    }

    pub(super) fn is_finished(&self) -> bool {
        self.tried == self.sample.len()
    }

    /// For a display of the progress.
    pub(super) fn state(&self) -> String {
        format!("mutants of {}: {} of {}", self.kernel, self.tried, self.sample.len())
    }

    pub(super) fn next_round(&self) -> Vec<usize> {
        self.sample[self.tried..].iter().take(self.tried.clamp(FIRST_ROUND, LARGEST_ROUND)).copied().collect()
    }
}

/// The mutants that were drawn, and what has become of them so far.
pub(super) struct Campaign {
    pub options: MutantOptions,
    pub draws: Vec<Draw>,
    pub outcomes: BTreeMap<usize, Outcome>,
    /// The runs that turned out unable to judge mutants, and why.
    pub unfit: BTreeMap<usize, Error>,
}

impl Campaign {
    pub(super) fn new(atlas: &Atlas, options: MutantOptions) -> Self {
        let draws = atlas.kernels().into_iter().map(|kernel| Draw::new(atlas, kernel, options)).collect();
        Self { options, draws, outcomes: BTreeMap::new(), unfit: BTreeMap::new() }
    }

    pub(super) fn drawn(&self) -> BTreeSet<usize> {
        self.draws.iter().flat_map(|draw| &draw.sample).copied().collect()
    }

    /// Enters a whole round of a draw. `outcomes` may lack the mutants that another kernel has tried.
    pub(super) fn finish_round(&mut self, draw: usize, outcomes: BTreeMap<usize, Outcome>) {
        self.draws[draw].tried += self.draws[draw].next_round().len();
        self.outcomes.extend(outcomes);
        self.drop_doubtful_catches();
    }

    pub(super) fn disqualify(&mut self, run: usize, error: Error) {
        self.unfit.entry(run).or_insert(error);
        self.drop_doubtful_catches();
    }

    /// What an unfit run has caught is in doubt too, as it may fail at random.
    fn drop_doubtful_catches(&mut self) {
        for outcome in self.outcomes.values_mut() {
            if outcome.catch.is_some_and(|(run, _)| self.unfit.contains_key(&run)) {
                *outcome = Outcome { fate: MutantFate::Unjudged, catch: None };
            }
        }
    }

    /// The mutants that count, which are those of whole rounds.
    pub(super) fn tried(&self) -> BTreeSet<usize> {
        self.draws.iter().flat_map(Draw::tried).copied().collect()
    }

    pub(super) fn catchers(&self) -> BTreeSet<usize> {
        self.outcomes.values().filter_map(|outcome| Some(outcome.catch?.0)).collect()
    }
}
