//! Writes `.npy` files. The data goes in as it is, and the header describes it, padding and all.

use super::target::write_content;
use crate::basics::error::Result;
use crate::types::array_form::{ArrayForm, tuple};
use clreplay_compare::Layout;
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
    let ArrayForm { descr, shape, length, .. } = ArrayForm::of(layout, range.len());
    let header = header(&descr, &shape);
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
