//! Compares one dispatch of two runs: its outputs, and whether its inputs explain them.

use super::rounding::{Explained, take_over};
use crate::basics::error::Result;
use crate::basics::warning::Warning;
use crate::compare::comparer::Comparer;
use crate::compare::comparison::{Comparison, Reporting};
use crate::compare::pairing::Pairing;
use crate::results::dispatch::{Divergence, Findings};
use crate::results::verdict::Verdict;
use crate::rules::criteria::{PRINTED, Rules};
use crate::run::mentions::may_print;
use crate::run::outputs::{Outputs, require_outputs};
use crate::types::resolver::{Authority, TypeResolver};
use clreplay_compare::{Layout, Type};
use clreplay_format::pointers::Translation;
use clreplay_format::{Binding, Capture, Dispatch, Reader, Side};
use std::sync::Arc;

const UNTRACED: &str = "rounding excuses an input only if that whole buffer has passed as an earlier output";

/// Refuses a capture that is damaged, or that lacks something.
pub(super) fn require_whole(capture: &Capture, reader: &Reader) -> Result<()> {
    reader.verify_all(capture)?;
    require_outputs(capture)
}

/// What stays the same from one pair of dispatches to the next.
#[derive(Default)]
pub(super) struct CaptureComparer {
    comparer: Comparer,
    pub reader: Reader,
    pub reporting: Reporting,
    explained: Explained,
}

impl CaptureComparer {
    /// `measure` has a device hold the outputs against the rounding noise, given the ids of the rounded inputs.
    pub(super) fn compare(
        &mut self,
        [expected, actual]: &[Capture; 2],
        rules: &Rules,
        measure: impl FnOnce(Vec<String>) -> Result<Findings>,
    ) -> Result<Findings> {
        let Self { comparer, reader, reporting, explained } = self;
        let ours = &expected.dispatch;
        let theirs = &actual.dispatch;
        let Some(pairing) = Pairing::of_launches(&ours.launch, &theirs.launch) else {
            let note = "its inputs differ: the memory arguments have other sizes or formats in the other run";
            return Ok(Findings {
                divergence: Some(Divergence::Inherited),
                notes: vec![note.into()],
                ..Findings::default()
            });
        };
        let compare_side = |side, reporting| -> Result<Comparison> {
            let expected = Outputs::stored(expected, side, reader, Arc::new(ours.clone()))?;
            let actual = Outputs::stored(actual, side, reader, Arc::new(theirs.clone()))?;
            comparer.compare(&expected, &actual, rules, reporting)
        };

        let Comparison { args, warnings, awaits_noise, .. } = compare_side(Side::After, *reporting)?;
        let mut findings = Findings { args, warnings, ..Findings::default() };
        if findings.verdict() == Verdict::Ignored {
            findings.warnings.push(Warning::AllIgnored);
        }
        findings.warnings.extend(unrecorded_outputs(&comparer.types, ours, theirs, rules));
        if findings.verdict().passes() {
            return Ok(findings);
        }

        let inputs = compare_side(Side::Before, Reporting { detail: false, ..*reporting })?.args;
        let mut rounded = Vec::new();
        let mut differing = Vec::new();
        for (input, region) in inputs.into_iter().zip(&pairing.expected) {
            if awaits_noise && explained.contains(&input) {
                rounded.push(region.id.clone());
            } else if !input.verdict.passes() {
                differing.push(input.name);
            }
        }
        differing.extend(differing_values(&comparer.types, ours, theirs, rules, &pairing.translation));
        if ours.launch.work.global != theirs.launch.work.global || ours.launch.work.offset != theirs.launch.work.offset
        {
            differing.push("the work sizes".into());
        }

        if differing.is_empty() && awaits_noise {
            take_over(&mut findings, measure(rounded)?);
            for (output, region) in findings.args.iter().zip(&pairing.expected) {
                explained.add(output, &rules.for_region(&ours.launch, region));
            }
            if findings.verdict().passes() {
                return Ok(findings);
            }
        }

        if differing.is_empty() {
            findings.divergence = Some(Divergence::Origin);
            findings.notes.push("its inputs agree and its outputs do not: a difference starts here".into());
        } else {
            findings.divergence = Some(Divergence::Inherited);
            findings
                .notes
                .push(format!("it inherits the difference, as its inputs already differ: {}", differing.join(", ")));
            if awaits_noise {
                findings.notes.push(UNTRACED.into());
            }
        }
        if ours.program.identity() != theirs.program.identity() || ours.launch.work.local != theirs.launch.work.local {
            findings.notes.push("its program, build options or local size differ between the runs".into());
        }
        Ok(findings)
    }
}

/// The warnings for what a kernel changes and no capture holds, unless both runs had one program and one driver.
fn unrecorded_outputs(types: &TypeResolver, ours: &Dispatch, theirs: &Dispatch, rules: &Rules) -> Vec<Warning> {
    let mut warnings = Vec::new();
    if ours.device == theirs.device && ours.program.identity() == theirs.program.identity() {
        return warnings;
    }
    let cause = "a capture does not record it";
    let is_compared = |name: &str| !rules.for_name(name).is_ignored();

    let has_variables = |dispatch: &Dispatch| {
        let reflection = types.reflection(dispatch);
        let variables = reflection.variables();
        variables.is_empty() || variables.iter().any(|variable| is_compared(&variable.name))
    };
    if [ours, theirs].iter().any(|dispatch| dispatch.program_variables && has_variables(dispatch)) {
        warnings.push(Warning::VariablesUnchecked { cause: cause.into() });
    }
    if is_compared(PRINTED) && (may_print(ours) || may_print(theirs)) {
        warnings.push(Warning::PrintUnchecked { cause: cause.into() });
    }
    warnings
}

/// The names of the arguments that are no memory, and differ.
fn differing_values(
    types: &TypeResolver,
    ours: &Dispatch,
    theirs: &Dispatch,
    rules: &Rules,
    translation: &Translation,
) -> Vec<String> {
    let mut differing = Vec::new();
    for (index, (arg, counterpart)) in ours.launch.args.iter().zip(&theirs.launch.args).enumerate() {
        let agree = match (&arg.binding, &counterpart.binding) {
            (Binding::Value(expected), Binding::Value(actual)) if expected.len() == actual.len() => {
                let mut actual = actual.clone();
                translation.apply_unless_equal(&mut actual, expected);
                let layout = Layout::flat(types.of_arg(ours, arg, Authority::Program).unwrap_or(Type::UNKNOWN));
                let tolerance = rules.for_arg(&ours.launch, index).allowance.fixed;
                clreplay_compare::compare(expected, &actual, &layout, tolerance).passes()
            }
            // Local memory has no content, and its size follows the device's choice of groups.
            (Binding::Local(_), _) => true,
            (binding, other) => binding.view().is_some() || binding == other,
        };
        if !agree {
            differing.push(arg.name.clone().unwrap_or(format!("arg{index}")));
        }
    }
    differing
}
