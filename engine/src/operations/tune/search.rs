//! Trying candidates, and picking the winner.

use super::candidates::Candidate;
use crate::basics::error::{Error, Result};
use crate::basics::progress::Progress;
use crate::basics::warning::Warning;
use crate::operations::assignment::SentAssignment;
use crate::operations::measure::{MeasureTask, Measured, RunCounts};
use crate::operations::times::Times;
use crate::results::verdict::Verdict;
use crate::rules::source::SourceRule;
use crate::run::variant::Variant;
use crate::worker::client::{Answer, Worker};
use serde::Serialize;
use std::time::Duration;

const BRIEFLY: RunCounts = RunCounts { warmup: 1, least_runs: 3, most_runs: 25, enough: Duration::from_millis(100) };
const THOROUGHLY: RunCounts =
    RunCounts { warmup: 1, least_runs: 5, most_runs: 100, enough: Duration::from_millis(500) };

/// What came of one candidate.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Trial {
    #[serde(flatten)]
    pub candidate: Candidate,
    pub verdict: Verdict,
    /// Why it was dropped, if it was.
    pub dropped: Option<String>,
    /// Its times, unless it was dropped.
    #[serde(flatten)]
    pub times: Option<Times>,
    /// Whether its outputs are wrong, and nobody has held them against the rounding noise.
    #[serde(skip)]
    pub may_be_rounding: bool,
    #[serde(skip)]
    pub(super) warnings: Vec<Warning>,
}

impl Trial {
    pub(super) fn new(candidate: Candidate, outcome: std::result::Result<&Measured, &Error>) -> Self {
        let mut trial = Self {
            candidate,
            verdict: Verdict::Error,
            dropped: None,
            times: None,
            may_be_rounding: false,
            warnings: Vec::new(),
        };
        let Measured { findings, times, .. } = match outcome {
            Ok(measured) => measured,
            Err(error) => return Self { dropped: error.to_string().lines().next().map(String::from), ..trial },
        };

        trial.verdict = findings.verdict();
        if trial.verdict.passes() {
            trial.times = *times;
            trial.warnings = findings.warnings.clone();
        } else {
            trial.dropped = Some("wrong outputs".into());
            trial.may_be_rounding = findings.args.iter().any(|arg| arg.may_be_rounding);
        }
        trial
    }
}

/// The fastest candidate that is right.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Winner {
    pub trial: Trial,
    /// The original's times, taken in turn with the winner's. None if the original itself is not right.
    pub original: Option<Times>,
}

pub(super) struct Search<'a> {
    pub worker: &'a mut Worker,
    pub progress: &'a mut dyn Progress<Trial>,
    pub assignment: SentAssignment,
    /// The source that each candidate adds its macros to.
    pub source: SourceRule,
    pub trials: Vec<Trial>,
}

impl Search<'_> {
    fn measure(&mut self, candidates: &[&Candidate], counts: RunCounts) -> Answer<Vec<Measured>> {
        let variants = candidates.iter().map(|candidate| self.variant(candidate)).collect();
        self.worker.perform(&MeasureTask { assignment: self.assignment.clone(), variants, counts, time_wrong: false })
    }

    /// A candidate with the source that is being tuned.
    pub(super) fn candidate(&self, defines: Vec<String>, local: Option<Vec<u64>>) -> Candidate {
        Candidate { changed_source: !self.source.is_empty(), defines, local }
    }

    fn variant(&self, candidate: &Candidate) -> Variant {
        if candidate.is_original() && !self.source.is_empty() {
            return Variant::default();
        }
        let macros = SourceRule { define: candidate.defines.clone(), ..SourceRule::default() };
        Variant { source: macros.or(&self.source), local: candidate.local.clone(), ..Variant::default() }
    }

    pub(super) fn measure_briefly(&mut self, candidate: &Candidate) -> Answer<Measured> {
        self.measure(&[candidate], BRIEFLY).map(|mut all| all.remove(0))
    }

    /// Tries the candidates that are new. Returns whether the budget lasted for all of them.
    pub(super) fn try_all(&mut self, candidates: impl Iterator<Item = Candidate>) -> Result<bool> {
        for candidate in candidates {
            let is_new = self.trials.iter().all(|trial| trial.candidate != candidate);
            if is_new && !self.worker.limits.is_past_deadline() {
                self.try_one(candidate)?;
            }
            if self.worker.limits.is_past_deadline() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Times the capture as it is, if the candidates have another source. It may well not run on this device.
    pub(super) fn try_the_original(&mut self) {
        if !self.source.is_empty() {
            let outcome = self.measure_briefly(&Candidate::default()).outcome;
            self.trials.push(Trial::new(Candidate::default(), outcome.as_ref()));
        }
    }

    /// The trials of the source that is being tuned.
    pub(super) fn tuned_trials(&self) -> impl Iterator<Item = &Trial> {
        self.trials.iter().filter(|trial| trial.candidate.changed_source || self.source.is_empty())
    }

    fn try_one(&mut self, candidate: Candidate) -> Result<()> {
        self.progress.starting(&candidate.flags());
        let outcome = self.measure_briefly(&candidate).outcome;
        // That is no fault of the candidate, and would drop every other that rounds otherwise too.
        if let Err(error @ Error::CannotMeasure { .. }) = outcome {
            return Err(error);
        }
        let trial = Trial::new(candidate, outcome.as_ref());
        self.progress.finished(&trial);
        self.trials.push(trial);
        Ok(())
    }

    /// Puts the fastest first, and the dropped last.
    pub(super) fn rank(&mut self) {
        self.trials.sort_by(|one, other| median(one).total_cmp(&median(other)));
    }

    /// The fastest of many short trials has had some luck, so it is measured again, in turn with the original.
    pub(super) fn confirm_winner(&mut self) -> Option<Winner> {
        let original = self.trials.iter().find(|trial| trial.candidate.is_original() && trial.times.is_some()).cloned();
        loop {
            self.rank();
            // The capture does not win for a changed source that is never right.
            self.tuned_trials().next()?.times?;
            let leader = self.trials[0].clone();

            let outcome = self.measure_against(&leader.candidate, original.as_ref());
            let confirmed = Trial::new(leader.candidate, outcome.as_ref().map(|all| &all[0]));
            self.trials[0] = confirmed.clone();
            if let Ok(all) = outcome
                && confirmed.times.is_some()
            {
                let original = original.map(|trial| Trial { times: all.last().and_then(|last| last.times), ..trial });
                return Some(faster_of(confirmed, original));
            }
        }
    }

    /// Measures the leader, and then the original if that is right and not the leader itself.
    fn measure_against(&mut self, leader: &Candidate, original: Option<&Trial>) -> Result<Vec<Measured>> {
        let mut candidates = vec![leader];
        if let Some(original) = original
            && original.candidate != *leader
        {
            candidates.push(&original.candidate);
        }
        self.measure(&candidates, THOROUGHLY).outcome
    }
}

/// A dropped trial counts as endless.
fn median(trial: &Trial) -> f64 {
    trial.times.map_or(f64::INFINITY, |times| times.median_ns)
}

fn faster_of(leader: Trial, original: Option<Trial>) -> Winner {
    let Some(original) = original else { return Winner { trial: leader, original: None } };
    let original_times = original.times;
    let trial = if median(&original) < median(&leader) { original } else { leader };
    Winner { trial, original: original_times }
}
