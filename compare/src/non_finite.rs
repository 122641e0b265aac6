//! Finds the NaNs and infinities among the floating-point numbers of a buffer.

use crate::run::Run;
use crate::scalar::Scalar;
use crate::types::Type;

/// Where the floating-point numbers lie in a buffer of one element type.
#[derive(Debug, Clone)]
pub struct Floats {
    element_size: usize,
    runs: Vec<Run>,
}

/// A NaN or an infinity.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct NonFinite {
    /// In bytes from the start of the buffer.
    pub offset: usize,
    pub scalar: Scalar,
    pub bits: u64,
}

impl NonFinite {
    pub fn is_nan(&self) -> bool {
        self.scalar.to_f64(self.bits).is_nan()
    }
}

impl Floats {
    /// None if the type holds no floating-point number. Padding holds none.
    pub fn of(element: &Type) -> Option<Self> {
        let mut runs = element.runs();
        runs.retain(|run| run.scalar.is_float());
        if runs.is_empty() { None } else { Some(Self { element_size: element.size(), runs }) }
    }

    /// Visits what is not finite in `bytes`, which lie `start` bytes into the buffer. It leaves out a number that they
    /// hold only a part of.
    pub fn find(&self, bytes: &[u8], start: usize, visit: &mut dyn FnMut(NonFinite)) {
        let end = start + bytes.len();
        if let [run] = self.runs[..]
            && run.fills(self.element_size)
        {
            find_in_run(Run { count: end / run.scalar.size(), ..run }, bytes, start, visit);
            return;
        }

        let first_element = start - start % self.element_size;
        for element in (first_element..end).step_by(self.element_size) {
            for &run in &self.runs {
                find_in_run(Run { offset: element + run.offset, ..run }, bytes, start, visit);
            }
        }
    }
}

fn find_in_run(run: Run, bytes: &[u8], start: usize, visit: &mut dyn FnMut(NonFinite)) {
    let scalar = run.scalar;
    let size = scalar.size();
    // The exponent lies in the last two bytes.
    let exponent: u16 = match scalar {
        Scalar::F16 => 0x7c00,
        Scalar::F32 => 0x7f80,
        _ => 0x7ff0,
    };

    let end = run.end().min(start + bytes.len());
    let mut offset = run.offset + start.saturating_sub(run.offset).next_multiple_of(size);
    while offset + size <= end {
        let at = offset - start;
        if u16::from_le_bytes([bytes[at + size - 2], bytes[at + size - 1]]) & exponent == exponent {
            visit(NonFinite { offset, scalar, bits: scalar.bits(&bytes[at..]) });
        }
        offset += size;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(element: &str, bytes: &[u8], start: usize) -> Vec<(usize, bool)> {
        let floats = Floats::of(&Type::builtin(element).unwrap()).unwrap();
        let mut found = Vec::new();
        floats.find(&bytes[start..], start, &mut |number| found.push((number.offset, number.is_nan())));
        found
    }

    #[test]
    fn each_size_has_its_own_exponent() {
        let doubles = [f64::MAX, f64::NEG_INFINITY, f64::NAN].map(f64::to_le_bytes).concat();
        assert_eq!(found("double", &doubles, 0), [(8, false), (16, true)]);
        assert_eq!(found("half", &[0xff, 0x7b, 0, 0x7c, 1, 0xfc], 0), [(2, false), (4, true)]);
    }

    #[test]
    fn padding_is_no_number_wherever_the_bytes_start() {
        let nans = [f32::NAN; 8].map(f32::to_le_bytes).concat();
        assert_eq!(found("float3", &nans, 6), [(8, true), (16, true), (20, true), (24, true)]);
    }

    #[test]
    fn integers_hold_none() {
        assert!(Floats::of(&Type::builtin("uint4").unwrap()).is_none());
    }
}
