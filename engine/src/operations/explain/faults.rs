//! Which findings of `check` can explain a failure.

use super::case::Case;
use super::trial::{Outcome, Trial};
use crate::results::fault::{Fault, FaultKind};
use clreplay_reflect::unread_params;

/// The likeliest fault of those that can bring about this failure. `moved` is a run with other bytes around the buffers.
pub(super) fn culprit<'a>(case: &Case, faults: &'a [Fault], moved: Option<&Trial>) -> Option<&'a Fault> {
    use FaultKind::{BarrierDivergence, OutOfBounds, Race, Uninitialized};
    let by_likelihood: &[_] = match case.failure.outcome {
        Outcome::Crashes => &[OutOfBounds, BarrierDivergence, Uninitialized],
        Outcome::Hangs => &[BarrierDivergence, Uninitialized, Race, OutOfBounds],
        _ if case.varies => &[Race, BarrierDivergence, OutOfBounds, Uninitialized],
        _ => &[OutOfBounds, BarrierDivergence, Race, Uninitialized],
    };
    let suspects = faults.iter().filter(|fault| !moved.is_some_and(|moved| has_no_effect(case, fault, moved)));
    let suspects = suspects.filter(|fault| !stays_in_its_argument(case, fault));
    let ranked = suspects.filter_map(|fault| Some((by_likelihood.iter().position(|&kind| kind == fault.kind)?, fault)));
    ranked.min_by_key(|&(rank, _)| rank).map(|(_, fault)| fault)
}

/// Whether it is a race for memory that is as expected, and that the kernel never reads.
fn stays_in_its_argument(case: &Case, fault: &Fault) -> bool {
    let mut args = case.failure.findings.args.iter();
    let Some(arg) = args.find(|arg| fault.argument.as_ref() == Some(&arg.name)) else { return false };
    let is_unread = |index| unread_params(&case.setup.dispatch).contains(&index);
    let others_fail = arg.verdict.passes() && case.failure.failing().next().is_some();
    fault.kind == FaultKind::Race && others_fail && arg.index.is_some_and(is_unread)
}

/// Whether it strays from a buffer, and the outputs are the same whatever lies there.
fn has_no_effect(case: &Case, fault: &Fault, moved: &Trial) -> bool {
    let is_of_a_buffer = case.failure.findings.args.iter().any(|arg| fault.argument.as_ref() == Some(&arg.name));
    let fails_alike = moved.outcome == Outcome::Differs && case.failure.has_failures_of(moved);
    fault.kind == FaultKind::OutOfBounds && is_of_a_buffer && case.is_steady() && fails_alike
}

/// The operation that makes a NaN, if the replay has one where the capture has none.
pub(super) fn new_nan<'a>(failure: &Trial, faults: &'a [Fault]) -> Option<&'a Fault> {
    let is_nan = |text: &str| text.parse().is_ok_and(f64::is_nan);
    let mut places = failure.failing().flat_map(|arg| &arg.places);
    if !places.any(|place| is_nan(&place.actual) && !is_nan(&place.expected)) {
        return None;
    }
    faults.iter().find(|fault| fault.kind == FaultKind::Nan)
}
