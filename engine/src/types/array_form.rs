//! Memory as numpy sees it.

use clreplay_compare::{Layout, Scalar, Struct, Type};
use serde::Serialize;

/// The dtype and the shape of an array.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct ArrayForm {
    /// The dtype as a `.npy` file has it, padding and all: a Python literal.
    pub descr: String,
    pub shape: Vec<usize>,
    /// How many of the last extents lie within one element, as a vector's lanes do.
    #[serde(skip)]
    pub(crate) inner_extents: usize,
    /// Its bytes. The memory may have more, which its type does not cover.
    pub length: usize,
}

impl ArrayForm {
    /// The form of `size` bytes of memory.
    pub(crate) fn of(layout: &Layout, size: usize) -> Self {
        let element_size = layout.element.size();
        let outer = if layout.shape.is_empty() { vec![size / element_size] } else { layout.shape.clone() };
        let length = outer.iter().product::<usize>() * element_size;

        let Dtype { descr, extents } = element_dtype(layout);
        Self { descr, inner_extents: extents.len(), shape: [outer, extents].concat(), length }
    }

    /// The form of one value, which ends with its last lane.
    pub(crate) fn of_value(ty: &Type) -> Self {
        let (Dtype { descr, extents }, length) = unpadded_dtype(ty);
        Self { descr, inner_extents: extents.len(), shape: extents, length }
    }

    /// The extents of one element.
    pub(crate) fn inner(&self) -> &[usize] {
        &self.shape[self.shape.len() - self.inner_extents..]
    }
}

/// A shape as Python writes it.
pub(crate) fn tuple(extents: &[usize]) -> String {
    let items: Vec<_> = extents.iter().map(usize::to_string).collect();
    if let [only] = &items[..] { format!("({only},)") } else { format!("({})", items.join(", ")) }
}

/// A type as numpy sees it.
struct Dtype {
    descr: String,
    /// The extents that the type adds to an array of it.
    extents: Vec<usize>,
}

impl Dtype {
    fn numbers(scalar: Scalar, extents: &[usize]) -> Self {
        let kind = match (scalar.is_float(), scalar.is_unsigned()) {
            (true, _) => 'f',
            (false, true) => 'u',
            (false, false) => 'i',
        };
        let byte_order = if scalar.size() == 1 { '|' } else { '<' };
        Self { descr: format!("'{byte_order}{kind}{}'", scalar.size()), extents: extents.into() }
    }
}

/// An image's channels become a last dimension, and not named fields.
fn element_dtype(layout: &Layout) -> Dtype {
    if layout.image
        && let Type::Struct(pixel) = &layout.element
        && let [channels] = layout.element.runs()[..]
    {
        return Dtype::numbers(channels.scalar, &[pixel.size / channels.scalar.size()]);
    }
    dtype(&layout.element)
}

fn dtype(ty: &Type) -> Dtype {
    match ty {
        Type::Scalar(scalar) => Dtype::numbers(*scalar, &[]),
        // Like pyopencl, this keeps the fourth lane of a 3-vector.
        Type::Vector(scalar, lanes) => Dtype::numbers(*scalar, &[lanes.next_power_of_two()]),
        Type::Pointer => Dtype::numbers(Scalar::U64, &[]),
        Type::Bytes(1) => Dtype::numbers(Scalar::U8, &[]),
        Type::Struct(record) if !record.fields.is_empty() => Dtype { descr: struct_descr(record), extents: Vec::new() },
        Type::Bytes(_) | Type::Struct(_) => Dtype::numbers(Scalar::U8, &[ty.size()]),
        Type::Array(element, count) => {
            let mut array = dtype(element);
            array.extents.insert(0, *count);
            array
        }
    }
}

/// A type and its bytes, where the fourth lane of a 3-vector can be left out: in a struct, or on its own.
fn unpadded_dtype(ty: &Type) -> (Dtype, usize) {
    match *ty {
        Type::Vector(scalar, 3) => (Dtype::numbers(scalar, &[3]), 3 * scalar.size()),
        _ => (dtype(ty), ty.size()),
    }
}

fn struct_descr(record: &Struct) -> String {
    let mut entries = Vec::new();
    let mut reached = 0;
    for field in &record.fields {
        if field.offset > reached {
            entries.push(padding(field.offset - reached));
        }
        let (Dtype { descr, extents }, size) = unpadded_dtype(&field.ty);
        let name = field.name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let shape = if extents.is_empty() { String::new() } else { format!(", {}", tuple(&extents)) };
        entries.push(format!("('{name}', {descr}{shape})"));
        reached = field.offset + size;
    }
    if record.size > reached {
        entries.push(padding(record.size - reached));
    }
    format!("[{}]", entries.join(", "))
}

fn padding(size: usize) -> String {
    format!("('', '|V{size}')")
}
