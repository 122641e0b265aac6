//! Why a dispatch fails when no change to it is to blame.

use super::case::Case;
use super::compiler::blame_compiler;
use super::conclusion::in_words;
use super::doubts::device_macros;
use super::faults::culprit;
use super::groups::blame_groups;
use super::lab::{Lab, gaps_in};
use super::tracing::first_parting;
use super::trial::{Outcome, Trial};
use super::witnesses::hear_witnesses;
use crate::basics::error::Result;
use crate::operations::devices::devices;
use crate::results::cause::{Cause, CauseKind};
use crate::results::dispatch::Findings;
use crate::results::fault::{Fault, FaultKind};
use clreplay_instrument::LibertyKind;

pub(super) fn explain_unchanged(lab: &mut Lab, case: &Case) -> Result<Cause> {
    match case.failure.outcome {
        Outcome::DoesNotBuild => {
            return Ok(Cause::new(
                CauseKind::Fault(FaultKind::Build),
                format!("on this device it {}", case.failure.in_words()),
            ));
        }
        Outcome::Fails => return Ok(Cause::unknown(format!("it did not run: {}", case.failure.in_words()))),
        _ => {}
    }

    let mut checked = lab.check("check", &case.setup);
    checked.faults.extend(case.failure.findings.faults.iter().cloned());
    let moved = run_moved(lab, case, &checked);
    if let Some(fault) = culprit(case, &checked.faults, moved.as_ref()) {
        return Ok(macros_come_first(lab, case, fault).unwrap_or_else(|| Cause::of_fault(fault)));
    }
    if let Some(cause) = blame_address(case, moved.as_ref()) {
        return Ok(cause);
    }

    let devices = devices(lab.worker)?;
    let largest_group = devices.get(lab.here).map_or(1, |device| device.limits.max_work_group_size);
    if case.is_steady()
        && let Some(cause) = blame_groups(lab, case, largest_group)
    {
        return Ok(cause);
    }
    if let Some(cause) = blame_atomics(case, &checked) {
        return Ok(cause);
    }

    let mut left_open = None;
    if case.is_steady() || !(case.is_rare || case.order_matters()) {
        match blame_compiler(lab, case, &checked, &devices)? {
            Some(cause) if cause.kind != CauseKind::Unknown || case.failure.has_outputs() => return Ok(cause),
            other => left_open = other,
        }
    }
    Ok(what_is_left(case, &checked, left_open))
}

/// The line on which two devices have other code, if their values part there, and so before a fault has any effect.
fn macros_come_first(lab: &mut Lab, case: &Case, fault: &Fault) -> Option<Cause> {
    let repeats = case.is_steady() && case.failure.has_outputs();
    if !repeats || case.is_at_home() || device_macros(&case.setup.dispatch).is_empty() {
        return None;
    }
    let devices = devices(lab.worker).ok()?;
    let witness = hear_witnesses(lab, case, &devices).into_iter().find(|witness| witness.trial.passes())?;
    let parting = first_parting(lab, case, &witness.side(case))?;
    if !parting.is_by_macros || parting.at == fault.at {
        return None;
    }
    let message = format!(
        "the macros of the two devices give other code\n{}\ncheck also finds {}",
        parting.what,
        in_words(fault)
    );
    Some(Cause::unknown(message).at(parting.at))
}

/// A run with the buffers at other addresses and with other bytes around them, if that can show anything.
fn run_moved(lab: &mut Lab, case: &Case, checked: &Findings) -> Option<Trial> {
    let strays = checked.faults.iter().any(|fault| fault.kind == FaultKind::OutOfBounds);
    let may_store_addresses = case.scrutiny.is_err() || case.liberty(LibertyKind::Address).is_some();
    if case.failure.outcome != Outcome::Differs || case.varies || !(strays || may_store_addresses) {
        return None;
    }
    let mut moved = case.setup.clone();
    moved.variant.guard = !moved.variant.guard;

    let trial = lab.trial("with the buffers moved, and other bytes around them", &moved, 1);
    if trial.outcome == Outcome::Differs {
        let is_same = case.failure.has_failures_of(&trial);
        lab.add_to_outcome(if is_same { "with the same values as before" } else { "with other values than before" });
    }
    Some(trial)
}

fn blame_address(case: &Case, moved: Option<&Trial>) -> Option<Cause> {
    let liberty = case.liberty(LibertyKind::Address)?;
    let moved = moved.filter(|moved| moved.has_outputs())?;
    if case.failure.has_failures_of(moved) && !case.varies_by_process {
        return None;
    }
    let names: Vec<_> = case.failure.failing().map(|arg| format!("--ignore {}", arg.name)).collect();
    let message = format!(
        "the outputs change when only the memory moves, and {}; if that is meant, say {}",
        liberty.what,
        names.join(" ")
    );
    Some(Cause::new(CauseKind::Address, message).at(case.line_of(liberty)))
}

/// On its own driver, the capture is one more run.
fn blame_atomics(case: &Case, checked: &Findings) -> Option<Cause> {
    let runs_disagree = case.failure.has_outputs() && (!case.is_steady() || case.is_at_home());
    if !case.order_matters() || !runs_disagree || !gaps_in(checked).is_empty() {
        return None;
    }
    Some(case.blame_order(
        "runs on the same inputs differ, the kernel has no race, and what its atomics do depends on their order",
    ))
}

/// `left_open` is what the experiments with compilers have shown.
fn what_is_left(case: &Case, checked: &Findings, left_open: Option<Cause>) -> Cause {
    let kind = match case.failure.outcome {
        Outcome::Crashes => FaultKind::Crash,
        Outcome::Hangs => FaultKind::Hang,
        _ => return without_a_cause(case, checked),
    };
    let found = checked.faults.iter().find(|fault| fault.kind == kind);
    let cause = Cause::new(CauseKind::Fault(kind), case.failure.in_words());
    let cause = cause.at(found.map(|fault| fault.at.clone()).unwrap_or_default());
    cause.and(left_open.map_or("no experiment shows why".into(), |open| open.message))
}

fn without_a_cause(case: &Case, checked: &Findings) -> Cause {
    if let Some(fault) = checked.faults.iter().find(|fault| fault.is_undefined()) {
        // All else is as it was captured, so only what lay around the buffers can have differed.
        if case.is_at_home() && fault.kind == FaultKind::OutOfBounds {
            return Cause::of_fault(fault)
                .and("it has no effect on the replay, so it will have had one on the capture");
        }
        let message =
            format!("check finds {}, which has no effect here, and may have had one on the capture", in_words(fault));
        return Cause::unknown(message).at(fault.at.clone());
    }

    let mut cause = Cause::unknown(if !case.is_steady() {
        "its outputs change from run to run, and no experiment shows why"
    } else if case.is_at_home() {
        "its own driver gives the same outputs in each run, and not the capture's; the application may have touched the memory meanwhile, \
         which `clreplay check -- APP` would show"
    } else {
        "this device gives the same outputs in each run, and none here gives the capture's; try where its device is installed too"
    });
    for liberty in case.liberties().take(1) {
        cause = cause.and(&liberty.what).at(case.line_of(liberty));
    }
    for gap in gaps_in(checked) {
        cause = cause.and(gap);
    }
    cause
}
