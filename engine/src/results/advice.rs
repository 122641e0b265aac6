//! Tolerances as the flags that give them.

use super::dispatch::DispatchResult;
use super::verdict::Verdict;
use clreplay_compare::Tolerance;

pub(crate) fn tolerance_flags(tolerance: &Tolerance) -> String {
    let flags = [
        tolerance.ulp.map(|ulp| format!("--ulp {ulp}")),
        tolerance.rtol.map(|rtol| format!("--rtol {rtol:e}")),
        tolerance.atol.map(|atol| format!("--atol {atol:e}")),
        tolerance.int.map(|int| format!("--int-tol {int}")),
    ];
    flags.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

/// The flags under which every dispatch that differs would pass, if there are any.
pub(super) fn combined_tolerance(results: &[DispatchResult]) -> Option<String> {
    if results.iter().any(differs_in_no_argument) {
        return None;
    }
    let mut combined = Tolerance::default();
    for arg in results.iter().flat_map(|result| &result.args) {
        // Flags would replace the tolerance that lets this one pass.
        if arg.verdict == Verdict::WithinTolerance && arg.differing > 0 {
            return None;
        }
        if arg.verdict == Verdict::Different {
            let own = arg.smallest_tolerance?;
            combined.ulp = combined.ulp.max(own.ulp);
            combined.int = combined.int.max(own.int);
        }
    }
    if combined == Tolerance::default() { None } else { Some(tolerance_flags(&combined)) }
}

fn differs_in_no_argument(result: &DispatchResult) -> bool {
    result.verdict == Verdict::Different && result.args.iter().all(|arg| arg.verdict != Verdict::Different)
}
