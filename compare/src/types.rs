//! OpenCL C types, with their sizes and offsets.

use crate::Scalar;
use std::fmt;
use std::sync::Arc;

#[derive(Debug, Clone, PartialEq)]
pub enum Type {
    Scalar(Scalar),
    /// A 3-vector takes the room of a 4-vector.
    Vector(Scalar, usize),
    /// Eight bytes, always compared exactly.
    Pointer,
    Array(Box<Type>, usize),
    Struct(Arc<Struct>),
    /// Bytes of unknown meaning, such as a union's. Always compared exactly.
    Bytes(usize),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Struct {
    pub name: String,
    pub size: usize,
    pub align: usize,
    /// In order of offset. Whatever lies between them is padding.
    pub fields: Vec<Field>,
    /// The source may declare more fields on some devices, so the gaps may hold data.
    pub uncertain: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Field {
    pub name: String,
    pub offset: usize,
    pub ty: Type,
}

impl Type {
    pub const UNKNOWN: Self = Self::Bytes(1);

    /// A built-in scalar or vector type, such as `uint`, `unsigned int` or `float3`.
    pub fn builtin(name: &str) -> Option<Self> {
        let words: Vec<&str> = name.split_whitespace().collect();
        let name = match words[..] {
            ["unsigned"] => "uint".into(),
            ["signed"] => "int".into(),
            ["unsigned", base] | ["unsigned", base @ ("short" | "long"), "int"] => format!("u{base}"),
            ["signed", base] | ["signed", base @ ("short" | "long"), "int"] | [base @ ("short" | "long"), "int"] => {
                base.into()
            }
            [word] => word.strip_prefix("atomic_").unwrap_or(word).to_owned(),
            _ => return None,
        };
        let base = name.trim_end_matches(|c: char| c.is_ascii_digit());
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
                let fields = record.fields.iter().map(|f| Field { ty: f.ty.with_every_byte(), ..f.clone() }).collect();
                Self::Struct(Arc::new(Struct { fields, uncertain: true, ..(**record).clone() }))
            }
            _ => self.clone(),
        }
    }

    /// Whether the two give every byte the same meaning, whatever their parts are called.
    pub fn same_layout(&self, other: &Self) -> bool {
        self.size() == other.size() && self.runs() == other.runs()
    }

    /// The way from a value of this type to the number at `offset`, such as `.vel.y`.
    pub fn path(&self, offset: usize) -> String {
        match self {
            Self::Scalar(_) | Self::Pointer | Self::Bytes(1) => String::new(),
            Self::Vector(scalar, 2..=4) => format!(".{}", ["x", "y", "z", "w"][offset / scalar.size()]),
            Self::Vector(scalar, _) => format!(".s{:x}", offset / scalar.size()),
            Self::Bytes(_) => format!("[byte {offset}]"),
            Self::Array(element, _) => {
                format!("[{}]{}", offset / element.size(), element.path(offset % element.size()))
            }
            Self::Struct(record) => {
                let field = record.fields.iter().find(|f| (f.offset..f.offset + f.ty.size()).contains(&offset));
                field.map_or(format!("[byte {offset}]"), |f| format!(".{}{}", f.name, f.ty.path(offset - f.offset)))
            }
        }
    }

    /// The value that `bytes` starts with, for people. Long arrays are cut short.
    pub fn show(&self, bytes: &[u8]) -> String {
        const MOST_ITEMS: usize = 16;
        let list = |element: &Self, count: usize| {
            let items = (0..count.min(MOST_ITEMS)).map(|index| element.show(&bytes[index * element.size()..]));
            items.chain((count > MOST_ITEMS).then(|| "...".into())).collect::<Vec<_>>().join(", ")
        };
        match self {
            Self::Scalar(scalar) => scalar.show(scalar.bits(bytes)),
            Self::Vector(scalar, lanes) => format!("({})", list(&Self::Scalar(*scalar), *lanes)),
            Self::Pointer => format!("{:#x}", Scalar::U64.bits(bytes)),
            Self::Array(element, count) => format!("[{}]", list(element, *count)),
            Self::Bytes(1) => format!("{:#04x}", bytes[0]),
            Self::Bytes(size) => format!("[{}]", list(&Self::UNKNOWN, *size)),
            Self::Struct(record) => {
                let fields = record.fields.iter().map(|f| format!("{}: {}", f.name, f.ty.show(&bytes[f.offset..])));
                format!("{{{}}}", fields.collect::<Vec<_>>().join(", "))
            }
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scalar(scalar) => f.write_str(scalar.name()),
            Self::Vector(scalar, lanes) => write!(f, "{}{lanes}", scalar.name()),
            Self::Pointer => f.write_str("pointer"),
            Self::Array(element, count) => write!(f, "{element}[{count}]"),
            Self::Struct(record) => f.write_str(&record.name),
            Self::Bytes(_) => f.write_str("bytes"),
        }
    }
}
