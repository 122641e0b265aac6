//! Whether what a kernel prints, or leaves in variables, depends on memory that nobody wrote.

use super::fills::{find_culprits, names_in, run_on_fill};
use super::subject::Subject;
use super::variables;
use crate::basics::error::Result;
use crate::basics::warning::Warning;
use crate::compare::text::compare_text;
use crate::rules::criteria::PRINTED;
use crate::run::mentions::may_print;
use crate::run::outputs::Outputs;
use crate::run::prepared::Prepared;
use crate::run::unwritten::Unwritten;
use clreplay_format::Data;
use std::sync::Arc;

/// The outputs of one run that no capture records. Each is None if it cannot be had, or is not compared.
struct Unrecorded {
    text: Option<Vec<u8>>,
    variables: Option<Vec<u8>>,
}

impl Unrecorded {
    fn differs_from(&self, other: &Self) -> bool {
        let text_differs = match (&self.text, &other.text) {
            (Some(ours), Some(theirs)) => !compare_text(ours, theirs).may_be_only_order(),
            _ => false,
        };
        text_differs || self.variables != other.variables
    }
}

pub(super) fn depends_on_fill(subject: Subject, prepared: &mut Prepared, inputs: &Outputs) -> Result<Option<Warning>> {
    let unwritten = Unwritten::of(&inputs.dispatch);
    if unwritten.is_empty() {
        return Ok(None);
    }
    let prints = !subject.rules.for_name(PRINTED).is_ignored() && may_print(prepared.dispatch());
    let mut observe = |filled: &Unwritten| -> Result<Unrecorded> {
        let has_text = prints && run_on_fill(subject, prepared, filled)?.is_ok();
        let text = if has_text { Some(prepared.printed().text.clone()) } else { None };
        Ok(Unrecorded { text, variables: variables_on_fill(subject, prepared, inputs, filled)? })
    };

    let plain = observe(&Unwritten::default())?;
    // What varies from run to run says nothing about the fill.
    if !observe(&unwritten)?.differs_from(&plain) || observe(&Unwritten::default())?.differs_from(&plain) {
        return Ok(None);
    }

    let culprits = find_culprits(&unwritten, |filled| Ok(observe(filled)?.differs_from(&plain)))?;
    if culprits.is_empty() {
        return Ok(None);
    }
    Ok(Some(Warning::ReadsUnwritten { args: names_in(&inputs.dispatch.launch, &culprits), failure: None }))
}

fn variables_on_fill(
    subject: Subject,
    prepared: &Prepared,
    inputs: &Outputs,
    filled: &Unwritten,
) -> Result<Option<Vec<u8>>> {
    if !prepared.dispatch().program_variables {
        return Ok(None);
    }
    let mut capture = prepared.replay().capture().clone();
    let filled_inputs = filled.filled(inputs)?;
    for allocation in filled.allocations() {
        let bytes = filled_inputs.memory[allocation].read_all()?.into_owned();
        capture.dispatch.launch.allocations[allocation].before = Data::Bytes(Arc::new(bytes));
    }
    variables::values(subject, &capture, true)
}
