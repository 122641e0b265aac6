//! The numbers that device memory is made of. Devices are taken to be little-endian.

use half::f16;

/// The type of one number.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F16,
    F32,
    F64,
}

use Scalar::*;

impl Scalar {
    pub const ALL: [Self; 11] = [I8, U8, I16, U16, I32, U32, I64, U64, F16, F32, F64];

    /// The type's name in OpenCL C.
    pub fn name(self) -> &'static str {
        match self {
            I8 => "char",
            U8 => "uchar",
            I16 => "short",
            U16 => "ushort",
            I32 => "int",
            U32 => "uint",
            I64 => "long",
            U64 => "ulong",
            F16 => "half",
            F32 => "float",
            F64 => "double",
        }
    }

    #[inline(always)]
    pub fn size(self) -> usize {
        match self {
            I8 | U8 => 1,
            I16 | U16 | F16 => 2,
            I32 | U32 | F32 => 4,
            I64 | U64 | F64 => 8,
        }
    }

    #[inline(always)]
    pub fn is_float(self) -> bool {
        matches!(self, F16 | F32 | F64)
    }

    #[inline(always)]
    pub fn is_unsigned(self) -> bool {
        matches!(self, U8 | U16 | U32 | U64)
    }

    /// The type with these properties, if there is one.
    pub fn with(size: usize, float: bool, unsigned: bool) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|scalar| scalar.size() == size && scalar.is_float() == float && scalar.is_unsigned() == unsigned)
    }

    /// The bits of the number that `bytes` starts with.
    #[inline(always)]
    pub fn bits(self, bytes: &[u8]) -> u64 {
        let mut word = [0; 8];
        word[..self.size()].copy_from_slice(&bytes[..self.size()]);
        u64::from_le_bytes(word)
    }

    /// A number's position among all numbers of its type: neighbours are one apart, and both zeros have the same.
    #[inline(always)]
    pub(crate) fn rank(self, bits: u64) -> i64 {
        let sign = 1 << (8 * self.size() - 1);
        let magnitude = (bits & !sign) as i64;
        match self {
            U8 | U16 | U32 => bits as i64,
            U64 => (bits ^ sign) as i64,
            I8 | I16 | I32 | I64 | F16 | F32 | F64 if bits & sign == 0 => magnitude,
            F16 | F32 | F64 => -magnitude,
            I8 | I16 | I32 | I64 => magnitude.wrapping_sub(sign as i64),
        }
    }

    #[inline(always)]
    pub fn to_f64(self, bits: u64) -> f64 {
        match self {
            F16 => f16::from_bits(bits as u16).to_f64_const(),
            F32 => f32::from_bits(bits as u32).into(),
            F64 => f64::from_bits(bits),
            U64 => bits as f64,
            _ => self.rank(bits) as f64,
        }
    }

    /// The shortest text that reads back as the same number.
    pub fn show(self, bits: u64) -> String {
        match self {
            F16 | F32 => format!("{:?}", self.to_f64(bits) as f32),
            F64 => format!("{:?}", self.to_f64(bits)),
            U64 => bits.to_string(),
            _ => self.rank(bits).to_string(),
        }
    }

    /// The bytes of a number. None if the text is no number, or this type cannot hold it.
    pub fn parse(self, text: &str) -> Option<Vec<u8>> {
        let bits = if self.is_float() { self.parse_float(text)? } else { self.parse_integer(text)? };
        Some(bits.to_le_bytes()[..self.size()].to_vec())
    }

    fn parse_float(self, text: &str) -> Option<u64> {
        // The `f` of `1.5f` is a suffix, and that of `inf` is not.
        let text = if text.ends_with("inf") { text } else { text.strip_suffix('f').unwrap_or(text) };
        let value: f64 = text.parse().ok()?;
        let bits = match self {
            F16 => f16::from_f64(value).to_bits().into(),
            F32 => text.parse::<f32>().ok()?.to_bits().into(),
            _ => value.to_bits(),
        };

        let overflows = self.to_f64(bits).is_finite() != value.is_finite();
        if overflows { None } else { Some(bits) }
    }

    fn parse_integer(self, text: &str) -> Option<u64> {
        let value = match text.strip_prefix("0x") {
            Some(digits) => i128::from_str_radix(digits, 16).ok()?,
            None => text.parse().ok()?,
        };

        let values = 1i128 << (8 * self.size());
        let range = if self.is_unsigned() { 0..values } else { -values / 2..values / 2 };
        if range.contains(&value) { Some(value as u64) } else { None }
    }
}
