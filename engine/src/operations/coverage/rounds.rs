//! Tries each mutant on the dispatches that reach it, until one fails. The kernels share the time.

use super::atlas::Atlas;
use super::campaign::{Campaign, MutantOptions, Outcome};
use super::selection::covering_runs;
use super::trial::MutantsTask;
use crate::basics::error::{Error, Result, WorkerError};
use crate::basics::progress::Progress;
use crate::operations::pooled::COPIES_OF_MEMORY;
use crate::pool::{Job, Work, lanes_for, work_through};
use crate::results::coverage::{Catch, MutantFate};
use crate::worker::client::Worker;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// The kernels take turns, each with an equal share of the time that is left.
pub(super) fn conduct<T>(
    atlas: &Atlas,
    options: MutantOptions,
    worker: &mut Worker,
    progress: &mut dyn Progress<T>,
) -> Result<Campaign> {
    let rounds = Rounds::new(atlas, Campaign::new(atlas, options));
    let limits = worker.limits;
    worker.limits.deadline = rounds.start.checked_add(options.budget);
    let outcome = rounds.take_turns(worker, progress);
    worker.limits = limits;
    outcome.map(|()| rounds.campaign.into_inner().unwrap_or_else(PoisonError::into_inner))
}

struct Rounds<'a> {
    atlas: &'a Atlas,
    campaign: Mutex<Campaign>,
    /// For each chart: its numbers for each mutant that was drawn, be it for another kernel.
    planted: Vec<BTreeMap<usize, Vec<usize>>>,
    /// The runs that pruning keeps anyway come first, so that few more are kept for their catches.
    order: Vec<usize>,
    start: Instant,
}

/// One turn for each of some draws.
struct Turns<'a> {
    rounds: &'a Rounds<'a>,
    draws: Vec<usize>,
    lanes: usize,
    begun: AtomicUsize,
}

struct BudgetSpent;

impl Work for Turns<'_> {
    type Tools = ();
    type Output = ();

    fn tools(&self, _: &Worker) {}

    fn perform(&self, job: usize, worker: &mut Worker, (): &mut ()) {
        let to_begin = self.draws.len().saturating_sub(self.begun.fetch_add(1, Relaxed));
        let left = self.rounds.campaign().options.budget.saturating_sub(self.rounds.start.elapsed());
        let share = left / to_begin.div_ceil(self.lanes).max(1) as u32;
        // The rounds so far are entered, and that is all that counts.
        let _ = self.rounds.take_turn(self.draws[job], share, worker);
    }
}

impl<'a> Rounds<'a> {
    fn new(atlas: &'a Atlas, campaign: Campaign) -> Self {
        let drawn = campaign.drawn();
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
        Self { atlas, campaign: Mutex::new(campaign), planted, order, start: Instant::now() }
    }

    fn campaign(&self) -> MutexGuard<'_, Campaign> {
        self.campaign.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn take_turns<T>(&self, worker: &mut Worker, progress: &mut dyn Progress<T>) -> Result<()> {
        loop {
            let draws = self.unfinished();
            let jobs: Vec<_> = draws.iter().map(|&draw| self.job_for(draw)).collect();
            let turns = Turns { rounds: self, draws, lanes: lanes_for(worker), begun: AtomicUsize::new(0) };
            work_through(worker, &jobs, &turns, progress, &mut |_, _| Ok(()))?;
            if jobs.is_empty() || worker.check_time().is_err() {
                return Ok(());
            }
        }
    }

    /// The small ones come first: the build of a large one cannot be cut into shares, and may take all the time.
    fn unfinished(&self) -> Vec<usize> {
        let draws = &self.campaign().draws;
        let mut unfinished: Vec<_> = (0..draws.len()).filter(|&draw| !draws[draw].is_finished()).collect();
        unfinished.sort_by_key(|&draw| draws[draw].possible);
        unfinished
    }

    /// All have one effort, so that they start in their order.
    fn job_for(&self, draw: usize) -> Job {
        let draw = &self.campaign().draws[draw];
        let runs = self.atlas.runs.iter().filter(|run| self.atlas.charts[run.chart].kernel == draw.kernel);
        Job {
            name: draw.state(),
            program: blake3::hash(draw.kernel.as_bytes()),
            kernel: draw.kernel.clone(),
            effort: 1,
            memory: runs.map(|run| run.size).max().unwrap_or(0).saturating_mul(COPIES_OF_MEMORY),
        }
    }

    fn take_turn(&self, draw: usize, share: Duration, worker: &mut Worker) -> std::result::Result<(), BudgetSpent> {
        let start = Instant::now();
        loop {
            let outcomes = self.play(self.untried_in_next_round(draw), worker)?;
            let mut campaign = self.campaign();
            campaign.finish_round(draw, outcomes);

            // The next round would take about as long as all of these.
            if campaign.draws[draw].is_finished() || start.elapsed() > share / 2 {
                return Ok(());
            }
        }
    }

    fn untried_in_next_round(&self, draw: usize) -> Vec<usize> {
        let campaign = self.campaign();
        let mut round = campaign.draws[draw].next_round();
        round.retain(|mutant| !campaign.outcomes.contains_key(mutant));
        round
    }

    fn play(
        &self,
        round: Vec<usize>,
        worker: &mut Worker,
    ) -> std::result::Result<BTreeMap<usize, Outcome>, BudgetSpent> {
        let never_run = Outcome { fate: MutantFate::NeverRun, catch: None };
        let mut outcomes: BTreeMap<_, _> = round.into_iter().map(|mutant| (mutant, never_run)).collect();

        for &run in &self.order {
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
        Ok(outcomes)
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
        &self,
        index: usize,
        tried: Vec<usize>,
        worker: &mut Worker,
    ) -> std::result::Result<Option<Vec<Option<Catch>>>, BudgetSpent> {
        let run = &self.atlas.runs[index];
        if !run.passes || self.campaign().unfit.contains_key(&index) {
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
                self.campaign().disqualify(index, error);
                Ok(None)
            }
        }
    }
}
