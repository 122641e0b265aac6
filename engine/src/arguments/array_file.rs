//! Values and buffers from files: raw bytes, or `.npy` arrays of a type that fits.

use super::file_kind::FileKind;
use super::npy_reader::{self, Item, NpyArray};
use super::parameter::{Contents, Parameter, Slot, slots_of};
use crate::basics::error::{Error, Result};
use clreplay_compare::Type;
use clreplay_format::read_limited;

/// A value as it was given. An array is not yet held against any type.
pub(super) enum Loaded {
    Array { file: String, array: NpyArray },
    Other(Contents),
}

impl Loaded {
    /// Its bytes, as the parameter's type lays them out.
    pub(super) fn for_parameter(self, parameter: &Parameter) -> Result<Contents> {
        let (file, array) = match self {
            Self::Array { file, array } => (file, array),
            Self::Other(contents) => return Ok(contents),
        };
        let Some(element) = &parameter.ty else { return Ok(Contents::flat(array.bytes)) };
        let mismatch =
            format!("{file} holds {}, and the kernel takes {} ({element})", array.item.type_name, parameter.declared());
        as_elements(array, element).ok_or_else(|| parameter.error(mismatch))
    }
}

/// Reads the file that a value names. With `@` in front, whatever is no array is raw memory.
pub(super) fn read_file(parameter: &Parameter, text: &str) -> Result<Loaded> {
    let name = text.strip_prefix('@').unwrap_or(text);
    let path = parameter.folder.join(name);
    if !path.exists() {
        return Err(parameter.error(format!("`{name}` is no file, and no list of numbers, zeros:N or range:N")));
    }
    let bytes = read_limited(&path, parameter.largest_allocation.saturating_add(npy_reader::LARGEST_HEADER.into()))?;

    let kind = FileKind::of(name, &bytes);
    if kind == FileKind::Array {
        return Ok(Loaded::Array { file: name.into(), array: npy_reader::parse(&bytes).map_err(Error::at(&path))? });
    }
    let is_meant_as_bytes = text.starts_with('@') || (kind == FileKind::Prose && parameter.element_size() == 1);
    if !is_meant_as_bytes && let Some(what) = kind.description() {
        let advice = format!("save its numbers with numpy.save; or, if the kernel takes its very bytes, write @{name}");
        return Err(parameter.error(format!("{name} is {what}, and not raw memory\n{advice}")));
    }
    from_raw_bytes(parameter, name, bytes).map(Loaded::Other)
}

fn from_raw_bytes(parameter: &Parameter, name: &str, bytes: Vec<u8>) -> Result<Contents> {
    parameter.size_of(&[bytes.len()], 1)?;
    let size = parameter.element_size();
    if bytes.is_empty() || !bytes.len().is_multiple_of(size) {
        let cause = format!("{name} has {} bytes, which is no number of {size}-byte elements", bytes.len());
        return Err(parameter.error(cause));
    }
    Ok(Contents::flat(bytes))
}

/// An array's bytes as elements of a type, if its numbers suit that.
pub(super) fn as_elements(array: NpyArray, element: &Type) -> Option<Contents> {
    // pyopencl has a field where a 3-vector has padding.
    let mut given = array.item.slots.iter();
    let has_every_number = slots_of(element).iter().all(|slot| given.any(|one| one == slot));
    if has_every_number && element.size() == array.item.size {
        return Some(Contents { bytes: array.bytes, shape: array.shape });
    }
    from_plain_numbers(array, element)
}

/// An array's bytes with each number of an item moved to its place in another kind of item.
pub(super) fn repadded(array: &NpyArray, item: &Item) -> Vec<u8> {
    let mut bytes = vec![0; array.bytes.len() / array.item.size * item.size];
    for (new, old) in bytes.chunks_mut(item.size).zip(array.bytes.chunks(array.item.size)) {
        for (to, from) in item.slots.iter().zip(&array.item.slots) {
            let size = to.scalar.size();
            new[to.offset..][..size].copy_from_slice(&old[from.offset..][..size]);
        }
    }
    bytes
}

/// Plain numbers fill the lanes of vectors, and the fields of a struct that has only one kind.
fn from_plain_numbers(array: NpyArray, element: &Type) -> Option<Contents> {
    let [Slot { offset: 0, scalar }] = array.item.slots[..] else { return None };
    let slots = slots_of(element);
    if slots.is_empty() || slots.iter().any(|slot| slot.scalar != scalar) {
        return None;
    }

    // The last dimension may be that of one element, with its padding or without.
    let mut shape = array.shape;
    let row_size = shape.pop().map(|last| last * scalar.size());
    let given_size = if row_size == Some(element.size()) { element.size() } else { slots.len() * scalar.size() };
    if !array.bytes.len().is_multiple_of(given_size) {
        return None;
    }
    if row_size != Some(given_size) {
        shape.clear();
    }
    if given_size == element.size() {
        return Some(Contents { bytes: array.bytes, shape });
    }

    let mut bytes = vec![0; array.bytes.len() / given_size * element.size()];
    for (padded, dense) in bytes.chunks_mut(element.size()).zip(array.bytes.chunks(given_size)) {
        for (slot, number) in slots.iter().zip(dense.chunks(scalar.size())) {
            padded[slot.offset..][..number.len()].copy_from_slice(number);
        }
    }
    Some(Contents { bytes, shape })
}
