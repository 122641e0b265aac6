//! Values and buffers: lists of numbers, zeros, ranges and files.

use super::array_file::{Loaded, read_file};
use super::parameter::{Contents, Parameter, slots_of};
use crate::basics::error::Result;
use clreplay_compare::{Scalar, Type};

/// Reads an argument that is passed by value. One number fills all the lanes of a vector.
pub(crate) fn parse_value(parameter: &Parameter, text: &str) -> Result<Vec<u8>> {
    let copies = match &parameter.ty {
        Some(vector @ Type::Vector(..)) if text.parse::<f64>().is_ok() => slots_of(vector).len(),
        _ => 1,
    };
    let bytes = parse_contents(parameter, &vec![text; copies].join(","))?.bytes;

    if let Some(ty) = &parameter.ty
        && ty.size() != bytes.len()
    {
        return Err(parameter.error(format!("takes one value, and got {}", bytes.len() / ty.size())));
    }
    Ok(bytes)
}

pub(super) fn parse_contents(parameter: &Parameter, text: &str) -> Result<Contents> {
    load(parameter, text)?.for_parameter(parameter)
}

pub(super) fn load(parameter: &Parameter, text: &str) -> Result<Loaded> {
    if let Some(extents) = text.strip_prefix("zeros:") {
        let shape = parameter.parse_extents(extents)?;
        let size = parameter.size_of(&shape, parameter.element()?.size())?;
        return Ok(Loaded::Other(Contents { bytes: vec![0; size], shape }));
    }
    if let Some(bounds) = text.strip_prefix("range:") {
        return range(parameter, bounds).map(Loaded::Other);
    }
    if text.starts_with("local:") {
        return Err(parameter.error(format!("takes {}, not local memory", parameter.param.kind)));
    }

    let list = text.replace(['[', ']', '(', ')', '{', '}'], "");
    let words = list.split(',').map(str::trim);
    if words.clone().all(looks_like_number) {
        return Ok(Loaded::Other(Contents::flat(pack(parameter, words)?)));
    }
    read_file(parameter, text)
}

fn looks_like_number(word: &str) -> bool {
    Scalar::F64.parse(word).is_some() || word.starts_with("0x")
}

/// `range:32` is 0 to 31, and `range:5..8` is 5 to 8, as with `capture -n`.
fn range(parameter: &Parameter, bounds: &str) -> Result<Contents> {
    let element = parameter.element()?;
    let per_element = slots_of(element).len().max(1);

    let (first, shape) = match bounds.split_once("..") {
        None => (0, parameter.parse_extents(bounds)?),
        Some((first, last)) => {
            let advice = format!("`{bounds}` is no range of whole elements; write range:32 or range:1..32");
            let (first, elements) = whole_elements(first, last, per_element).ok_or_else(|| parameter.error(advice))?;
            (first, vec![elements])
        }
    };
    let count = parameter.size_of(&shape, element.size())? / element.size() * per_element;
    let numbers = (0..count).map(|index| (i128::from(first) + index as i128).to_string());
    Ok(Contents { bytes: pack(parameter, numbers)?, shape })
}

/// The first number of a rising range and the elements that it fills, if it fills the last one too.
fn whole_elements(first: &str, last: &str, per_element: usize) -> Option<(i64, usize)> {
    let first: i64 = first.parse().ok()?;
    let last: i64 = last.parse().ok()?;
    let steps = last.abs_diff(first) as usize;
    if first > last || steps % per_element != per_element - 1 {
        return None;
    }
    Some((first, steps.saturating_add(1).div_ceil(per_element)))
}

/// Fills one element after another with numbers.
fn pack(parameter: &Parameter, words: impl Iterator<Item = impl AsRef<str>>) -> Result<Vec<u8>> {
    let element = parameter.element()?;
    let slots = slots_of(element);

    let mut bytes = Vec::new();
    let mut count = 0;
    for (word, slot) in words.zip(slots.iter().cycle()) {
        let word = word.as_ref();
        let Some(number) = slot.scalar.parse(word) else {
            return Err(parameter.error(format!("`{word}` is no {}", slot.scalar.name())));
        };
        let start = count / slots.len() * element.size();
        bytes.resize(start + element.size(), 0);
        bytes[start + slot.offset..][..number.len()].copy_from_slice(&number);
        count += 1;
    }

    if count == 0 || count % slots.len() != 0 {
        return Err(parameter.error(format!("each {element} takes {} numbers, and there are {count}", slots.len())));
    }
    Ok(bytes)
}
