//! Reads a part of a buffer through its views, for when the driver no longer takes the buffer's own handle.

use super::device_memory::{DeviceMemory, Piece};
use super::host_memory;
use crate::error::Result;

/// Takes the bytes of some memory in order.
pub(super) type Sink<'a> = &'a mut dyn FnMut(&[u8]) -> Result<()>;

/// Puts the pieces together. What none of them covers is zero, and no kernel can reach it.
pub(super) fn assemble(
    size: usize,
    pieces: &[Piece],
    read: impl Fn(&DeviceMemory, Sink) -> Result<()>,
) -> Result<Vec<u8>> {
    let mut whole = host_memory::zeros(size)?;
    for piece in pieces {
        let mut position = 0;
        read(&piece.memory, &mut |mut window| {
            while !window.is_empty() {
                let (row, column) = (position / piece.row_size, position % piece.row_size);
                let (part, rest) = window.split_at(window.len().min(piece.row_size - column));
                whole[piece.offset + row * piece.row_pitch + column..][..part.len()].copy_from_slice(part);
                position += part.len();
                window = rest;
            }
            Ok(())
        })?;
    }
    Ok(whole)
}
