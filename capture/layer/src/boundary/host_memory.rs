//! Large allocations on the host.

use crate::error::{LayerError, Result};
use std::alloc::{Layout, alloc_zeroed};

/// Allocates zeros, without ending the process if there is no room for them.
pub fn zeros(size: usize) -> Result<Vec<u8>> {
    if size == 0 {
        return Ok(Vec::new());
    }

    let layout = Layout::array::<u8>(size).map_err(|_| LayerError::NoHostMemory { size })?;
    // SAFETY: the size is not zero.
    let bytes = unsafe { alloc_zeroed(layout) };
    if bytes.is_null() {
        return Err(LayerError::NoHostMemory { size });
    }
    // SAFETY: the layout is that of a vector of `size` bytes, all of which are initialized.
    Ok(unsafe { Vec::from_raw_parts(bytes, size, size) })
}
