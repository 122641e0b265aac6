//! The checks of a verification, in their order.

use super::causes::possible_causes;
use super::fills::{FillCheck, Recorded};
use super::reference::Reference;
use super::subject::Subject;
use super::{prints, simulated, unrecorded, variables};
use crate::basics::error::{Error, Result};
use crate::basics::warning::Warning;
use crate::compare::comparer::Change;
use crate::compare::comparison::{Comparison, Reporting};
use crate::results::dispatch::Findings;
use crate::results::verdict::Verdict;
use crate::run::outputs::Outputs;
use crate::run::prepared::Prepared;
use crate::run::unwritten::Unwritten;
use clreplay_format::{Capture, Side};
use std::sync::Arc;

/// Checks all that a kernel does. The first of `runs` must match the capture under the rules, and the others must match
/// the first, or the capture too if the kernel is declared nondeterministic.
pub(crate) fn verify(subject: Subject, prepared: &mut Prepared, runs: u32) -> Result<Findings> {
    let capture = prepared.replay().capture().clone();
    let mut findings = Findings::before_running(prepared);
    let mut reference = Reference::new(subject, prepared.dispatch())?;
    findings.program_changed = Some(reference.has_other_program);

    let rule = prepared.source.clone();
    // What is left in the log is of other runs.
    let _ = simulated::take_faults(subject, &capture.dispatch, &rule);
    let actual = prepared.run()?;
    findings.faults = simulated::take_faults(subject, &capture.dispatch, &rule)?;
    let recorded = read_recorded(subject, &capture, &actual, &reference)?;
    let mut comparison = subject.compare(&recorded.outputs, &actual)?;
    comparison.add_overruns(&[], &actual.overruns);

    let unwritten = Unwritten::of(&capture.dispatch);
    let doubtful = if reference.differs { Unwritten::doubtful(&recorded.inputs) } else { Unwritten::default() };
    let has_fills = !unwritten.is_empty() || !doubtful.is_empty();
    let runs_again = runs > 1 || (has_fills && comparison.verdict().passes());
    let first = if runs_again { Some(actual.copy_like(&recorded.outputs)?) } else { None };
    let printed = prepared.printed().clone();

    let mut change = subject.device.comparer.change(&recorded.inputs, &recorded.outputs, subject.rules)?;
    if let Some(first) = &first {
        let expected = if subject.rules.is_nondeterministic() { &recorded.outputs } else { first };
        repeat(subject, prepared, expected, &mut comparison, runs)?;
        if comparison.verdict().passes()
            && let Some(check) = FillCheck::new(subject, &recorded, unwritten)?
        {
            change = check.run(prepared, first, &mut reference, &mut comparison, change)?;
        }
        if comparison.verdict().passes()
            && let Some(check) = FillCheck::new(subject, &recorded, doubtful)?
        {
            comparison.warnings.extend(check.run_in_doubt(prepared, first, &mut reference)?);
        }
    }
    let is_known_to_depend =
        comparison.warnings.iter().any(|warning| matches!(warning, Warning::ReadsUnwritten { .. }));
    if comparison.verdict().passes() && !is_known_to_depend {
        comparison.warnings.extend(unrecorded::depends_on_fill(subject, prepared, &recorded.inputs)?);
    }
    findings.args = comparison.args;
    findings.warnings.extend(comparison.warnings);
    findings.notes.extend(comparison.notes);

    let shows_by_printing = prints::check(subject, &printed, prepared, &mut reference, &mut findings)?;
    variables::check(subject, prepared.replay().capture(), &reference, &mut findings)?;
    if change != Change::Real && !shows_by_printing && !variables::are_changed(subject, prepared.replay().capture())? {
        findings.warnings.push(passes_when_empty(change, &findings));
    }

    if !findings.verdict().passes() {
        findings.notes.extend(possible_causes(prepared, &subject.device.comparer.types));
    }
    Ok(findings)
}

/// Runs once more, and checks only what the capture records.
pub(crate) fn verify_recorded(subject: Subject, prepared: &mut Prepared) -> Result<Findings> {
    let capture = prepared.replay().capture().clone();
    let findings = Findings::before_running(prepared);
    let reference = Reference::new(subject, prepared.dispatch())?;

    let actual = prepared.run()?;
    let recorded = read_recorded(subject, &capture, &actual, &reference)?;
    let mut comparison = subject.compare(&recorded.outputs, &actual)?;
    comparison.add_overruns(&[], &actual.overruns);
    Ok(Findings { args: comparison.args, program_changed: Some(reference.has_other_program), ..findings })
}

/// Checks the capture's data, and describes it as the run that gave `actual` is described.
fn read_recorded<'a>(
    subject: Subject<'a>,
    capture: &'a Capture,
    actual: &Outputs,
    reference: &Reference,
) -> Result<Recorded<'a>> {
    if !capture.dispatch.outputs_recorded {
        return Err(nothing_to_compare(capture));
    }
    let reader = subject.device.replayer.reader();
    if let Some(original) = &capture.dispatch.original {
        reader.verify(capture.content(&original.data, original.size))?;
    }

    let inputs = Outputs::stored(capture, Side::Before, reader, Arc::clone(&actual.dispatch))?;
    let mut outputs = Outputs::stored(capture, Side::After, reader, Arc::clone(&actual.dispatch))?;
    if reference.differs
        && let Ok(original) = reference.capture()
    {
        outputs.made_by = Some(Arc::new(original.dispatch.clone()));
    }
    Ok(Recorded { inputs, outputs })
}

fn nothing_to_compare(capture: &Capture) -> Error {
    let incomplete = capture.lacks_outputs();
    let cause = format!("{}\nthe kernel ran to its end here, but there is nothing to compare with", incomplete.cause);
    Error::file(&incomplete.path, cause)
}

fn repeat(
    subject: Subject,
    prepared: &mut Prepared,
    expected: &Outputs,
    comparison: &mut Comparison,
    runs: u32,
) -> Result<()> {
    // The question is whether runs agree, apart from padding and a free order.
    let exact = subject.rules.without_tolerance();
    for run in 2..=runs {
        let again = prepared.run()?;
        if subject.rules.is_nondeterministic() {
            comparison.take_worse(subject.compare(expected, &again)?, run);
        } else {
            let repeated = subject.device.comparer.compare_memory(expected, &again, &exact, Reporting::default())?;
            comparison.add_disagreements(&repeated, run);
        }
        comparison.add_overruns(&[], &again.overruns);
    }
    Ok(())
}

fn passes_when_empty(change: Change, findings: &Findings) -> Warning {
    if change == Change::Excused {
        return Warning::NoChangeBeyondTolerance;
    }
    Warning::NoChange { some_ignored: findings.args.iter().any(|arg| arg.verdict == Verdict::Ignored) }
}
