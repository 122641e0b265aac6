//! Makes the experiments about one dispatch, and keeps their record.

use super::conclusion::in_words;
use super::scrutiny::{Scrutiny, ScrutinyTask};
use super::setup::Setup;
use super::trial::{Outcome, Question, Trial, TrialTask};
use crate::basics::error::{Error, Result};
use crate::basics::warning::Warning;
use crate::basics::wording::first_line;
use crate::operations::assignment::SentAssignment;
use crate::operations::check::Checker;
use crate::results::cause::Experiment;
use crate::results::dispatch::Findings;
use crate::rules::allowance::ToleranceMode;
use crate::rules::criteria::Rules;
use crate::worker::client::Worker;
use crate::worker::task::Task;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

/// An instrumented kernel is this much slower at the most, so an experiment that takes longer hangs.
const MOST_SLOWDOWN: u32 = 30;
const LEAST_PATIENCE: Duration = Duration::from_secs(5);

pub(super) struct Lab<'a> {
    pub worker: &'a mut Worker,
    pub checker: &'a mut Checker,
    pub assignment: SentAssignment,
    /// The index of the device on which the dispatch has failed.
    pub here: usize,
    /// What the trials are judged by.
    pub rules: Rules,
    /// By the index of a device: why rounding noise cannot excuse anything there.
    pub unmeasured: BTreeMap<usize, String>,
    /// How long the dispatch takes, once it has run to its end.
    pub usual_time: Option<Duration>,
    pub experiments: Vec<Experiment>,
}

impl Lab<'_> {
    pub(super) fn note(&mut self, tried: impl Into<String>, outcome: impl Into<String>) {
        let experiment = Experiment { tried: tried.into(), outcome: outcome.into() };
        log::debug!("experiment: {}: {}", experiment.tried, experiment.outcome);
        self.experiments.push(experiment);
    }

    pub(super) fn add_to_outcome(&mut self, more: &str) {
        if let Some(last) = self.experiments.last_mut() {
            last.outcome += &format!(", {more}");
        }
    }

    /// Validates a setup here.
    pub(super) fn trial(&mut self, tried: &str, setup: &Setup, runs: u32) -> Trial {
        self.trial_on(self.here, tried, setup, Question::Passes(runs))
    }

    /// Whether two setups differ here by more than the rules allow. None if one of them has no result.
    pub(super) fn differ(&mut self, tried: &str, one: &Setup, other: &Setup) -> Option<bool> {
        let trial = self.trial_on(self.here, tried, other, Question::AgreesWith(Box::new(one.variant.clone())));
        if trial.has_outputs() { Some(!trial.passes()) } else { None }
    }

    pub(super) fn trial_on(&mut self, device: usize, tried: &str, setup: &Setup, question: Question) -> Trial {
        let mut trial = self.ask(device, setup, question.clone());
        if let Some(Error::CannotMeasure { cause }) = trial.error() {
            self.note("measuring the rounding noise", first_line(cause));
            self.unmeasured.insert(device, first_line(cause));
            trial = self.ask(device, setup, question);
        }
        let trial = self.telling_builds_apart(device, setup, trial);
        self.note(tried, trial.in_words());
        trial
    }

    /// The trial, or its build if that is what fails.
    pub(super) fn telling_builds_apart(&mut self, device: usize, setup: &Setup, trial: Trial) -> Trial {
        // A dump's source need not build, since its other forms may.
        if !matches!(trial.outcome, Outcome::Fails | Outcome::Crashes) || !setup.dispatch.alternatives.is_empty() {
            return trial;
        }
        let build = self.ask(device, setup, Question::Builds);
        if build.passes() { trial } else { Trial { outcome: Outcome::DoesNotBuild, ..build } }
    }

    fn ask(&mut self, device: usize, setup: &Setup, question: Question) -> Trial {
        let start = Instant::now();
        let runs = matches!(question, Question::Passes(_));
        let task = TrialTask { assignment: self.assignment_on(device), variant: setup.variant.clone(), question };
        let trial = Trial::of(Findings::or_error(self.perform(&task)));
        if runs && trial.passes() {
            self.usual_time.get_or_insert(start.elapsed());
        }
        trial
    }

    pub(super) fn assignment_on(&self, device: usize) -> SentAssignment {
        let mut rules = self.rules.clone();
        if self.unmeasured.contains_key(&device) {
            rules = rules.with_mode(ToleranceMode::Exact);
        }
        SentAssignment { entry: self.assignment.entry.clone(), device: Some(device.to_string()), rules }
    }

    pub(super) fn perform<T: Task>(&mut self, task: &T) -> Result<T::Output> {
        let timeout = self.worker.limits.timeout;
        if let Some(usual) = self.usual_time {
            self.worker.limits.timeout = timeout.min(LEAST_PATIENCE + MOST_SLOWDOWN * usual);
        }
        let outcome = self.worker.perform(task).outcome;
        self.worker.limits.timeout = timeout;
        outcome
    }

    /// Reads the program as a device does. With `runs`, it also looks for undefined operations in a run.
    pub(super) fn scrutinize(&mut self, device: usize, setup: &Setup, runs: bool) -> Result<Scrutiny> {
        self.perform(&ScrutinyTask { assignment: self.assignment_on(device), variant: setup.variant.clone(), runs })
    }

    /// Runs `check` here, and lists all that it finds or leaves open.
    pub(super) fn check(&mut self, tried: &str, setup: &Setup) -> Findings {
        let assignment = SentAssignment { device: Some(self.here.to_string()), ..self.assignment.clone() };
        let mut findings = Findings::or_error(self.checker.check(self.worker, &assignment, &setup.variant).outcome);
        for fault in &mut findings.faults {
            fault.at = setup.locate(fault.at.clone());
        }

        let mut outcomes: Vec<_> = findings.faults.iter().map(in_words).collect();
        outcomes.extend(gaps_in(&findings));
        if outcomes.is_empty() {
            outcomes.push("finds nothing".into());
        }
        for outcome in outcomes {
            self.note(tried, outcome);
        }
        findings
    }
}

/// Why the findings of `check` are no clean bill, even if they have no fault.
pub(super) fn gaps_in(checked: &Findings) -> Vec<String> {
    let skipped = checked.warnings.iter().filter(|warning| matches!(warning, Warning::NotChecked { .. }));
    skipped.map(first_line).chain(checked.error.iter().map(first_line)).collect()
}
