//! Writes `.npy` files. The data goes in as it is, and the header describes it, padding and all.

use super::target::write_content;
use crate::basics::error::Result;
use clreplay_compare::{Layout, Scalar, Struct, Type};
use clreplay_format::{Content, Reader};
use std::ops::Range;
use std::path::Path;

/// Writes a range of the content as an array. Returns a note if its type leaves out the last bytes.
pub(crate) fn write(
    path: &Path,
    layout: &Layout,
    reader: &Reader,
    content: Content,
    range: Range<usize>,
) -> Result<Option<String>> {
    let element_size = layout.element.size();
    let outer = if layout.shape.is_empty() { vec![range.len() / element_size] } else { layout.shape.clone() };
    let length = outer.iter().product::<usize>() * element_size;

    let dtype = element_dtype(layout);
    let header = header(&dtype.descr, &[outer, dtype.extents].concat());
    write_content(path, &header, reader, content, range.start..range.start + length)?;

    let left_out = range.len() - length;
    if left_out == 0 {
        return Ok(None);
    }
    Ok(Some(format!("{} leaves out the last {left_out} bytes, which its type does not cover", path.display())))
}

fn header(descr: &str, shape: &[usize]) -> Vec<u8> {
    const MAGIC: &[u8] = b"\x93NUMPY";
    const DATA_ALIGNMENT: usize = 64;
    let mut text = format!("{{'descr': {descr}, 'fortran_order': False, 'shape': {}, }}", tuple(shape));

    // Version 1 counts the header in 16 bits, and version 2 in 32.
    let (version, counter_size) = if text.len() < 65_000 { ([1, 0], 2) } else { ([2, 0], 4) };
    let unpadded = MAGIC.len() + version.len() + counter_size + text.len() + "\n".len();
    text += &" ".repeat(unpadded.next_multiple_of(DATA_ALIGNMENT) - unpadded);
    text += "\n";

    [MAGIC, &version, &text.len().to_le_bytes()[..counter_size], text.as_bytes()].concat()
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

fn struct_descr(record: &Struct) -> String {
    let mut entries = Vec::new();
    let mut reached = 0;
    for field in &record.fields {
        if field.offset > reached {
            entries.push(padding(field.offset - reached));
        }
        // Inside a struct, the fourth lane of a 3-vector can be padding.
        let (Dtype { descr, extents }, size) = match field.ty {
            Type::Vector(scalar, 3) => (Dtype::numbers(scalar, &[3]), 3 * scalar.size()),
            _ => (dtype(&field.ty), field.ty.size()),
        };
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

fn tuple(extents: &[usize]) -> String {
    let items: String = extents.iter().map(|extent| format!("{extent},")).collect();
    format!("({items})")
}
