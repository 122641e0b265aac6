//! One run of a variant, and what came of it.

use crate::basics::error::{Error, Result, WorkerError};
use crate::basics::warning::Warning;
use crate::basics::wording::{complaints, count, first_line, listed};
use crate::compare::comparison::Reporting;
use crate::operations::assignment::SentAssignment;
use crate::operations::rounding::Rounding;
use crate::operations::verify::{Subject, verify};
use crate::results::arg::ArgResult;
use crate::results::dispatch::Findings;
use crate::results::verdict::Verdict;
use crate::run::outputs::Outputs;
use crate::run::variant::Variant;
use crate::worker::devices::Devices;
use crate::worker::task::Task;
use clreplay_format::Side;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Serialize, Deserialize)]
pub(in crate::operations) struct TrialTask {
    pub(super) assignment: SentAssignment,
    pub(super) variant: Variant,
    pub(super) question: Question,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Question {
    /// Whether it validates, in so many runs.
    Passes(u32),
    Builds,
    /// Whether its outputs would pass for those of another variant.
    AgreesWith(Box<Variant>),
}

impl Task for TrialTask {
    const NAME: &str = "trial";
    type Output = Findings;

    fn perform(self, devices: &mut Devices) -> Result<Findings> {
        let (capture, device, rules) = self.assignment.open(devices)?;
        match self.question {
            Question::Passes(runs) => {
                let subject = Subject { device, stored: &capture, rules: &rules, reporting: Reporting::default() };
                verify(subject, &mut device.prepare(&capture, &self.variant)?, runs)
            }
            Question::Builds => {
                device.replayer.kernel_names(&self.variant.program_for(&capture.dispatch)?.program)?;
                Ok(Findings::default())
            }
            Question::AgreesWith(other) => {
                let mut first = device.prepare(&capture, &other)?;
                let fitted = first.replay().capture().clone();
                let outputs = first.run()?;
                let inputs =
                    Outputs::stored(&fitted, Side::Before, device.replayer.reader(), Arc::clone(&outputs.dispatch))?;
                let expected = outputs.copy_like(&inputs)?;
                drop(first);

                let mut second = device.prepare(&capture, &self.variant)?;
                let actual = second.run()?.described_as(&expected);
                let rounding = Rounding { device, stored: &capture, rules: &rules, other_device: None };
                Ok(Findings {
                    args: rounding.compare(&expected, &actual, Reporting::default())?.args,
                    ..Findings::default()
                })
            }
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Outcome {
    Passes,
    Differs,
    /// Its runs disagree.
    Varies,
    Crashes,
    Hangs,
    DoesNotBuild,
    /// It has no result, for another reason.
    Fails,
}

#[derive(Clone)]
pub(super) struct Trial {
    pub outcome: Outcome,
    pub findings: Findings,
}

impl Trial {
    /// A failure to build looks like any other here.
    pub(super) fn of(findings: Findings) -> Self {
        let outcome = match findings.error.as_ref().map(Error::innermost) {
            None if findings.verdict().passes() => Outcome::Passes,
            None if findings.verdict() == Verdict::Nondeterministic => Outcome::Varies,
            None | Some(Error::CannotMeasure { .. }) => Outcome::Differs,
            Some(Error::Worker(WorkerError::KernelCrashed { .. } | WorkerError::Crashed { .. })) => Outcome::Crashes,
            Some(Error::Worker(WorkerError::KernelTimedOut(_))) => Outcome::Hangs,
            Some(_) => Outcome::Fails,
        };
        Self { outcome, findings }
    }

    pub(super) fn passes(&self) -> bool {
        self.outcome == Outcome::Passes
    }

    pub(super) fn has_outputs(&self) -> bool {
        matches!(self.outcome, Outcome::Passes | Outcome::Differs | Outcome::Varies)
    }

    pub(super) fn error(&self) -> Option<&Error> {
        self.findings.error.as_ref().map(Error::innermost)
    }

    pub(super) fn failing(&self) -> impl Iterator<Item = &ArgResult> {
        self.findings.args.iter().filter(|arg| !arg.verdict.passes())
    }

    /// Whether another run left the same bytes in the arguments that fail in this one.
    pub(super) fn has_failures_of(&self, other: &Self) -> bool {
        let is_in_other = |arg: &ArgResult| {
            other.findings.args.iter().any(|theirs| theirs.name == arg.name && theirs.actual_hash == arg.actual_hash)
        };
        self.failing().next().is_some() && self.failing().all(is_in_other)
    }

    pub(super) fn has_wide_noise(&self) -> bool {
        self.findings.warnings.iter().any(|warning| matches!(warning, Warning::WideNoise { .. }))
    }

    pub(super) fn in_words(&self) -> String {
        let names: Vec<_> = self.failing().map(|arg| format!("`{}`", arg.name)).collect();
        match (self.outcome, self.error()) {
            (Outcome::DoesNotBuild, Some(error)) => format!("does not build: {}", complaints(error)[0]),
            (_, Some(error)) => first_line(error),
            (Outcome::Passes, _) if self.findings.verdict() == Verdict::Identical => "identical".into(),
            (Outcome::Passes, _) => "passes".into(),
            (Outcome::Varies, _) => format!("the runs disagree in {}", listed(&names)),
            _ if names.is_empty() => self.findings.verdict().words().into(),
            _ => {
                let mismatches: u64 = self.failing().map(|arg| arg.mismatches).sum();
                format!("differs in {} of {}", count(mismatches as usize, "element"), listed(&names))
            }
        }
    }
}
