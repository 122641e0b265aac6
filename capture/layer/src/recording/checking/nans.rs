//! Tells the NaNs in a kernel's memory from numbers that only look like them.

use clreplay_compare::{Floats, NonFinite, Scalar, Type};
use clreplay_format::{Arg, ChannelType};
use clreplay_reflect::{Reflection, element_name};

/// The words of the NaNs that arithmetic makes: of a `float` and of the upper half of a `double`, with either sign.
const MADE_BY_ARITHMETIC: [u64; 4] = [0x7fc0_0000, 0xffc0_0000, 0x7ff8_0000, 0xfff8_0000];
/// What NVIDIA's devices make instead. It is also the largest `int`.
const ALL_ONES: u64 = 0x7fff_ffff;

/// Finds the NaNs in one argument.
pub struct NanFinder {
    floats: Floats,
    reading: Reading,
}

#[derive(PartialEq)]
enum Reading {
    Typed,
    /// Kernels cast bytes to whatever they need.
    Bytes,
    Integers,
}

impl NanFinder {
    /// None for an image of integers. Memory that is no argument has no type.
    pub fn new(arg: Option<&Arg>, kernel: &str, reflection: &Reflection) -> Option<Self> {
        let element = match arg.and_then(|arg| arg.binding.image()).map(|image| image.channel_type) {
            Some(ChannelType::Float) => Type::Scalar(Scalar::F32),
            Some(ChannelType::Half) => Type::Scalar(Scalar::F16),
            Some(_) => return None,
            None => {
                let name = arg.and_then(|arg| arg.type_name.as_deref());
                name.and_then(|name| reflection.resolve(kernel, &element_name(name))).unwrap_or(Type::UNKNOWN)
            }
        };
        Self::for_type(&element)
    }

    fn for_type(element: &Type) -> Option<Self> {
        if let Some(floats) = Floats::of(element) {
            return Some(Self { floats, reading: Reading::Typed });
        }
        let is_bytes = element.runs().iter().any(|run| run.scalar.size() == 1);
        let reading = if is_bytes { Reading::Bytes } else { Reading::Integers };
        Some(Self { floats: Floats::of(&Type::Scalar(Scalar::F32))?, reading })
    }

    pub fn is_typed(&self) -> bool {
        self.reading == Reading::Typed
    }

    /// Visits the NaNs in `bytes`, which lie `start` bytes into the argument.
    pub fn find(&self, bytes: &[u8], start: usize, mut visit: impl FnMut(NonFinite)) {
        self.floats.find(bytes, start, &mut |number| {
            let is_nan = match self.reading {
                Reading::Typed => number.is_nan(),
                Reading::Bytes if number.bits == ALL_ONES => true,
                Reading::Bytes | Reading::Integers => MADE_BY_ARITHMETIC.contains(&number.bits),
            };
            if is_nan {
                visit(number);
            }
        });
    }

    pub fn finds_any(&self, bytes: &[u8], start: usize) -> bool {
        let mut found = false;
        self.find(bytes, start, |_| found = true);
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_nan(element: &str, word: u32) -> bool {
        NanFinder::for_type(&Type::builtin(element).unwrap()).unwrap().finds_any(&word.to_le_bytes(), 0)
    }

    #[test]
    fn common_integers_are_no_nans() {
        assert!(is_nan("float", u32::MAX));
        assert!(!is_nan("int", u32::MAX) && !is_nan("uchar", u32::MAX) && !is_nan("int", i32::MAX as u32));
    }

    #[test]
    fn what_arithmetic_makes_is_a_nan_in_any_type() {
        assert!(is_nan("uchar", 0xffc0_0000) && is_nan("uint", 0x7fc0_0000));
    }
}
