//! The smallest tolerance that would pass, and what else may explain a difference.

use crate::basics::wording::shell_word;
use crate::results::arg::ArgResult;
use clreplay_compare::{Comparison as ElementComparison, Layout, Scalar, Tolerance, Type};

pub(super) fn suggest_remedies(result: &mut ArgResult, elements: &ElementComparison, layout: &Layout, kernel: &str) {
    // Under `auto`, the kernel's stores have been asked.
    let is_measured = result.noise.is_some();
    let retype = shell_word(format!("{kernel}:{}=float", result.name));
    if layout.element == Type::UNKNOWN {
        let note =
            format!("its type is unknown, so it was compared exactly; name one to use a tolerance: --type {retype}");
        result.notes.push(note);
    } else if may_hide_another_type(layout, result.size) {
        if !is_measured {
            result.notes.push(format!("if these bytes hold another type, say so: --type {retype}"));
        }
        // Such a tolerance would pass nearly anything, and most likely papers over the wrong type.
        if elements.integers.max_steps > i8::MAX as u64 {
            return;
        }
    }

    if let Some(why) = why_no_tolerance_passes(elements) {
        result.notes.push(format!("no tolerance would pass: {why}"));
        return;
    }
    let choices = passing_tolerances(elements);
    result.passes_with = choices.iter().map(tolerance_flags).collect();
    result.smallest_tolerance = Some(choices[0]);
}

/// Libraries such as OpenCV pass every buffer as bytes.
fn may_hide_another_type(layout: &Layout, size: u64) -> bool {
    !layout.image && matches!(layout.element, Type::Scalar(Scalar::U8 | Scalar::I8)) && size.is_multiple_of(4)
}

fn why_no_tolerance_passes(elements: &ElementComparison) -> Option<&'static str> {
    if elements.floats.inexcusable > 0 {
        return Some("a NaN stands against a number");
    }
    if elements.floats.infinite > 0 {
        return Some("an infinity stands against another number");
    }
    if elements.bytes.differing > 0 {
        return Some("pointers, unions or bytes of unknown type differ");
    }
    None
}

/// The smallest tolerance of each kind that passes, beginning with the one in ULP.
fn passing_tolerances(elements: &ElementComparison) -> Vec<Tolerance> {
    let mut for_integers = Tolerance::default();
    if elements.integers.differing > 0 {
        for_integers.int = Some(elements.integers.max_steps);
    }
    let floats = &elements.floats;
    if floats.differing == 0 {
        return vec![for_integers];
    }

    let mut choices = vec![Tolerance { ulp: Some(floats.max_steps), ..for_integers }];
    // The largest relative error may itself have been rounded down, in single precision.
    if let Some(rtol) = round_up(floats.max_rel * (1.0 + 2e-7)) {
        choices.push(Tolerance { rtol: Some(rtol), ..for_integers });
    }
    if let Some(atol) = round_up(floats.max_abs) {
        choices.push(Tolerance { atol: Some(atol), ..for_integers });
    }
    choices
}

fn tolerance_flags(tolerance: &Tolerance) -> String {
    let flags = [
        tolerance.ulp.map(|ulp| format!("--ulp {ulp}")),
        tolerance.rtol.map(|rtol| format!("--rtol {rtol:e}")),
        tolerance.atol.map(|atol| format!("--atol {atol:e}")),
        tolerance.int.map(|int| format!("--int-tol {int}")),
    ];
    flags.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

/// The smallest finite number of two digits that is at least `value`.
fn round_up(value: f64) -> Option<f64> {
    let nearest = format!("{value:.1e}");
    let (digits, exponent) = nearest.split_once('e')?;
    let above = format!("{:.1}e{exponent}", digits.parse::<f64>().ok()? + 0.1);

    let mut bounds = [nearest, above].into_iter().filter_map(|text| text.parse::<f64>().ok());
    bounds.find(|&bound| bound >= value && bound.is_finite())
}

#[cfg(test)]
mod tests {
    #[test]
    fn bounds_round_up_to_two_digits() {
        let rounded = [0.5, 1.234e-7, 9.96, 0.0, f64::INFINITY].map(super::round_up);
        assert_eq!(rounded, [Some(0.5), Some(1.3e-7), Some(10.0), Some(0.0), None]);
    }
}
