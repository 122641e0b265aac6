//! Runs a prepared dispatch, and holds its outputs against the recorded ones.

use crate::basics::error::{Error, Result};
use crate::basics::warning::Warning;
use crate::compare::comparison::Reporting;
use crate::results::dispatch::Findings;
use crate::results::verdict::Verdict;
use crate::rules::criteria::Rules;
use crate::run::outputs::Outputs;
use crate::run::prepared::Prepared;
use crate::types::resolver::TypeResolver;
use crate::worker::devices::ReadyDevice;
use clreplay_format::{Capture, Dispatch, Side};
use std::sync::Arc;

/// Runs `runs` times. The first run must match the capture under the rules, and the others must match the first.
pub(super) fn verify(
    device: &ReadyDevice,
    prepared: &mut Prepared,
    rules: &Rules,
    reporting: Reporting,
    runs: u32,
) -> Result<Findings> {
    let comparer = &device.comparer;
    let capture = prepared.replay().capture().clone();
    let mut findings = Findings::before_running(prepared);

    let actual = prepared.run()?;
    if !capture.dispatch.outputs_recorded {
        return Err(nothing_to_compare(&capture));
    }
    let dispatch = Arc::clone(&actual.dispatch);
    let inputs = Outputs::stored(&capture, Side::Before, device.replayer.reader(), Arc::clone(&dispatch))?;
    let expected = Outputs::stored(&capture, Side::After, device.replayer.reader(), Arc::clone(&dispatch))?;
    let mut comparison = comparer.compare(&expected, &actual, rules, reporting)?;

    if runs > 1 {
        let first = actual.copy_like(&expected)?;
        // The question is whether runs agree, apart from padding and a free order.
        let exact = rules.without_tolerance();
        for run in 2..=runs {
            let again = prepared.run()?;
            comparison.add_disagreements(&comparer.compare_memory(&first, &again, &exact, Reporting::default())?, run);
            comparison.add_overruns(&[], &again.overruns);
        }
    }

    if !comparer.changes_memory(&inputs, &expected, rules)? {
        let some_ignored = comparison.args.iter().any(|arg| arg.verdict == Verdict::Ignored);
        findings.warnings.push(Warning::NoChange { some_ignored });
    }
    if dispatch.program_variables {
        let note = "its program-scope variables were set by replaying the earlier dispatches, and are not compared";
        findings.notes.push(note.into());
    }
    if !comparison.verdict().passes() {
        findings.notes.extend(possible_causes(&dispatch, &comparer.types));
    }
    findings.args = comparison.args;
    Ok(findings)
}

fn nothing_to_compare(capture: &Capture) -> Error {
    let incomplete = capture.lacks_outputs();
    let cause = format!("{}\nthe kernel ran to its end here, but there is nothing to compare with", incomplete.cause);
    Error::file(&incomplete.path, cause)
}

/// What the capture itself offers to explain a difference.
fn possible_causes(dispatch: &Dispatch, types: &TypeResolver) -> Vec<String> {
    let mut notes = Vec::new();
    for (index, arg) in dispatch.launch.args.iter().enumerate() {
        if arg.guessed {
            notes.push(format!("that argument {index} is {} was a guess", arg.binding.kind()));
        }
    }
    let imprecise: Vec<_> = types.reflection(dispatch).imprecise.iter().cloned().collect();
    if !imprecise.is_empty() {
        notes.push(format!("the program uses {}, whose precision is up to each vendor", imprecise.join(", ")));
    }
    notes
}
