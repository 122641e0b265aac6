//! Validates each dispatch, counts what it runs, and enters that into the atlas.

use super::atlas::{Atlas, CountedRun};
use super::counting::{CountTask, Counts};
use super::placing::Origin;
use crate::basics::error::{Error, Result};
use crate::basics::progress::Progress;
use crate::basics::status::Status;
use crate::basics::warning::Warning;
use crate::basics::wording::in_brief;
use crate::operations::explain::Validation;
use crate::operations::validate::{Plan, Validated};
use crate::results::dispatch::{DispatchResult, Whose};
use crate::worker::client::Worker;
use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// A kernel that has just ended in time gets so many time-outs to be counted in.
const SLOWDOWN_BY_COUNTERS: u32 = 32;

/// Counts dispatches, in any order.
struct Counter {
    lists_mutants: bool,
    /// For the key of each chart, the first result that brings its description.
    described: Mutex<HashMap<String, usize>>,
}

impl Counter {
    fn described(&self) -> MutexGuard<'_, HashMap<String, usize>> {
        self.described.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn count(&self, worker: &mut Worker, result: usize, validation: &Validation) -> Result<Counts> {
        let known = self.described().iter().filter(|&(_, &first)| first < result).map(|(key, _)| key.clone()).collect();
        let task = CountTask {
            assignment: validation.assignment.clone(),
            variant: validation.variant.clone(),
            lists_mutants: self.lists_mutants,
            known,
        };

        let limits = worker.limits;
        worker.limits.timeout = limits.timeout.saturating_mul(SLOWDOWN_BY_COUNTERS);
        let answer = worker.perform(&task);
        worker.limits = limits;

        let counts = answer.outcome?;
        let mut described = self.described();
        let first = described.entry(counts.key.clone()).or_insert(result);
        *first = result.min(*first);
        Ok(counts)
    }
}

/// What the dispatches so far have given.
pub(super) struct Census<'a> {
    pub atlas: Atlas,
    pub all: Vec<Validated<'a>>,
    /// Why the first that has replayed could not be counted.
    first_failure: Option<String>,
}

impl<'a> Census<'a> {
    pub(super) fn take(
        worker: &mut Worker,
        plan: &Plan<'a>,
        lists_mutants: bool,
        progress: &mut dyn Progress<DispatchResult>,
    ) -> Result<Self> {
        let counter = Counter { lists_mutants, described: Mutex::default() };
        let count = |worker: &mut Worker, result, validated: &mut Validated| {
            let validation = validated.ran.as_ref().filter(|_| validated.findings.error.is_none())?;
            Some(counter.count(worker, result, validation))
        };

        let mut census = Self { atlas: Atlas::new(), all: Vec::new(), first_failure: None };
        plan.follow(worker, progress, count, |validated, counts| census.add(validated, counts))?;
        match census.first_failure.take() {
            Some(cause) if census.atlas.runs.is_empty() => Err(Error::NoCoverage { cause }),
            _ => Ok(census),
        }
    }

    fn add(&mut self, mut validated: Validated<'a>, counts: Option<Result<Counts>>) -> Result<DispatchResult> {
        if counts.is_some() && !validated.findings.verdict().passes() {
            validated.findings.warnings.push(Warning::FailsValidation);
        }
        match counts {
            None => {}
            Some(Ok(counts)) => self.add_run(&mut validated, counts),
            Some(Err(error @ Error::NoCoverage { .. })) => return Err(error),
            Some(Err(error)) if error.status() == Status::CannotReplay => {
                self.first_failure.get_or_insert(format!("{}: {error}", validated.context.path));
                validated.findings.warnings.push(not_measured("lines", &error));
            }
            Some(Err(error)) => validated.findings.error = Some(error),
        }

        let result = DispatchResult::new(validated.context.clone(), validated.findings.clone());
        self.all.push(validated);
        Ok(result)
    }

    fn add_run(&mut self, validated: &mut Validated, mut counts: Counts) {
        let Validated { entry, context, findings, ran } = validated;
        let validation = ran.take().expect("it was counted");
        let captures = [Some(entry.path()), context.partner.as_ref().map(AsRef::as_ref)];
        let origin = Origin {
            kernel: entry.kernel().unwrap_or_default(),
            sources: &validation.variant.source.files,
            is_as_captured: context.program == Some(Whose::Capture),
            captures: captures.into_iter().filter_map(|folder| std::path::absolute(folder?).ok()).collect(),
        };
        let chart = self.atlas.chart_for(&mut counts, &origin);

        let is_no_change =
            |warning: &Warning| matches!(warning, Warning::NoChange { .. } | Warning::NoChangeBeyondTolerance);
        self.atlas.runs.push(CountedRun {
            result: self.all.len(),
            validation,
            passes: findings.verdict().passes(),
            changes_memory: !findings.warnings.iter().any(is_no_change),
            chart,
            counters: counts.counters,
            size: counts.size,
        });
    }
}

pub(super) fn not_measured(what: &str, error: &Error) -> Warning {
    Warning::NotMeasured { what: what.into(), cause: in_brief(&error.to_string()) }
}
