//! The order in which causes are looked for.

use super::case::Case;
use super::changes::{Departure, Hints, Suspicion, blame_change, smallest_change};
use super::faults::culprit;
use super::harmless::{Excuse, excuse};
use super::lab::Lab;
use super::setup::Setup;
use super::trial::Trial;
use super::unchanged::explain_unchanged;
use crate::basics::error::Result;
use crate::basics::status::Status;
use crate::basics::wording::first_line;
use crate::operations::assignment::SentAssignment;
use crate::operations::check::{Checker, find_oclgrind};
use crate::results::cause::Cause;
use crate::results::dispatch::Findings;
use crate::rules::allowance::ToleranceMode;
use crate::run::device::DeviceChoice;
use crate::run::original::NOT_KEPT;
use crate::run::variant::Variant;
use crate::worker::client::Worker;
use std::collections::BTreeMap;
use std::time::Duration;

/// A validation that has reached its device.
#[derive(Clone)]
pub(in crate::operations) struct Validation {
    pub assignment: SentAssignment,
    pub variant: Variant,
    pub device: DeviceChoice,
    pub runs: u32,
    pub time: Duration,
}

/// Keeps what the explanations of several dispatches share.
pub(in crate::operations) struct Explainer {
    /// No experiment runs in the worker that draws verdicts.
    worker: Worker,
    checker: Checker,
    hints: Hints,
}

impl Explainer {
    pub(in crate::operations) fn beside(worker: &Worker) -> Self {
        Self { worker: worker.quiet_twin(find_oclgrind().ok()), checker: Checker::new(&[]), hints: Hints::default() }
    }

    /// `findings` are those of the validation, which has failed.
    pub(in crate::operations) fn explain(&mut self, validation: Option<Validation>, findings: &Findings) -> Cause {
        let failure = Trial::of(findings.clone());
        let is_bad_input = failure.error().is_some_and(|error| error.status() == Status::BadInput);
        let Some(Validation { assignment, variant, device, runs, time }) = validation.filter(|_| !is_bad_input) else {
            return Cause::unknown(format!("there is nothing to experiment with: {}", failure.in_words()));
        };

        let mut lab = Lab {
            worker: &mut self.worker,
            checker: &mut self.checker,
            here: device.index,
            rules: assignment.rules.clone(),
            assignment,
            unmeasured: BTreeMap::new(),
            usual_time: if failure.has_outputs() { Some(time) } else { None },
            experiments: Vec::new(),
        };
        let setup = lab.assignment.entry.clone().open().and_then(|stored| Setup::new(stored, variant));
        let cause = setup.and_then(|setup| {
            let case = Case::open(&mut lab, setup, device, failure, runs);
            find_cause(&mut lab, case, &mut self.hints)
        });
        let cause =
            cause.unwrap_or_else(|error| Cause::unknown(format!("the experiments broke off: {}", first_line(error))));
        Cause { experiments: lab.experiments, ..cause }
    }
}

fn find_cause(lab: &mut Lab, mut case: Case, hints: &mut Hints) -> Result<Cause> {
    if case.is_rare {
        return explain_unchanged(lab, &case);
    }
    let excuse = excuse(lab, &mut case);
    let Some(departure) = Departure::of(&case.setup)? else {
        return Ok(excuse.map_or(Cause::unknown(NOT_KEPT), Excuse::into_cause));
    };
    if departure.is_empty() {
        return match excuse {
            Some(excuse) => Ok(excuse.into_cause()),
            None => explain_unchanged(lab, &case),
        };
    }
    if let Some(excuse) = excuse {
        return excused_change(lab, &case, &departure, excuse, hints);
    }

    let captured = departure.captured()?;
    let as_captured = lab.trial("the dispatch as it was captured", &captured, case.runs);
    let suspicion = Suspicion { case: &case, departure: &departure };
    if suspicion.is_mended_in(&as_captured) {
        return blame_change(lab, suspicion, hints);
    }

    let fails_alike = case.failure.has_failures_of(&as_captured)
        || (!as_captured.has_outputs() && as_captured.outcome == case.failure.outcome);
    if fails_alike || !case.is_steady() {
        return Ok(explain_unchanged(lab, &case)?.and("the dispatch fails here as it was captured, too"));
    }
    let checked = lab.check("check of today's dispatch", &case.setup);
    if let Some(fault) = culprit(&case, &checked.faults, None) {
        return Ok(Cause::of_fault(fault).and("the dispatch fails here as it was captured, too"));
    }
    let original = Case::open(lab, captured, case.device.clone(), as_captured, case.runs);
    Ok(explain_unchanged(lab, &original)?
        .and("that is about the dispatch as it was captured, and today's has another result again"))
}

/// Names the change that a harmless difference comes with. Where the excuse would cover a bug too, that is the cause.
fn excused_change(
    lab: &mut Lab,
    case: &Case,
    departure: &Departure,
    excuse: Excuse,
    hints: &mut Hints,
) -> Result<Cause> {
    let may_hide_a_bug = match &excuse {
        Excuse::Rounding(_) => false,
        Excuse::WideNoise(_) => true,
        Excuse::Order(_) if case.is_steady() && departure.has_other_code() => true,
        Excuse::Order(_) => return Ok(excuse.into_cause()),
    };
    let cause = excuse.into_cause();

    lab.rules = lab.assignment.rules.with_mode(ToleranceMode::Exact);
    if !lab.trial("the dispatch as it was captured, with no such tolerance", &departure.captured()?, case.runs).passes()
    {
        return Ok(cause);
    }
    let change = smallest_change(lab, Suspicion { case, departure }, hints)?.cause;
    if may_hide_a_bug {
        return Ok(change.and(format!("that may be harmless: {}", cause.message)));
    }
    Ok(cause.and(change.message).at(change.at))
}
