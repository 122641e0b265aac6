//! The numbers of a tolerance, as users write them.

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
