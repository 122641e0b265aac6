//! Holds what a kernel prints against what the captured program prints.

use super::reference::{Asked, Reference};
use super::subject::Subject;
use crate::basics::error::Result;
use crate::basics::warning::Warning;
use crate::compare::text::{TextMatch, compare_text, describe_text};
use crate::results::dispatch::Findings;
use crate::results::verdict::Verdict;
use crate::rules::criteria::PRINTED;
use crate::run::mentions::{may_print, may_print_addresses, mentions};
use crate::run::prepared::Prepared;
use crate::run::print_log::Printed;

/// Adds the result for `printed` to the findings. Returns whether a kernel that prints nothing would fail.
pub(super) fn check(
    subject: Subject,
    printed: &Printed,
    prepared: &Prepared,
    reference: &mut Reference,
    findings: &mut Findings,
) -> Result<bool> {
    let criteria = subject.rules.for_name(PRINTED);
    if criteria.is_ignored() {
        return Ok(false);
    }

    let mut doubt = if printed.text.is_empty() { None } else { subject.other_driver() };
    if reference.differs && (!printed.text.is_empty() || may_have_printed(reference, prepared)) {
        let is_loose = criteria.allowance.is_loose();
        let prints_addresses =
            reference.capture().is_ok_and(|captured| may_print_addresses(&captured.dispatch.program));
        if let Err(cause) = compare(subject, printed, reference, Leeway { is_loose, prints_addresses }, findings)? {
            doubt = Some(cause);
        }
    }
    findings.warnings.extend(doubt.map(|cause| Warning::PrintUnchecked { cause }));
    Ok(!printed.text.is_empty())
}

fn may_have_printed(reference: &Reference, tested: &Prepared) -> bool {
    match reference.capture() {
        // The mere word is enough here, since it only costs a run.
        Ok(captured) => mentions(&captured.dispatch.program, PRINTED),
        Err(_) => may_print(tested.dispatch()),
    }
}

/// The reasons why right text may differ.
struct Leeway {
    /// Whether a tolerance is in force.
    is_loose: bool,
    prints_addresses: bool,
}

fn compare(
    subject: Subject,
    actual: &Printed,
    reference: &mut Reference,
    leeway: Leeway,
    findings: &mut Findings,
) -> Result<Asked<()>> {
    let expected = match reference.print()? {
        Ok(expected) => expected,
        Err(cause) => return Ok(Err(cause)),
    };
    if expected.is_cut || actual.is_cut {
        return Ok(Err("there is too much of it".into()));
    }
    if expected.text.is_empty() && actual.text.is_empty() {
        return Ok(Ok(()));
    }

    let doubt = match compare_text(&expected.text, &actual.text) {
        TextMatch::SameLines => None,
        TextMatch::SameCharacters => Some("it has the same characters in other lines, as work-items may interleave"),
        TextMatch::OtherNumbers if leeway.is_loose => {
            Some("its numbers differ, and a tolerance does not apply to text")
        }
        _ if leeway.prints_addresses => Some("it differs, and may hold addresses"),
        _ if !repeats(&expected, reference)? => Some("the captured program prints something else in each run"),
        TextMatch::OtherNumbers | TextMatch::OtherText => None,
    };
    if let Some(doubt) = doubt {
        return Ok(Err(doubt.into()));
    }

    let mut result = describe_text(PRINTED, &expected.text, &actual.text, subject.reporting.hash);
    if result.verdict == Verdict::Different {
        result.notes.push(format!("if that is meant, accept it, or say --ignore {PRINTED}"));
    }
    findings.args.push(result);
    Ok(Ok(()))
}

fn repeats(first: &Printed, reference: &mut Reference) -> Result<bool> {
    let Ok(again) = reference.print()? else { return Ok(false) };
    Ok(compare_text(&first.text, &again.text).may_be_only_order())
}
