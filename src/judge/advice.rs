//! The smallest tolerance that would pass, and what else may explain a difference.

use crate::console::shell_word;
use crate::report::{ArgResult, DispatchResult, Verdict};
use clreplay_compare::{Comparison, Layout, Scalar, Tolerance, Type};

pub(super) fn advise(result: &mut ArgResult, comparison: &Comparison, layout: &Layout, kernel: &str) {
    let (floats, integers) = (&comparison.floats, &comparison.integers);
    let retype = shell_word(format!("{kernel}:{}=float", result.name));
    if layout.element == Type::UNKNOWN {
        result.notes.push(format!(
            "its type is unknown, so it was compared exactly; name one to use a tolerance: --type {retype}"
        ));
    } else if !layout.image
        && matches!(layout.element, Type::Scalar(Scalar::U8 | Scalar::I8))
        && result.size.is_multiple_of(4)
    {
        result.notes.push(format!("if these bytes hold another type, say so: --type {retype}"));
        // Such a tolerance would pass nearly anything, and most likely papers over the wrong type.
        if integers.max_steps > i8::MAX as u64 {
            result.notes.push(format!(
                "as bytes, only --int-tol {} would pass, which checks next to nothing",
                integers.max_steps
            ));
            return;
        }
    }
    let hopeless = [
        (floats.inexcusable, "a NaN stands against a number"),
        (floats.infinite, "an infinity stands against another number"),
        (comparison.bytes.differing, "pointers, unions or bytes of unknown type differ"),
    ];
    if let Some((_, why)) = hopeless.iter().find(|(count, _)| *count > 0) {
        result.notes.push(format!("no tolerance would pass: {why}"));
        return;
    }
    let int = (integers.differing > 0).then_some(integers.max_steps);
    let smallest = Tolerance { ulp: (floats.differing > 0).then_some(floats.max_steps), int, ..Tolerance::default() };
    let mut choices = vec![smallest];
    if floats.differing > 0 {
        // The largest relative error may itself have been rounded down, in single precision.
        let rtol = round_up(floats.max_rel * (1.0 + 2e-7));
        choices.extend(rtol.map(|rtol| Tolerance { rtol: Some(rtol), int, ..Tolerance::default() }));
        choices.extend(round_up(floats.max_abs).map(|atol| Tolerance {
            atol: Some(atol),
            int,
            ..Tolerance::default()
        }));
    }
    result.passes_with = choices.iter().map(flags).collect();
    result.smallest_tolerance = Some(smallest);
}

/// The smallest number of two digits that is at least `value`.
fn round_up(value: f64) -> Option<f64> {
    let nearest = format!("{value:.1e}");
    let (digits, exponent) = nearest.split_once('e')?;
    let above = format!("{:.1}e{exponent}", digits.parse::<f64>().ok()? + 0.1);
    [nearest, above]
        .iter()
        .filter_map(|text| text.parse().ok())
        .find(|&bound: &f64| bound >= value && bound.is_finite())
}

fn flags(tolerance: &Tolerance) -> String {
    let flags = [
        tolerance.ulp.map(|ulp| format!("--ulp {ulp}")),
        tolerance.rtol.map(|rtol| format!("--rtol {rtol:e}")),
        tolerance.atol.map(|atol| format!("--atol {atol:e}")),
        tolerance.int.map(|int| format!("--int-tol {int}")),
    ];
    flags.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

/// The flags under which every dispatch that differs would pass, if there are any.
pub fn combined_tolerance(results: &[DispatchResult]) -> Option<String> {
    let mut all = Tolerance::default();
    for result in results.iter().filter(|result| result.verdict == Verdict::Different) {
        result.args.iter().find(|arg| arg.verdict == Verdict::Different)?;
    }
    for arg in results.iter().flat_map(|result| &result.args) {
        match arg.verdict {
            Verdict::Different => {
                let own = arg.smallest_tolerance?;
                (all.ulp, all.int) = (all.ulp.max(own.ulp), all.int.max(own.int));
            }
            // Flags would replace the tolerance that lets this one pass.
            Verdict::WithinTolerance if arg.differing > 0 => return None,
            _ => {}
        }
    }
    Some(flags(&all)).filter(|flags| !flags.is_empty())
}

#[cfg(test)]
mod tests {
    #[test]
    fn bounds_round_up_to_two_digits() {
        let rounded = [0.5, 1.234e-7, 9.96, 0.0, f64::INFINITY].map(super::round_up);
        assert_eq!(rounded, [Some(0.5), Some(1.3e-7), Some(10.0), Some(0.0), None]);
    }
}
