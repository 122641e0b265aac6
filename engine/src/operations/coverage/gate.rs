//! Holds the figures against their minimums.

use crate::basics::warning::Warning;
use crate::basics::wording::count;
use crate::results::coverage::Figures;
use crate::results::report::Report;
use crate::results::verdict::Verdict;

/// The least percentages of the totals.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Minimums {
    pub lines: Option<f64>,
    pub branches: Option<f64>,
    /// With this, mutants are tried even if they are not asked for.
    pub mutants: Option<f64>,
}

pub(super) fn shortfalls(minimums: Minimums, total: Figures, validation: &Report) -> Vec<String> {
    let mut shortfalls = Vec::new();
    let gates = [
        (minimums.lines, Some(total.lines), "lines"),
        (minimums.branches, Some(total.branches), "branches"),
        (minimums.mutants, total.mutants, "mutants caught"),
    ];
    for (minimum, share, what) in gates {
        if let (Some(minimum), Some(share)) = (minimum, share)
            && !share.reaches(minimum)
        {
            shortfalls.push(format!("{} is below the minimum of {minimum}%", share.in_words(what)));
        }
    }

    let is_unmeasured = |warning: &Warning| matches!(warning, Warning::NotMeasured { .. });
    let of_dispatches = validation.dispatches.iter().flat_map(|result| &result.warnings);
    if minimums != Minimums::default() && validation.warnings.iter().chain(of_dispatches).any(is_unmeasured) {
        shortfalls
            .push("a minimum cannot hold for what was not measured; --allow not_measured leaves that aside".into());
    }
    let has_tried_none = total.mutants.is_some_and(|mutants| mutants.total == 0);
    if minimums.mutants.is_some() && has_tried_none && !validation.dispatches.is_empty() {
        shortfalls.push("no mutant was tried".into());
    }

    let verdicts = validation.dispatches.iter().map(|result| result.verdict);
    let failing = verdicts.filter(|&verdict| !verdict.passes() && verdict != Verdict::Error).count();
    if total.mutants.is_some() && failing > 0 {
        shortfalls.push(format!("{} would fail with no mutant at all", count(failing, "dispatch")));
    }
    shortfalls
}
