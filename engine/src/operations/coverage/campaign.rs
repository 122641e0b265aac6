//! Draws mutants, and tries each on the dispatches that reach it until one fails.
//!
//! A kernel's mutants have a random order, and are tried in rounds. Only whole rounds count: a survivor takes longer
//! than a catch, so to stop anywhere else would flatter the baseline.

use super::atlas::{Atlas, PlacedMutant};
use super::selection::covering_runs;
use super::trial::MutantsTask;
use crate::basics::error::{Error, WorkerError};
use crate::basics::progress::Progress;
use crate::results::coverage::{Catch, MutantFate};
use crate::worker::client::Worker;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::{Duration, Instant};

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

    fn next_round(&self) -> Vec<usize> {
        self.sample[self.tried..].iter().take(self.tried.clamp(FIRST_ROUND, LARGEST_ROUND)).copied().collect()
    }
}

pub(super) struct Campaign<'a> {
    atlas: &'a Atlas,
    pub options: MutantOptions,
    pub draws: Vec<Draw>,
    pub outcomes: BTreeMap<usize, Outcome>,
    /// The runs that turned out unable to judge mutants, and why.
    pub unfit: BTreeMap<usize, Error>,
    /// For each chart: its numbers for each mutant that was drawn, be it for another kernel.
    planted: Vec<BTreeMap<usize, Vec<usize>>>,
    /// The runs that pruning keeps anyway come first, so that few more are kept for their catches.
    order: Vec<usize>,
}

struct BudgetSpent;

impl<'a> Campaign<'a> {
    pub(super) fn new(atlas: &'a Atlas, options: MutantOptions) -> Self {
        let draws: Vec<_> = atlas.kernels().into_iter().map(|kernel| Draw::new(atlas, kernel, options)).collect();
        let drawn: BTreeSet<usize> = draws.iter().flat_map(|draw| draw.sample.iter().copied()).collect();

        let mut planted = Vec::new();
        for chart in &atlas.charts {
            let mut numbers: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
            for (number, &mutant) in chart.mutants.iter().enumerate().filter(|(_, mutant)| drawn.contains(mutant)) {
                numbers.entry(mutant).or_default().push(number);
            }
            planted.push(numbers);
        }

        let covering = covering_runs(atlas, &BTreeSet::new());
        let mut order: Vec<_> = (0..atlas.runs.len()).collect();
        order.sort_by_key(|run| (!covering.contains(run), !atlas.runs[*run].changes_memory));
        Self { atlas, options, draws, outcomes: BTreeMap::new(), unfit: BTreeMap::new(), planted, order }
    }

    /// The kernels take turns, each with an equal share of the time that is left.
    pub(super) fn conduct<T>(&mut self, worker: &mut Worker, progress: &mut dyn Progress<T>) {
        let limits = worker.limits;
        let start = Instant::now();
        worker.limits.deadline = start.checked_add(self.options.budget);

        // The build of a large one cannot be cut into shares, and may take all the time.
        let mut waiting: VecDeque<usize> = (0..self.draws.len()).collect();
        waiting.make_contiguous().sort_by_key(|&draw| self.draws[draw].possible);
        while let Some(draw) = waiting.pop_front() {
            let share = self.options.budget.saturating_sub(start.elapsed()) / (waiting.len() as u32 + 1);
            if self.take_turn(draw, share, worker, progress).is_err() {
                break;
            }
            if !self.draws[draw].is_finished() {
                waiting.push_back(draw);
            }
        }
        worker.limits = limits;
    }

    fn take_turn<T>(
        &mut self,
        draw: usize,
        share: Duration,
        worker: &mut Worker,
        progress: &mut dyn Progress<T>,
    ) -> Result<(), BudgetSpent> {
        let start = Instant::now();
        loop {
            let Draw { kernel, sample, tried, .. } = &self.draws[draw];
            progress.starting(&format!("mutants of {kernel}: {tried} of {}", sample.len()));
            let round = self.draws[draw].next_round();
            self.play(&round, worker)?;
            self.draws[draw].tried += round.len();

            // The next round would take about as long as all of these.
            if self.draws[draw].is_finished() || start.elapsed() > share / 2 {
                return Ok(());
            }
        }
    }

    fn play(&mut self, round: &[usize], worker: &mut Worker) -> Result<(), BudgetSpent> {
        let new = round.iter().filter(|mutant| !self.outcomes.contains_key(mutant));
        let never_run = Outcome { fate: MutantFate::NeverRun, catch: None };
        let mut outcomes: BTreeMap<_, _> = new.map(|&mutant| (mutant, never_run)).collect();

        for run in self.order.clone() {
            let open = outcomes.iter().filter(|(_, outcome)| outcome.catch.is_none()).map(|(&mutant, _)| mutant);
            let (mutants, numbers): (Vec<_>, Vec<_>) = open.flat_map(|mutant| self.reached(run, mutant)).unzip();
            let catches = if numbers.is_empty() { None } else { self.try_on(run, numbers, worker)? };

            for (position, mutant) in mutants.iter().enumerate() {
                let outcome = outcomes.get_mut(mutant).expect("it is of this round");
                match catches.as_ref().map(|catches| catches[position]) {
                    _ if outcome.catch.is_some() => {}
                    Some(Some(catch)) => *outcome = Outcome { fate: MutantFate::Caught, catch: Some((run, catch)) },
                    Some(None) => outcome.fate = MutantFate::Survived,
                    None if outcome.fate == MutantFate::NeverRun => outcome.fate = MutantFate::Unjudged,
                    None => {}
                }
            }
        }
        self.outcomes.append(&mut outcomes);
        Ok(())
    }

    /// The mutant with each of its numbers in a run's chart, as far as the run reaches them.
    fn reached(&self, run: usize, mutant: usize) -> Vec<(usize, usize)> {
        let run = &self.atlas.runs[run];
        let charted = &self.atlas.charts[run.chart].chart.mutants;
        let numbers = self.planted[run.chart].get(&mutant).into_iter().flatten().copied();
        numbers
            .filter(|&number| charted[number].reached.among(&run.counters) > 0)
            .map(|number| (mutant, number))
            .collect()
    }

    /// None if the run cannot judge.
    fn try_on(
        &mut self,
        index: usize,
        tried: Vec<usize>,
        worker: &mut Worker,
    ) -> Result<Option<Vec<Option<Catch>>>, BudgetSpent> {
        let run = &self.atlas.runs[index];
        if !run.passes || self.unfit.contains_key(&index) {
            return Ok(None);
        }
        if worker.limits.is_past_deadline() {
            return Err(BudgetSpent);
        }

        let task = MutantsTask {
            assignment: run.validation.assignment.clone(),
            variant: run.validation.variant.clone(),
            planted: self.planted[run.chart].values().flatten().copied().collect(),
            tried,
        };
        match worker.perform(&task).outcome {
            Ok(catches) => Ok(Some(catches)),
            Err(Error::Worker(WorkerError::BudgetSpent)) => Err(BudgetSpent),
            Err(error) => {
                self.disqualify(index, error);
                Ok(None)
            }
        }
    }

    /// What a run has caught so far is in doubt too, as it may fail at random.
    fn disqualify(&mut self, run: usize, error: Error) {
        for outcome in self.outcomes.values_mut() {
            if outcome.catch.is_some_and(|(by, _)| by == run) {
                *outcome = Outcome { fate: MutantFate::Unjudged, catch: None };
            }
        }
        self.unfit.insert(run, error);
    }

    /// The mutants that count, which are those of whole rounds.
    pub(super) fn tried(&self) -> BTreeSet<usize> {
        self.draws.iter().flat_map(Draw::tried).copied().collect()
    }

    pub(super) fn catchers(&self) -> BTreeSet<usize> {
        self.outcomes.values().filter_map(|outcome| Some(outcome.catch?.0)).collect()
    }
}
