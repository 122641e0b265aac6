//! Looks through the body of a function for what bears on a replay. It does not parse the statements.

use crate::token::Token;
use crate::unit::Unit;

/// The function that launches a kernel from the device.
pub(crate) const ENQUEUE: &str = "enqueue_kernel";

/// The functions that have a `native_` and a `half_` form.
const HAVE_IMPRECISE_FORMS: [&str; 14] =
    ["cos", "divide", "exp", "exp2", "exp10", "log", "log2", "log10", "powr", "recip", "rsqrt", "sin", "sqrt", "tan"];

/// Notes the launches of kernels and the imprecise functions in a body.
pub(crate) fn scan_body(body: &[Token], unit: &mut Unit) {
    for (name, next) in body.iter().zip(body.iter().skip(1)) {
        if !next.is("(") {
            continue;
        }
        if name.is(ENQUEUE) {
            unit.enqueues_kernels = true;
        } else if is_imprecise(&name.text) {
            unit.imprecise.insert(name.text.to_string());
        }
    }
}

fn is_imprecise(function: &str) -> bool {
    match function.strip_prefix("native_").or(function.strip_prefix("half_")) {
        Some(precise) => HAVE_IMPRECISE_FORMS.contains(&precise),
        None => matches!(function, "fast_length" | "fast_distance" | "fast_normalize"),
    }
}
