//! OpenCL C types, with their sizes and offsets.

use crate::scalar::Scalar;
use std::fmt;
use std::sync::Arc;

/// The type of a value in device memory.
#[derive(Debug, Clone, PartialEq)]
pub enum Type {
    Scalar(Scalar),
    /// A number of lanes. A 3-vector takes the room of a 4-vector.
    Vector(Scalar, usize),
    /// Eight bytes, always compared exactly.
    Pointer,
    Array(Box<Type>, usize),
    Struct(Arc<Struct>),
    /// Bytes of unknown meaning, such as a union's. Always compared exactly.
    Bytes(usize),
}

/// A struct as a device lays it out.
#[derive(Debug, Clone, PartialEq)]
pub struct Struct {
    pub name: String,
    pub size: usize,
    pub align: usize,
    /// The members, in order of offset. Whatever lies between them is padding.
    pub fields: Vec<Field>,
    /// Whether the gaps may hold data, as where the source declares more fields on some devices.
    pub uncertain: bool,
}

/// A member of a struct.
#[derive(Debug, Clone, PartialEq)]
pub struct Field {
    pub name: String,
    pub offset: usize,
    pub ty: Type,
}

impl Type {
    /// The element of a buffer whose type is not known.
    pub const UNKNOWN: Self = Self::Bytes(1);

    /// A built-in scalar or vector type, such as `uint`, `unsigned int` or `float3`.
    pub fn builtin(name: &str) -> Option<Self> {
        let name = one_word_name(name)?;
        let base = name.trim_end_matches(|character: char| character.is_ascii_digit());
        let scalar = Scalar::ALL.into_iter().find(|scalar| scalar.name() == base)?;
        match &name[base.len()..] {
            "" => Some(Self::Scalar(scalar)),
            lanes @ ("2" | "3" | "4" | "8" | "16") => Some(Self::Vector(scalar, lanes.parse().ok()?)),
            _ => None,
        }
    }

    pub fn size(&self) -> usize {
        match self {
            Self::Scalar(scalar) => scalar.size(),
            Self::Vector(scalar, lanes) => scalar.size() * lanes.next_power_of_two(),
            Self::Pointer => 8,
            Self::Array(element, count) => element.size().saturating_mul(*count),
            Self::Struct(record) => record.size,
            Self::Bytes(size) => *size,
        }
    }

    pub fn align(&self) -> usize {
        match self {
            Self::Array(element, _) => element.align(),
            Self::Struct(record) => record.align,
            Self::Bytes(_) => 1,
            _ => self.size(),
        }
    }

    /// The same type with no padding, for when it is not sure where the padding is.
    pub fn with_every_byte(&self) -> Self {
        match self {
            Self::Vector(scalar, 3) => Self::Vector(*scalar, 4),
            Self::Array(element, count) => Self::Array(Box::new(element.with_every_byte()), *count),
            Self::Struct(record) => {
                let mut record = Struct::clone(record);
                record.uncertain = true;
                for field in &mut record.fields {
                    field.ty = field.ty.with_every_byte();
                }
                Self::Struct(Arc::new(record))
            }
            _ => self.clone(),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scalar(scalar) => formatter.write_str(scalar.name()),
            Self::Vector(scalar, lanes) => write!(formatter, "{}{lanes}", scalar.name()),
            Self::Pointer => formatter.write_str("pointer"),
            Self::Array(element, count) => write!(formatter, "{element}[{count}]"),
            Self::Struct(record) => formatter.write_str(&record.name),
            Self::Bytes(_) => formatter.write_str("bytes"),
        }
    }
}

/// The short spelling of a built-in type: `ulong` for `unsigned long int`, and `int` for `atomic_int`.
fn one_word_name(name: &str) -> Option<String> {
    let words: Vec<&str> = name.split_whitespace().collect();
    let word = match words[..] {
        ["unsigned"] => "uint".into(),
        ["signed"] => "int".into(),
        ["unsigned", base] | ["unsigned", base @ ("short" | "long"), "int"] => format!("u{base}"),
        ["signed", base] | ["signed", base @ ("short" | "long"), "int"] => base.into(),
        [base @ ("short" | "long"), "int"] => base.into(),
        [word] => word.strip_prefix("atomic_").unwrap_or(word).into(),
        _ => return None,
    };
    Some(word)
}
