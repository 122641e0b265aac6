//! Reads `.npy` files, in either byte order and in C or Fortran order.

use super::file_kind::NPY_MAGIC;
use super::parameter::Slot;
use clreplay_compare::Scalar;
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, TypeStr};
use regex::bytes::{Captures, Regex};
use std::sync::LazyLock;

pub(super) const LARGEST_HEADER: u32 = 1 << 16;

/// An array that is little-endian, and in C order.
pub(super) struct NpyArray {
    pub shape: Vec<usize>,
    pub item: Item,
    pub bytes: Vec<u8>,
}

/// What an array is made of.
pub(super) struct Item {
    pub size: usize,
    pub slots: Vec<Slot>,
    /// Its type as numpy calls it: `float32`.
    pub type_name: String,
    /// The names of its fields, those of inner records too, in the order of their bytes.
    fields: Vec<String>,
}

impl Item {
    fn new(dtype: &DType, numbers: &[StoredNumber]) -> Self {
        let slots: Vec<_> = numbers.iter().map(|number| number.slot).collect();
        let type_name = match (dtype, &slots[..]) {
            (DType::Plain(plain), _) if plain.type_char() == TypeChar::Bool => "bool".into(),
            (DType::Plain(_), [only]) => numpy_name(only.scalar),
            (DType::Plain(_), [_real, _imaginary]) => format!("complex{}", 8 * size_of_item(dtype)),
            _ => dtype.descr(),
        };
        Self { size: size_of_item(dtype), slots, type_name, fields: field_names(dtype) }
    }

    /// Whether the two are records with the same fields, which may be padded otherwise.
    pub(super) fn has_fields_of(&self, other: &Self) -> bool {
        let [ours, theirs] = [self, other].map(|item| item.slots.iter().map(|slot| slot.scalar));
        !self.fields.is_empty() && self.fields == other.fields && ours.eq(theirs)
    }

    /// Whether the two have a field of one name in different places, so that equal bytes would mean other things.
    pub(super) fn swaps_fields_of(&self, other: &Self) -> bool {
        self.fields.iter().zip(&other.fields).any(|(ours, theirs)| ours != theirs && other.fields.contains(ours))
    }

    /// The item of a dtype as a `.npy` file writes it.
    pub(super) fn parse(descr: &str) -> Result<Self, String> {
        let dtype = DType::parse(descr).map_err(|error| error.to_string())?;
        let mut numbers = Vec::new();
        collect_numbers(&dtype, 0, &mut numbers)?;
        Ok(Self::new(&dtype, &numbers))
    }
}

/// One number of an item, as the file has it.
struct StoredNumber {
    slot: Slot,
    big_endian: bool,
}

pub(super) fn parse(file: &[u8]) -> Result<NpyArray, String> {
    // The library allocates whatever a header claims.
    if long_header_size(file).is_some_and(|size| size > LARGEST_HEADER) {
        return Err("its header is too large".into());
    }
    let start = without_titles(file);
    let mut unread = &start[..];
    let header = NpyHeader::from_reader(&mut unread).map_err(|error| format!("is no .npy file: {error}"))?;
    let data = &file[start.len() - unread.len()..];
    let dtype = header.dtype();
    let shape: Vec<_> = header.shape().iter().map(|&extent| extent as usize).collect();

    let item_size = size_of_item(&dtype);
    if item_size == 0 {
        return Err("its items have no fixed size".into());
    }
    let size = shape.iter().copied().try_fold(item_size, usize::checked_mul);
    if size != Some(data.len()) || data.is_empty() {
        return Err(format!(
            "has {} bytes of data, for a shape of {shape:?} and items of {item_size} bytes",
            data.len()
        ));
    }

    let mut numbers = Vec::new();
    collect_numbers(&dtype, 0, &mut numbers)?;
    let mut bytes = if header.order() == Order::Fortran { to_c_order(data, &shape, item_size) } else { data.to_vec() };
    to_little_endian(&mut bytes, item_size, &numbers);

    Ok(NpyArray { shape, item: Item::new(&dtype, &numbers), bytes })
}

/// The start of a file, with blanks for its fields' titles, which the library refuses. pyopencl's vectors have them.
fn without_titles(file: &[u8]) -> Vec<u8> {
    const BEFORE_THE_HEADER: usize = 12;
    static TITLED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?-u)\('\w*', ('\w*')\),").expect("a valid pattern"));

    let start = &file[..file.len().min(BEFORE_THE_HEADER + LARGEST_HEADER as usize)];
    let name_alone = |found: &Captures| [&vec![b' '; found[0].len() - found[1].len() - 1], &found[1], b","].concat();
    TITLED.replace_all(start, name_alone).into_owned()
}

/// The size of the header in versions 2 and 3, which count it in 32 bits.
fn long_header_size(file: &[u8]) -> Option<u32> {
    let [2 | 3, _minor_version, rest @ ..] = file.strip_prefix(NPY_MAGIC)? else { return None };
    Some(u32::from_le_bytes(*rest.first_chunk()?))
}

/// The size of an item, or 0 if it has no fixed one.
fn size_of_item(dtype: &DType) -> usize {
    dtype.num_bytes().unwrap_or(0)
}

fn field_names(dtype: &DType) -> Vec<String> {
    let mut names = Vec::new();
    match dtype {
        DType::Plain(_) => {}
        DType::Array(_, element) => names = field_names(element),
        DType::Record(fields) => {
            for field in fields.iter().filter(|field| !field.name.is_empty()) {
                names.push(field.name.clone());
                names.extend(field_names(&field.dtype).iter().map(|inner| format!("{}.{inner}", field.name)));
            }
        }
    }
    names
}

fn numpy_name(scalar: Scalar) -> String {
    let bits = 8 * scalar.size();
    if scalar.is_float() {
        return format!("float{bits}");
    }
    if scalar.is_unsigned() { format!("uint{bits}") } else { format!("int{bits}") }
}

/// Adds the numbers of a part of an item that starts at `offset`.
fn collect_numbers(dtype: &DType, offset: usize, numbers: &mut Vec<StoredNumber>) -> Result<(), String> {
    match dtype {
        DType::Plain(plain) => {
            let size = size_of_item(dtype);
            if plain.type_char() == TypeChar::RawData {
                return Ok(());
            }
            let scalar = scalar_of(plain, size).ok_or(format!("its type {} is none that OpenCL has", dtype.descr()))?;
            let big_endian = plain.endianness() == Endianness::Big;
            for offset in (offset..offset + size).step_by(scalar.size()) {
                numbers.push(StoredNumber { slot: Slot { offset, scalar }, big_endian });
            }
        }
        DType::Array(count, element) => {
            let size = size_of_item(element);
            // Any number of empty elements fits a small file.
            if size == 0 {
                return Ok(());
            }
            for index in 0..*count as usize {
                collect_numbers(element, offset + index * size, numbers)?;
            }
        }
        DType::Record(fields) => {
            let mut offset = offset;
            for field in fields {
                collect_numbers(&field.dtype, offset, numbers)?;
                offset += size_of_item(&field.dtype);
            }
        }
    }
    Ok(())
}

/// The kind of number in a plain type of this size. A complex number has two.
fn scalar_of(plain: &TypeStr, size: usize) -> Option<Scalar> {
    match plain.type_char() {
        TypeChar::Int => Scalar::with(size, false, false),
        TypeChar::Uint | TypeChar::Bool => Scalar::with(size, false, true),
        TypeChar::Float => Scalar::with(size, true, false),
        TypeChar::Complex => Scalar::with(size / 2, true, false),
        _ => None,
    }
}

fn to_little_endian(bytes: &mut [u8], item_size: usize, numbers: &[StoredNumber]) {
    for StoredNumber { slot, .. } in numbers.iter().filter(|number| number.big_endian) {
        for item in bytes.chunks_mut(item_size) {
            item[slot.offset..][..slot.scalar.size()].reverse();
        }
    }
}

fn to_c_order(fortran: &[u8], shape: &[usize], item_size: usize) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(fortran.len());
    for index in 0..fortran.len() / item_size {
        bytes.extend_from_slice(&fortran[fortran_index(index, shape) * item_size..][..item_size]);
    }
    bytes
}

/// Where Fortran order has the item that C order has at `index`.
fn fortran_index(mut index: usize, shape: &[usize]) -> usize {
    let mut position = 0;
    for extent in shape.iter().rev() {
        position = position * extent + index % extent;
        index /= extent;
    }
    position
}
