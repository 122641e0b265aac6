//! The change that makes a dispatch fail, with the faults that come or go with it.

use super::search::{Found, Hints, Suspicion, smallest_change};
use crate::basics::error::Result;
use crate::operations::explain::conclusion::in_words;
use crate::operations::explain::faults::{culprit, new_nan};
use crate::operations::explain::lab::{Lab, gaps_in};
use crate::operations::explain::trial::Outcome;
use crate::results::cause::{Cause, Wrong};

pub(in crate::operations::explain) fn blame_change(
    lab: &mut Lab,
    suspicion: Suspicion,
    hints: &mut Hints,
) -> Result<Cause> {
    let case = suspicion.case;
    let Found { mut cause, mended } = smallest_change(lab, suspicion, hints)?;
    if matches!(case.failure.outcome, Outcome::DoesNotBuild | Outcome::Fails) {
        return Ok(cause);
    }
    if case.failure.has_outputs() && lab.unmeasured.contains_key(&lab.here) {
        cause = cause.and("whether that is only rounding could not be measured");
    }

    let today = lab.check("check", &case.setup);
    let before = lab.check("check, without that change", &mended);
    let (shared, new): (Vec<_>, Vec<_>) =
        today.faults.iter().cloned().partition(|fault| fault.is_among(&before.faults));

    if let Some(fault) = culprit(case, &new, None).or(new_nan(&case.failure, &new)) {
        return Ok(cause.and(format!("it brings in a fault: {}", in_words(fault))).with_wrong(Some(Wrong::Replay)));
    }
    if let Some(fault) = culprit(case, &shared, None) {
        // Where runs disagree, one that passes may have been luck.
        if !case.is_steady() {
            return Ok(Cause::of_fault(fault).and("the captured program has that too, and has passed by chance"));
        }
        return Ok(cause.and(format!("with and without it, check finds {}", in_words(fault))));
    }

    let removed = before.faults.iter().find(|fault| fault.is_undefined() && !fault.is_among(&today.faults));
    if let Some(fault) = removed.filter(|_| gaps_in(&today).is_empty() && case.failure.has_outputs()) {
        let words = format!(
            "it mends a fault of the captured dispatch, so the baseline may be the wrong one: {}",
            fault.kind.words()
        );
        return Ok(cause.and(words));
    }
    Ok(cause)
}
