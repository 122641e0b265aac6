//! The numbers of a tolerance, as users write them.

use crate::basics::error::Error;
use clreplay_compare::Tolerance;

/// Reads a bound such as `1e-6`.
pub fn parse_non_negative(text: &str) -> Result<f64, String> {
    match text.parse::<f64>() {
        Ok(number) if number.is_finite() && number >= 0.0 => Ok(number),
        _ => Err(format!("`{text}` is not a finite number of at least 0")),
    }
}

/// Reads a share such as `0.001` or `0.1%`.
pub fn parse_share(text: &str) -> Result<f64, String> {
    let share = match text.strip_suffix('%') {
        Some(percent) => parse_non_negative(percent.trim())? / 100.0,
        None => parse_non_negative(text)?,
    };
    if share >= 1.0 {
        return Err(format!("`{text}` would excuse every number; write a share such as 0.001 or 0.1%"));
    }
    Ok(share)
}

/// Holds a tolerance from a program to the limits of one that a user writes.
pub(super) fn check_tolerance(tolerance: &Tolerance, peak: Option<f64>) -> Result<(), Error> {
    let refusal = |cause| Error::Usage(format!("the tolerance is not valid: {cause}"));
    for bound in [tolerance.rtol, tolerance.atol].into_iter().flatten() {
        parse_non_negative(&bound.to_string()).map_err(refusal)?;
    }
    for share in [tolerance.outliers, peak].into_iter().flatten() {
        parse_share(&share.to_string()).map_err(refusal)?;
    }
    Ok(())
}
