//! Writes `.npy` files. The data goes in as it is, and the header describes it, padding and all.

use crate::exit::Result;
use clreplay_compare::{Layout, Scalar, Type};
use clreplay_format::{Content, Reader};
use std::ops::Range;
use std::path::Path;

pub fn write(path: &Path, layout: &Layout, reader: &Reader, content: Content, range: Range<usize>) -> Result<()> {
    let (size, shaped) = (layout.element.size(), !layout.shape.is_empty());
    let length = if shaped { layout.shaped_size() } else { range.len() / size * size };
    if length < range.len() {
        notice!("{} leaves out the last {} bytes, which its type does not cover", path.display(), range.len() - length);
    }
    let (descr, inner) = match (&layout.element, &layout.element.runs()[..]) {
        (Type::Struct(_), [run]) if layout.image => (scalar(run.scalar), vec![size / run.scalar.size()]),
        (element, _) => describe(element),
    };
    let shape = [if shaped { layout.shape.clone() } else { vec![length / size] }, inner].concat();
    let mut text = format!("{{'descr': {descr}, 'fortran_order': False, 'shape': {}, }}", tuple(&shape));
    // Version 1 counts the header in 16 bits, and version 2 in 32. The data starts at a multiple of 64.
    let (version, counter) = if text.len() < 65_000 { (1, 2) } else { (2, 4) };
    let before = 8 + counter + text.len() + 1;
    text += &(" ".repeat(before.next_multiple_of(64) - before) + "\n");
    let header = [b"\x93NUMPY", &[version, 0][..], &text.len().to_le_bytes()[..counter], text.as_bytes()].concat();
    super::copy(path, &header, reader, content, range.start..range.start + length)
}

fn scalar(scalar: Scalar) -> String {
    let kind = if scalar.is_float() {
        'f'
    } else if scalar.is_unsigned() {
        'u'
    } else {
        'i'
    };
    format!("'{}{kind}{}'", if scalar.size() == 1 { '|' } else { '<' }, scalar.size())
}

fn tuple(extents: &[usize]) -> String {
    format!("({})", extents.iter().map(|extent| format!("{extent},")).collect::<String>())
}

/// A dtype, and the extents that the type adds to an array of it.
fn describe(ty: &Type) -> (String, Vec<usize>) {
    match ty {
        Type::Scalar(number) => (scalar(*number), Vec::new()),
        // Like pyopencl, this keeps the fourth lane of a 3-vector.
        Type::Vector(number, lanes) => (scalar(*number), vec![lanes.next_power_of_two()]),
        Type::Pointer => (scalar(Scalar::U64), Vec::new()),
        Type::Bytes(1) => (scalar(Scalar::U8), Vec::new()),
        Type::Struct(record) if !record.fields.is_empty() => {
            let (mut entries, mut reached) = (Vec::new(), 0);
            let gap = |size: usize| (size > 0).then(|| format!("('', '|V{size}')"));
            for field in &record.fields {
                // Inside a struct, the fourth lane can be padding.
                let ((descr, extents), size) = match field.ty {
                    Type::Vector(number, 3) => ((scalar(number), vec![3]), 3 * number.size()),
                    _ => (describe(&field.ty), field.ty.size()),
                };
                let name = field.name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
                let shape = if extents.is_empty() { String::new() } else { format!(", {}", tuple(&extents)) };
                entries.extend(gap(field.offset - reached).into_iter().chain([format!("('{name}', {descr}{shape})")]));
                reached = field.offset + size;
            }
            entries.extend(gap(record.size - reached));
            (format!("[{}]", entries.join(", ")), Vec::new())
        }
        Type::Bytes(_) | Type::Struct(_) => (scalar(Scalar::U8), vec![ty.size()]),
        Type::Array(element, count) => {
            let (descr, inner) = describe(element);
            (descr, [vec![*count], inner].concat())
        }
    }
}
