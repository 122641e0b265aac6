//! Large allocations on the host. None of them ends the process, or takes the last memory from the application.

use crate::error::{LayerError, Result};
use crate::os::{allocator, memory};
use std::alloc::{Layout, alloc_zeroed};

/// What the layer leaves under a limit, for the application and its driver.
const LEFT_ALONE: usize = 128 << 20;
/// A smaller size is not worth asking the system about.
const NEGLIGIBLE: usize = 1 << 20;

/// Fails unless the layer can afford this many more bytes.
pub fn require(size: usize) -> Result<()> {
    let is_short = size > NEGLIGIBLE && memory::left().is_some_and(|left| left < size.saturating_add(LEFT_ALONE));
    if is_short || allocator::lives_on_its_reserve() {
        return Err(LayerError::NoHostMemory { size });
    }
    Ok(())
}

/// An empty vector with room for `size` bytes.
pub fn with_capacity(size: usize) -> Result<Vec<u8>> {
    require(size)?;
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size).map_err(|_| LayerError::NoHostMemory { size })?;
    Ok(bytes)
}

pub fn zeros(size: usize) -> Result<Vec<u8>> {
    if size == 0 {
        return Ok(Vec::new());
    }
    require(size)?;

    let layout = Layout::array::<u8>(size).map_err(|_| LayerError::NoHostMemory { size })?;
    // SAFETY: the size is not zero.
    let bytes = unsafe { alloc_zeroed(layout) };
    if bytes.is_null() {
        return Err(LayerError::NoHostMemory { size });
    }
    // SAFETY: the layout is that of a vector of `size` bytes, all of which are initialized.
    Ok(unsafe { Vec::from_raw_parts(bytes, size, size) })
}
