//! Reads `.npy` files, in either byte order and in C or Fortran order.

use crate::exit::{Result, at};
use clreplay_compare::{Run, Scalar};
use clreplay_format::{limits, read_limited};
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};
use std::path::Path;

/// Little-endian, and in C order.
pub(super) struct Array {
    pub shape: Vec<usize>,
    pub item_size: usize,
    /// The numbers in one item.
    pub runs: Vec<Run>,
    /// As numpy calls it: `float32`.
    pub type_name: String,
    pub bytes: Vec<u8>,
}

pub(super) fn read(path: &Path) -> Result<Array> {
    parse(&read_limited(path, limits::MEMORY_BYTES)?).map_err(at(path))
}

fn parse(mut file: &[u8]) -> std::result::Result<Array, String> {
    const LARGEST_HEADER: u32 = 1 << 16;
    if let [0x93, b'N', b'U', b'M', b'P', b'Y', 2 | 3, _, a, b, c, d, ..] = *file
        && u32::from_le_bytes([a, b, c, d]) > LARGEST_HEADER
    {
        return Err("its header is too large".into());
    }
    let header = NpyHeader::from_reader(&mut file).map_err(|error| format!("is no .npy file: {error}"))?;
    let (dtype, shape): (_, Vec<usize>) =
        (header.dtype(), header.shape().iter().map(|&extent| extent as usize).collect());
    let item_size = dtype.num_bytes().filter(|&size| size > 0).ok_or("its items have no fixed size")?;
    let size = shape.iter().try_fold(item_size, |size, &extent| size.checked_mul(extent));
    if size != Some(file.len()) || file.is_empty() {
        return Err(format!(
            "has {} bytes of data, for a shape of {shape:?} and items of {item_size} bytes",
            file.len()
        ));
    }
    let mut numbers = Vec::new();
    collect_numbers(&dtype, 0, &mut numbers)?;
    let mut bytes = if header.order() == Order::Fortran { to_c_order(file, &shape, item_size) } else { file.to_vec() };
    for (run, _) in numbers.iter().filter(|(_, big_endian)| *big_endian) {
        bytes.chunks_mut(item_size).for_each(|item| item[run.offset..run.end()].reverse());
    }
    let type_name = match (&dtype, &numbers[..]) {
        (DType::Plain(_), [(run, _)]) => numpy_name(run.scalar),
        _ => dtype.descr(),
    };
    Ok(Array { shape, item_size, runs: numbers.into_iter().map(|(run, _)| run).collect(), type_name, bytes })
}

fn numpy_name(scalar: Scalar) -> String {
    let kind = if scalar.is_float() {
        "float"
    } else if scalar.is_unsigned() {
        "uint"
    } else {
        "int"
    };
    format!("{kind}{}", 8 * scalar.size())
}

/// One run for each number, with whether it is big-endian.
fn collect_numbers(dtype: &DType, offset: usize, numbers: &mut Vec<(Run, bool)>) -> std::result::Result<(), String> {
    let size = |dtype: &DType| dtype.num_bytes().unwrap_or(0);
    match dtype {
        DType::Plain(plain) => {
            let (count, float, unsigned) = match plain.type_char() {
                TypeChar::RawData => return Ok(()),
                TypeChar::Int => (1, false, false),
                TypeChar::Uint | TypeChar::Bool => (1, false, true),
                TypeChar::Float => (1, true, false),
                TypeChar::Complex => (2, true, false),
                _ => (0, false, false),
            };
            let scalar = size(dtype).checked_div(count).and_then(|size| Scalar::with(size, float, unsigned));
            let scalar = scalar.ok_or(format!("its type {} is none that OpenCL has", dtype.descr()))?;
            let number = |index| Run { offset: offset + index * scalar.size(), scalar, count: 1, exact: false };
            numbers.extend((0..count).map(|index| (number(index), plain.endianness() == Endianness::Big)));
        }
        DType::Array(count, element) if size(element) > 0 => {
            (0..*count as usize)
                .try_for_each(|index| collect_numbers(element, offset + index * size(element), numbers))?;
        }
        DType::Array(..) => {}
        DType::Record(fields) => {
            fields.iter().try_fold(offset, |at, field| {
                collect_numbers(&field.dtype, at, numbers).map(|()| at + size(&field.dtype))
            })?;
        }
    }
    Ok(())
}

fn to_c_order(bytes: &[u8], shape: &[usize], item_size: usize) -> Vec<u8> {
    let position = |mut index: usize| {
        shape.iter().rev().fold(0, |position, extent| {
            let coordinate = index % extent;
            index /= extent;
            position * extent + coordinate
        })
    };
    (0..bytes.len() / item_size).flat_map(|index| &bytes[position(index) * item_size..][..item_size]).copied().collect()
}
