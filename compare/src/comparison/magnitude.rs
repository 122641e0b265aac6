//! How large the numbers of a buffer are.

use crate::comparison::element::FlatElement;
use crate::comparison::spread::deviation;
use crate::layout::Layout;

/// Integers from here on may be the bits of a float, or a number with a fixed point.
const LEAST_FLOAT_BITS: f64 = (1 << 24) as f64;

/// The largest magnitude among the finite floats.
pub fn peak(bytes: &[u8], layout: &Layout) -> f64 {
    let mut peak = 0.0;
    for (at, scalar) in FlatElement::new(&layout.element).numbers_in(bytes.len()) {
        let size = scalar.to_f64(scalar.bits(&bytes[at..])).abs();
        if scalar.is_float() && size.is_finite() && size > peak {
            peak = size;
        }
    }
    peak
}

/// The largest difference between two buffers, as a share of the largest magnitude among the numbers that differ.
/// It is infinite if small integers differ, or something that is not finite.
pub fn relative_change(first: &[u8], second: &[u8], layout: &Layout) -> f64 {
    let mut largest_change = 0f64;
    let mut largest_size = f64::MIN_POSITIVE;
    for (at, scalar) in FlatElement::new(&layout.element).numbers_in(first.len()) {
        let [old, new] = [first, second].map(|bytes| scalar.bits(&bytes[at..]));
        if old == new || (scalar.to_f64(old).is_nan() && scalar.to_f64(new).is_nan()) {
            continue;
        }
        let change = deviation(scalar, old, new).abs();
        let size = deviation(scalar, 0, old).abs();
        if !change.is_finite() || (!scalar.is_float() && size < LEAST_FLOAT_BITS) {
            return f64::INFINITY;
        }
        largest_change = largest_change.max(change);
        largest_size = largest_size.max(size);
    }
    largest_change / largest_size
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::types::Type;

    fn change(name: &str, first: [[u8; 4]; 2], second: [[u8; 4]; 2]) -> f64 {
        relative_change(first.as_flattened(), second.as_flattened(), &Layout::flat(Type::builtin(name).unwrap()))
    }

    #[test]
    fn a_large_number_that_stays_hides_no_change() {
        assert_eq!(change("float", [1e30, 2.0].map(f32::to_le_bytes), [1e30, 3.0].map(f32::to_le_bytes)), 0.5);
    }

    #[test]
    fn no_change_of_an_index_is_small() {
        assert_eq!(change("int", [0, 99_999].map(i32::to_le_bytes), [0, 99_998].map(i32::to_le_bytes)), f64::INFINITY);
    }
}
