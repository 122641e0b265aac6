//! Makes a case and its first exhibit of a dispatch that has been validated.

use super::case::{Case, Symptom};
use super::lane::{Breakdown, Lane, Outcome, Side, kind_of};
use super::margin::Margin;
use super::sides::{Hearing, Sides};
use super::specimen::Specimen;
use super::tasks::{LaunchTask, MacrosTask};
use super::trial::{Exhibit, Trial};
use crate::basics::error::{Error, Result};
use crate::basics::status::Status;
use crate::operations::explain::Validation;
use crate::operations::validate::Validated;
use crate::results::reduction::FailureKind;
use crate::run::device::DeviceInfo;
use crate::run::variant::explicit;
use clreplay_format::{Capture, Dispatch, Origin};
use std::time::Duration;

const NOT_ALONE: &str = "it does not fail in a capture of its own\n\
    the failure may be rare, or lie in what it prints, in its program's variables, or in memory that nobody wrote; \
    try --repeat, or validate --explain";

pub(super) struct Opened {
    pub case: Case,
    pub first: Exhibit,
    pub notes: Vec<String>,
}

pub(super) struct Opener<'a> {
    pub lane: &'a mut Lane,
    pub devices: &'a [DeviceInfo],
    /// The reference that the user has named.
    pub named: Option<&'a DeviceInfo>,
    /// How long a run may take and still be of use.
    pub patience: Duration,
}

impl Opener<'_> {
    /// None if the dispatch does not fail.
    pub(super) fn open(&mut self, validated: &Validated) -> Result<Option<Opened>> {
        let passes = validated.findings.verdict().passes();
        if passes && self.named.is_none() {
            return Ok(None);
        }
        let ran = self.as_it_ran(validated)?;
        let cannot = |cause: &str| Error::CannotReduce { path: validated.context.path.clone(), cause: cause.into() };
        let here = Side::on(&self.devices[ran.device.index]);
        let capture = self.with_its_variant(validated, ran)?;
        if capture.dispatch.program.units().iter().any(|unit| unit.source().is_some()) {
            self.lane.perform(&MacrosTask(here.program(&capture)?))?.map(drop).or_else(|error| match error {
                Error::Device(cause) => Err(cannot(&cause)),
                _ => Ok(()),
            })?;
        }

        let outcome = self.run_here(validated, ran, &here, &capture)?;
        let (rules, guard) = (&ran.assignment.rules, ran.variant.guard);
        let mut hearing = Hearing {
            lane: self.lane,
            devices: self.devices,
            capture: &capture,
            rules,
            guard,
            patience: self.patience,
            notes: Vec::new(),
            has_heard_any: false,
        };
        let sides = match self.named {
            None => hearing.find(here, outcome)?,
            Some(named) => hearing.against(here, outcome, named)?,
        };
        if passes && sides.reference.is_none() {
            return if hearing.has_heard_any { Ok(None) } else { Err(cannot(&hearing.notes.concat())) };
        }
        let mut notes = hearing.notes;
        if sides.reference.is_none() && ran.device.driver != ran.device.captured_driver {
            notes.extend(
                ran.device
                    .captured_driver
                    .iter()
                    .map(|driver| format!("try where the capture's own driver is installed too: {driver}")),
            );
        }
        if sides.reference.is_none() && validated.findings.program_changed == Some(true) {
            notes.push(
                "its program is not the captured one, and validate --explain finds the change that is to blame".into(),
            );
        }

        let Some((case, time)) = make_case(sides, &capture, ran)? else {
            return Err(validated
                .findings
                .error
                .clone()
                .filter(|error| error.status() == Status::BadInput)
                .unwrap_or(cannot(NOT_ALONE)));
        };
        let specimen = Specimen::new(if case.needs_recorded_outputs() { capture } else { without_outputs(capture) });
        let capture = specimen.as_it_runs();
        let first = Trial { lane: self.lane, case: &case, base: None, time }.judge(specimen, capture)?;
        Ok(Some(Opened { first: first.map_err(|_| cannot(NOT_ALONE))?, case, notes }))
    }

    /// The validation, or else its error if that is none of the device's.
    fn as_it_ran<'v>(&self, validated: &'v Validated) -> Result<&'v Validation> {
        let is_reducible = |error: &Error| match error.innermost() {
            Error::Device(_) | Error::Worker(_) | Error::CannotMeasure { .. } => true,
            // It may only lack outputs to compare with.
            _ => {
                self.named.is_some()
                    && validated.entry.verify(&Default::default()).is_ok()
                    && error.status() == Status::BadInput
            }
        };
        let is_supported = validated.entry.manifest()?.unsupported.is_empty();
        match (&validated.ran, &validated.findings.error) {
            (Some(ran), None) => Ok(ran),
            (Some(ran), Some(error)) if is_supported && is_reducible(error) => Ok(ran),
            (_, error) => Err(error.clone().expect("a validation reaches its device, or has an error")),
        }
    }

    /// The dispatch as it was validated, standing for itself. All its memory counts as written, as an export's is.
    fn with_its_variant(&mut self, validated: &Validated, ran: &Validation) -> Result<Capture> {
        let mut assignment = ran.assignment.clone();
        assignment.device = Some(ran.device.index.to_string());
        let launched = match self.lane.perform(&LaunchTask { assignment, variant: ran.variant.clone() })? {
            Ok(packed) => packed.unpack(),
            Err(_) => {
                let stored = validated.entry.open()?;
                let mut dispatch = ran.variant.program_for(&stored.dispatch)?;
                if let Some(local) = &ran.variant.local {
                    dispatch.launch.work.local = explicit(local);
                }
                Capture::new(&stored.folder, dispatch)
            }
        };

        let Dispatch { origin, device, program, launch, .. } = launched.dispatch;
        let Origin { process, dispatch: number, .. } = origin;
        let origin =
            Origin { application: "clreplay reduce".into(), process, dispatch: number, ..Origin::of_this_tool() };
        let dispatch = Dispatch {
            outputs_recorded: launched.dispatch.outputs_recorded,
            program_variables: launched.dispatch.program_variables,
            earlier: launched.dispatch.earlier,
            unwritten: Some(Vec::new()),
            ..Dispatch::new(origin, device, program, launch)
        };
        Ok(Capture::new(&launched.folder, dispatch))
    }

    /// A run that fails, if any does. A hang is not waited for again.
    fn run_here(&mut self, validated: &Validated, ran: &Validation, here: &Side, capture: &Capture) -> Result<Outcome> {
        if let Some(error) = validated.findings.error.as_ref().filter(|error| kind_of(error) == FailureKind::Hang) {
            return Ok(Err(Breakdown { kind: FailureKind::Hang, error: error.innermost().clone() }));
        }
        self.lane.wait_at_most(Duration::MAX);
        let mut outcome = self.lane.run(here, capture, ran.variant.guard)?;
        for _ in 1..ran.runs {
            let Ok(run) = &outcome else { break };
            if !capture.dispatch.outputs_recorded
                || Margin::between(capture, &run.capture, &ran.assignment.rules)?.is_some()
            {
                break;
            }
            outcome = self.lane.run(here, capture, ran.variant.guard)?;
        }
        Ok(outcome)
    }
}

/// The case, and how long its slower side takes. None if the failing side does not fail.
fn make_case(sides: Sides, recorded: &Capture, ran: &Validation) -> Result<Option<(Case, Duration)>> {
    let Sides { failing: (failing, outcome), reference } = sides;
    let rules = ran.assignment.rules.clone();
    let runs = outcome.iter().chain(reference.iter().map(|(_, run)| run));
    let time = runs.map(|run| run.time).max().unwrap_or_default();
    let expected = reference.as_ref().map_or(recorded, |(_, run)| &run.capture);

    let symptom = match outcome {
        Err(breakdown) => Symptom::BreaksDown(breakdown),
        Ok(run) if !run.overruns.is_empty() => Symptom::Overruns,
        Ok(_) if !expected.dispatch.outputs_recorded => return Ok(None),
        Ok(run) => {
            let Some(margin) = Margin::between(expected, &run.capture, &rules)? else { return Ok(None) };
            let args = margin.differences(expected, &run.capture, &rules)?.iter().map(|arg| arg.index).collect();
            Symptom::Differs { args, margin }
        }
    };
    let launch = recorded.dispatch.launch.clone();
    Ok(Some((
        Case { failing, reference: reference.map(|(side, _)| side), symptom, launch, rules, runs: ran.runs },
        time,
    )))
}

fn without_outputs(mut capture: Capture) -> Capture {
    capture.dispatch.outputs_recorded = false;
    for allocation in &mut capture.dispatch.launch.allocations {
        allocation.after = None;
    }
    capture
}
