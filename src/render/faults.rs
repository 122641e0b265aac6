//! The words on faults, on the checks that looked for them, and on the cause of a failure.

use clreplay_engine::wording::{count, one_line};
use clreplay_engine::{Cause, CheckRun, Experiment, Fault, FaultKind, Judge, SourceLine, Wrong};

/// `race at kernel.cl:8`.
pub(super) fn heading(kind: &str, at: &SourceLine) -> String {
    one_line(at.place().map_or(kind.into(), |place| format!("{kind} at {place}")))
}

pub(super) fn fault_headline(fault: &Fault) -> String {
    format!("{}: {}", heading(fault.kind.words(), &fault.at), one_line(&fault.message))
}

pub(super) fn fault_lines(fault: &Fault) -> Vec<String> {
    let mut lines = vec![fault_headline(fault)];
    lines.extend(quote(&fault.at));
    if let Some(related) = &fault.related {
        lines.push(format!("  {}", heading(relation(fault.kind), related)));
        lines.extend(quote(related));
    }
    lines
}

/// What a fault's second line is to it.
pub(super) fn relation(kind: FaultKind) -> &'static str {
    match kind {
        FaultKind::Uninitialized => "it is declared",
        FaultKind::BarrierDivergence => "the others wait",
        _ => "the other access is",
    }
}

fn quote(at: &SourceLine) -> Option<String> {
    Some(format!("  {:4} | {}", at.line?, one_line(at.quote.as_ref()?)))
}

pub(super) fn cause_headline(cause: &Cause) -> String {
    let statement = cause.message.lines().next().unwrap_or_default();
    format!("cause: {}: {}", heading(cause.kind.words(), &cause.at), one_line(statement))
}

pub(super) fn wrong_side(cause: &Cause) -> Option<&'static str> {
    Some(match cause.wrong? {
        Wrong::Replay => "the replay's outputs are the wrong ones",
        Wrong::Capture => "the capture's outputs are the wrong ones",
    })
}

pub(super) fn cause_lines(cause: &Cause) -> Vec<String> {
    let mut lines = vec![cause_headline(cause)];
    lines.extend(quote(&cause.at));
    lines.extend(cause.message.lines().skip(1).map(|statement| format!("  {}", one_line(statement))));
    lines.extend(wrong_side(cause).map(|side| format!("  {side}")));
    for Experiment { tried, outcome, .. } in &cause.experiments {
        lines.push(one_line(format!("  tried {tried}: {outcome}")));
    }
    lines
}

/// One line for each group of checks that have covered the same.
pub(super) fn coverage(runs: &[CheckRun]) -> Vec<String> {
    let mut lines = Vec::new();
    for alike in runs.chunk_by(|one, next| (one.on, one.work_items) == (next.on, next.work_items)) {
        let CheckRun { on, work_items, of, .. } = alike[0];
        let names: Vec<_> = alike.iter().map(|run| run.check.name()).collect();
        let share = if work_items == of { "all".into() } else { format!("{work_items} of") };
        let judge = if on == Judge::Oclgrind { "Oclgrind" } else { "the device" };
        lines.push(format!("checked {}: {share} {}, on {judge}", names.join(", "), count(of as usize, "work-item")));
    }
    lines
}
