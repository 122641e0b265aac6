//! Whether a compiler is at fault, and on which side.

use super::case::Case;
use super::doubts::{Against, RELAXING, doubts};
use super::faults::new_nan;
use super::lab::Lab;
use super::setup::Setup;
use super::tracing::{Side, first_parting};
use super::trial::{Outcome, Question};
use super::witnesses::{Witness, hear_witnesses, votes};
use crate::basics::error::Result;
use crate::results::cause::{Cause, CauseKind, Wrong};
use crate::results::dispatch::Findings;
use crate::run::device::DeviceInfo;
use clreplay_reflect::options;

const MOST_DOUBTS_NAMED: usize = 3;

/// That compilers disagree about one source.
struct Disagreement {
    what: String,
    wrong: Option<Wrong>,
    against: Against,
    /// A way to get the capture's outputs.
    passing: Option<Side>,
}

/// The cause, if the result changes with the compiler. It is unknown if the source may be to blame for that.
pub(super) fn blame_compiler(
    lab: &mut Lab,
    case: &Case,
    checked: &Findings,
    devices: &[DeviceInfo],
) -> Result<Option<Cause>> {
    if let Some(cause) = blame_relaxed_math(lab, case)? {
        return Ok(Some(cause));
    }

    let (other_build, how) = case.setup.with_other_optimization()?;
    let trial = lab.trial(&how, &other_build, case.runs);
    let disagreement = if trial.passes() {
        let what = format!("it passes {how}");
        let passing = Some(Side { device: lab.here, setup: other_build, name: how });
        Disagreement { what, wrong: Some(Wrong::Replay), against: Against::SameDevice, passing }
    } else if let Some(fault) = new_nan(&case.failure, &checked.faults) {
        return Ok(Some(Cause::of_fault(fault).and("the capture has a number there")));
    } else {
        let may_change =
            trial.outcome == Outcome::Differs && case.failure.has_outputs() && !case.failure.has_failures_of(&trial);
        let changes =
            may_change && lab.differ(&format!("{how}, against the replay"), &case.setup, &other_build) == Some(true);
        let witnesses = hear_witnesses(lab, case, devices);
        let Some(found) = among_devices(lab, case, &witnesses, (&other_build, &how), changes) else { return Ok(None) };
        found
    };
    Ok(Some(conclude(lab, case, checked, disagreement)))
}

/// Under these options, each compiler takes its own liberties.
fn blame_relaxed_math(lab: &mut Lab, case: &Case) -> Result<Option<Cause>> {
    let present: Vec<_> = RELAXING.into_iter().filter(|flag| case.setup.has_option(flag)).collect();
    if present.is_empty() {
        return Ok(None);
    }
    let strict =
        case.setup.with_options(|step| options::without(&step.options, |one| present.contains(&one.flag.as_str())))?;
    let flags = present.join(" ");
    if !lab.trial(&format!("without {flags}"), &strict, 1).passes() {
        return Ok(None);
    }
    let message =
        format!("it passes without {flags}, under which this compiler takes other liberties than the capture's");
    Ok(Some(Cause::new(CauseKind::Options, message)))
}

/// `changes_here` says whether the other build gives a third result on this device.
fn among_devices(
    lab: &mut Lab,
    case: &Case,
    witnesses: &[Witness],
    (other_build, how): (&Setup, &str),
    changes_here: bool,
) -> Option<Disagreement> {
    let (for_capture, for_replay) = votes(case, witnesses);
    let Some(witness) = witnesses.iter().find(|witness| witness.trial.passes()) else {
        if changes_here {
            let what = format!("its result is another {how}, and neither is the capture's");
            return Some(Disagreement { what, wrong: None, against: Against::SameDevice, passing: None });
        }
        // If its own driver does not give the capture's outputs, they are not that compiler's work.
        let home_is_here = case.is_at_home() || witnesses.iter().any(|witness| witness.is_home);
        if for_replay < 2 || home_is_here {
            return None;
        }
        let what = format!("{for_replay} platforms agree with each other, and not with the capture");
        return Some(Disagreement { what, wrong: Some(Wrong::Capture), against: Against::Capture, passing: None });
    };

    let (device, name) = (witness.device.index, witness.name());
    let there = lab.trial_on(device, &format!("on {name}, {how}"), other_build, Question::Passes(1));
    let changes_there = there.outcome == Outcome::Differs && !lab.unmeasured.contains_key(&device);

    let mut against = Against::Device(device);
    let (what, wrong) = if changes_there && case.failure.has_failures_of(&there) {
        against = Against::SameDevice;
        (format!("{name} gives the capture's outputs, and {how} the replay's"), Some(Wrong::Capture))
    } else if changes_there && !changes_here && case.failure.has_outputs() {
        (format!("{name} gives the capture's outputs, but others {how}"), Some(Wrong::Capture))
    } else if changes_here && !changes_there {
        (format!("it passes on {name}, and here its result is another {how}"), Some(Wrong::Replay))
    } else if for_capture > for_replay {
        (format!("{for_capture} platforms give the capture's outputs"), Some(Wrong::Replay))
    } else if for_replay > for_capture {
        (
            format!("it passes on {name}, and {for_replay} other platforms give the replay's outputs"),
            Some(Wrong::Capture),
        )
    } else {
        (format!("it passes on {name}"), None)
    };
    let passing = Some(witness.side(case));
    Some(Disagreement { what, wrong, against, passing })
}

fn conclude(lab: &mut Lab, case: &Case, checked: &Findings, disagreement: Disagreement) -> Cause {
    let Disagreement { mut what, wrong, against, passing } = disagreement;
    let parting = passing.and_then(|passing| first_parting(lab, case, &passing));
    if let Some(parting) = &parting {
        what += &format!("\n{}", parting.what);
    }

    let doubts = doubts(lab, case, checked, against);
    if let Some(weightiest) = doubts.first() {
        let named: Vec<_> = doubts.iter().take(MOST_DOUBTS_NAMED).map(|doubt| doubt.what.as_str()).collect();
        let at = parting.map_or(weightiest.at.clone(), |parting| parting.at);
        return Cause::unknown(format!("{what}\nthat need not be a compiler's fault: {}", named.join("; "))).at(at);
    }

    let verdict = match wrong {
        Some(Wrong::Replay) => "this device's compiler is wrong",
        Some(Wrong::Capture) => "the capture's compiler is wrong, and so is the baseline",
        None => "a compiler is wrong, and a further device could tell which",
    };
    if checked.checks.iter().flatten().any(|run| run.work_items < run.of) {
        what += "\nsome checks have seen only a sample of the groups";
    }
    let at = parting.map(|parting| parting.at).unwrap_or_default();
    Cause::new(CauseKind::Compiler, format!("{verdict}: the kernel is clean, and {what}")).at(at).with_wrong(wrong)
}
