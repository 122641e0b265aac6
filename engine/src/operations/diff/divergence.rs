//! Compares one dispatch of two runs: its outputs, and whether its inputs explain them.

use super::arguments::ArgumentDifferences;
use super::couple::Couple;
use super::inputs::Inputs;
use super::notes::notes_on;
use super::order::only_order_differs;
use super::programs::{option_difference, program_difference};
use super::rounding::{Explained, take_over};
use super::unshared::Unshared;
use crate::basics::error::Result;
use crate::basics::warning::Warning;
use crate::compare::comparer::Comparer;
use crate::compare::comparison::{Comparison, Reporting};
use crate::results::differences::{ArgumentDifference, Aspect, Differences};
use crate::results::dispatch::{Divergence, Findings};
use crate::results::verdict::Verdict;
use crate::rules::criteria::{PRINTED, Rules};
use crate::run::mentions::may_print;
use crate::run::outputs::require_outputs;
use crate::types::resolver::TypeResolver;
use clreplay_format::{Capture, Dispatch, Reader};

const STARTS_HERE: &str = "its inputs agree and its outputs do not: a difference starts here";
const ONLY_ORDER: &str = "it uses atomics, and its outputs are the same values in another order; \
                          if that order is free, say --unordered";
const FROM_OUTSIDE: &str =
    "no earlier dispatch differs, so that comes from the host, or from a dispatch that was not compared";
const UNTRACED: &str = "rounding excuses an input only if that whole buffer has passed as an earlier output";
const OTHER_ALIASING: &str = "its rounding noise is not measured, as its arguments overlap otherwise in the two runs";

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
    /// Whether the outputs of any dispatch so far were not identical.
    has_seen_a_difference: bool,
}

impl CaptureComparer {
    /// `measure` has a device hold the outputs against the rounding noise, given the ids of the rounded inputs.
    pub(super) fn compare(
        &mut self,
        captures: &[Capture; 2],
        rules: &Rules,
        measure: impl FnOnce(Vec<String>) -> Result<Findings>,
    ) -> Result<Findings> {
        let couple = Couple::new(captures, &self.reader, &self.comparer, rules)?;
        let [ours, theirs] = couple.dispatches;
        let arguments = ArgumentDifferences::of(&couple);
        let mut differences = differences_between(ours, theirs, arguments.all);
        let unshared = Unshared::find_all(&couple, self.reporting.hash)?;

        let Comparison { args, warnings, awaits_noise, .. } =
            couple.compare(couple.after.each_ref(), self.reporting)?;
        let mut findings = Findings { args, warnings, ..Findings::default() };
        if unshared.is_empty() && has_compared_nothing(&findings, ours, theirs) {
            findings.warnings.push(Warning::AllIgnored);
        }
        findings.warnings.extend(unrecorded_outputs(&self.comparer.types, ours, theirs, rules));

        let is_first = !self.has_seen_a_difference;
        self.has_seen_a_difference |= findings.verdict() > Verdict::Identical || !unshared.is_empty();
        if findings.verdict().passes() && unshared.is_empty() {
            return Ok(with_differences(findings, differences));
        }

        let inputs = Inputs::of(&couple, self.reporting, if awaits_noise { Some(&self.explained) } else { None })?;
        differences.inputs = [inputs.differing, arguments.other_data].concat();
        if differences.inputs.is_empty() && awaits_noise {
            // The outputs are measured in the first run's memory, where one argument would overwrite another.
            if differences.arguments.iter().any(|argument| argument.aspect == Aspect::Aliasing) {
                findings.notes.push(OTHER_ALIASING.into());
            } else {
                take_over(&mut findings, measure(inputs.rounded)?);
                for (output, region) in findings.args.iter().zip(&couple.pairing.expected) {
                    self.explained.add(output, &rules.for_region(&ours.launch, region));
                }
            }
        }

        if unshared.is_empty() && differences.inputs.is_empty() && !findings.verdict().passes() {
            differences.only_order = only_order_differs(&couple, &findings.args)?;
        }
        for memory in unshared {
            memory.fail_in(&mut findings.args);
        }
        if !findings.verdict().passes() {
            name_the_cause(&mut findings, &differences, is_first, awaits_noise);
        }
        Ok(with_differences(findings, differences))
    }
}

fn differences_between(ours: &Dispatch, theirs: &Dispatch, arguments: Vec<ArgumentDifference>) -> Differences {
    let programs = [&ours.program, &theirs.program];
    let work = [ours.launch.work.clone(), theirs.launch.work.clone()];
    Differences {
        program: program_difference(programs),
        options: option_difference(programs),
        work: if work[0] == work[1] { None } else { Some(work.into()) },
        arguments,
        ..Differences::default()
    }
}

/// Whether there is memory, and all of it is ignored or in one run only.
fn has_compared_nothing(findings: &Findings, ours: &Dispatch, theirs: &Dispatch) -> bool {
    let has_memory = !ours.launch.allocations.is_empty() || !theirs.launch.allocations.is_empty();
    has_memory && findings.args.iter().all(|arg| arg.verdict == Verdict::Ignored)
}

fn name_the_cause(findings: &mut Findings, differences: &Differences, is_first: bool, awaits_noise: bool) {
    if differences.inputs.is_empty() {
        findings.divergence = Some(Divergence::Origin);
        findings.notes.push(if differences.only_order { ONLY_ORDER } else { STARTS_HERE }.into());
        return;
    }

    findings.divergence = Some(Divergence::Inherited);
    let inputs = differences.inputs.join(", ");
    findings.notes.push(format!("it inherits the difference, as its inputs already differ: {inputs}"));
    if is_first {
        findings.notes.push(FROM_OUTSIDE.into());
    } else if awaits_noise {
        findings.notes.push(UNTRACED.into());
    }
}

fn with_differences(mut findings: Findings, differences: Differences) -> Findings {
    findings.notes.extend(notes_on(&differences, findings.verdict().passes()));
    if differences != Differences::default() {
        findings.differences = Some(differences);
    }
    findings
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
