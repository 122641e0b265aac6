//! A slow and obvious comparison, which shares no code with the real one.

use clreplay_compare::{Scalar, Tolerance};

fn integer(scalar: Scalar, bytes: &[u8]) -> i128 {
    let negative = !scalar.is_unsigned() && bytes[bytes.len() - 1] >= 0x80;
    let mut wide = if negative { [0xff; 16] } else { [0; 16] };
    wide[..bytes.len()].copy_from_slice(bytes);
    i128::from_le_bytes(wide)
}

/// The value of a `half`, `float` or `double`.
pub fn float(bytes: &[u8]) -> f64 {
    match bytes.len() {
        2 => half::f16::from_le_bytes(bytes.try_into().unwrap()).into(),
        4 => f32::from_le_bytes(bytes.try_into().unwrap()).into(),
        _ => f64::from_le_bytes(bytes.try_into().unwrap()),
    }
}

fn steps_from_zero(bytes: &[u8]) -> i128 {
    let magnitude = integer(Scalar::U64, bytes) % (1 << (8 * bytes.len() - 1));
    if float(bytes).is_sign_negative() { -magnitude } else { magnitude }
}

fn passes(scalar: Scalar, expected: &[u8], actual: &[u8], tolerance: Tolerance) -> bool {
    if expected == actual {
        return true;
    }
    if !scalar.is_float() {
        let difference = (integer(scalar, expected) - integer(scalar, actual)).abs();
        return difference <= tolerance.int.unwrap_or(0).into();
    }
    if !tolerance.covers_floats() {
        return false;
    }

    let old = float(expected);
    let new = float(actual);
    if !old.is_finite() || !new.is_finite() {
        return old.is_nan() && new.is_nan();
    }

    let steps = (steps_from_zero(expected) - steps_from_zero(actual)).abs();
    let bound = tolerance.atol.unwrap_or(0.0) + tolerance.rtol.unwrap_or(0.0) * old.abs();
    steps <= tolerance.ulp.unwrap_or(0).into() || (new - old).abs() <= bound
}

/// How many numbers of an array of vectors fail. Each byte of a number that the end cuts counts as one.
pub fn count_failing(scalar: Scalar, lanes: usize, expected: &[u8], actual: &[u8], tolerance: Tolerance) -> u64 {
    let mut failing = 0;
    for (index, (expected, actual)) in expected.chunks(scalar.size()).zip(actual.chunks(scalar.size())).enumerate() {
        let is_padding = lanes == 3 && index % 4 == 3;
        if is_padding {
            continue;
        }

        if expected.len() < scalar.size() {
            failing += expected.iter().zip(actual).filter(|(old, new)| old != new).count() as u64;
        } else if !passes(scalar, expected, actual, tolerance) {
            failing += 1;
        }
    }
    failing
}
