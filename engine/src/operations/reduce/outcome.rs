//! The reproducer as it is written, and what its reader should know of it.

use super::case::Case;
use super::search::Best;
use super::steps::Risk;
use crate::basics::error::Result;
use crate::basics::warning::Warning;
use crate::basics::wording::first_line;
use crate::results::reduction::FailureKind;
use crate::suite::output_folder::Staging;
use clreplay_format::{Capture, Reader, Reproducer, Store};
use std::path::{Path, PathBuf};

pub(super) fn reproducer(case: &Case, best: &Best) -> Capture {
    let mut capture = case.as_recorded(&best.exhibit.capture);
    capture.dispatch.reproducer = Some(Reproducer {
        fails_on: case.failing.device.record.clone(),
        reference: case.reference.as_ref().map(|side| side.name(&capture.dispatch.program)),
        symptoms: best.exhibit.symptoms.clone(),
        doubts: [doubts(case, best), unknowns(case, best)].concat(),
        needs_guard: case.kind() == FailureKind::OutOfBounds,
    });
    capture
}

/// Writes it whole or not at all, and returns its folder.
pub(super) fn write(capture: &Capture, output: &Path) -> Result<PathBuf> {
    let mut staging = Staging::under(output)?;
    let staged = Store::default().save(capture, &Reader::default(), staging.path());
    let staged = staged.map_err(|error| staging.failed(error.into()))?;
    staging.publish(&staged.file_name().unwrap_or_default().to_string_lossy())
}

/// Why the driver may be within its rights.
fn doubts(case: &Case, best: &Best) -> Vec<String> {
    let health = &best.health;
    let mut doubts = Vec::new();
    for fault in &health.faults {
        let line = fault.at.line.map(|line| format!(" on line {line}")).unwrap_or_default();
        doubts.push(format!("check finds {}{line}: {}", fault.kind.words(), first_line(&fault.message)));
    }
    doubts.extend(health.undefined.iter().cloned());
    if health.is_rounding == Some(true) {
        doubts.push("the difference is within the kernel's rounding noise".into());
    }
    if let Some(condition) = best.exhibit.specimen.draft.as_ref().and_then(|draft| draft.condition()) {
        doubts.push(format!("the two sides take other branches of `{condition}`"));
    }
    if case.reference.is_some() && best.exhibit.specimen.has_open_group_size() && asks_about_groups(best) {
        doubts.push("the source asks about its group, whose size each side may choose otherwise".into());
    }
    doubts
}

fn asks_about_groups(best: &Best) -> bool {
    let asks = |text: &str| ["get_local_", "get_group_id", "get_num_groups"].iter().any(|name| text.contains(name));
    best.exhibit.capture.dispatch.program.files().iter().any(|file| asks(&String::from_utf8_lossy(&file.text())))
}

/// What nothing has shown. Each has a warning of its own.
fn unknowns(case: &Case, best: &Best) -> Vec<String> {
    let mut unknowns = Vec::new();
    if !best.is_audited {
        unknowns.push("it has not been examined for undefined behaviour and rounding".into());
    }
    if case.reference.is_none() {
        unknowns.push("no reference has shown that it can run as it should".into());
    }
    unknowns
}

pub(super) fn warnings(case: &Case, best: &Best) -> Vec<Warning> {
    let mut warnings = Vec::new();
    if case.reference.is_none() {
        let consequence = if case.needs_recorded_outputs() {
            "only what leaves the recorded outputs valid was shrunk; name a device that is right with --reference"
        } else {
            "the reproducer holds inputs only, and passes nowhere"
        };
        warnings.push(Warning::NoReference { consequence: consequence.into() });
    }

    warnings.extend(doubts(case, best).into_iter().map(|cause| Warning::NotTheDriver { cause }));
    if !best.is_audited {
        warnings.push(Warning::NotChecked {
            checks: vec!["undefined behaviour".into(), "rounding".into()],
            cause: "the search ended before any step had passed the guards".into(),
        });
    }

    // One work-item has no race.
    let is_alone = best.exhibit.capture.dispatch.launch.work.global.iter().all(|&size| size == 1);
    let is_of_groups = |check: &String| matches!(check.as_str(), "races" | "barriers");
    let matters = |gap: &&Warning| {
        !is_alone || !matches!(gap, Warning::NotChecked { checks, .. } if checks.iter().all(is_of_groups))
    };
    warnings.extend(best.health.gaps.iter().filter(matters).cloned());
    warnings
}

pub(super) fn notes(case: &Case, best: &Best) -> Vec<String> {
    let has_source = best.exhibit.capture.dispatch.program.units().iter().all(|unit| unit.source().is_some());
    let note = if !has_source {
        "the program is no source, so it and its data stay as they are"
    } else if best.risk == Risk::OtherOutputs && case.kind() == FailureKind::Differs {
        "check cannot run on this kernel, so no step was made that might bring in undefined behaviour"
    } else {
        return Vec::new();
    };
    vec![note.into()]
}
