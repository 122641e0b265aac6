//! Values, and the ways to their parts, as text for people.

use crate::scalar::Scalar;
use crate::types::{Field, Struct, Type};

/// The items of an array that are shown.
const MOST_ITEMS: usize = 16;

impl Type {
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
            Self::Struct(record) => match field_at(record, offset) {
                Some(field) => format!(".{}{}", field.name, field.ty.path(offset - field.offset)),
                None => format!("[byte {offset}]"),
            },
        }
    }

    /// The value that `bytes` starts with, for people. Long arrays are cut short.
    pub fn show(&self, bytes: &[u8]) -> String {
        match self {
            Self::Scalar(scalar) => scalar.show(scalar.bits(bytes)),
            Self::Vector(scalar, lanes) => format!("({})", show_items(&Self::Scalar(*scalar), *lanes, bytes)),
            Self::Pointer => format!("{:#x}", Scalar::U64.bits(bytes)),
            Self::Array(element, count) => format!("[{}]", show_items(element, *count, bytes)),
            Self::Bytes(1) => format!("{:#04x}", bytes[0]),
            Self::Bytes(size) => format!("[{}]", show_items(&Self::UNKNOWN, *size, bytes)),
            Self::Struct(record) => format!("{{{}}}", show_fields(record, bytes)),
        }
    }
}

fn field_at(record: &Struct, offset: usize) -> Option<&Field> {
    record.fields.iter().find(|field| (field.offset..field.offset + field.ty.size()).contains(&offset))
}

fn show_items(element: &Type, count: usize, bytes: &[u8]) -> String {
    let mut items = Vec::new();
    for index in 0..count.min(MOST_ITEMS) {
        items.push(element.show(&bytes[index * element.size()..]));
    }
    if count > MOST_ITEMS {
        items.push("...".into());
    }
    items.join(", ")
}

fn show_fields(record: &Struct, bytes: &[u8]) -> String {
    let mut fields = Vec::new();
    for field in &record.fields {
        fields.push(format!("{}: {}", field.name, field.ty.show(&bytes[field.offset..])));
    }
    fields.join(", ")
}
