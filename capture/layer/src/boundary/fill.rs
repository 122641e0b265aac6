//! Fills new device memory with zeros through a side queue.

use super::device;
use super::side_queue::SideQueue;
use super::table::next;
use super::types::{Handle, VoidPointer};
use crate::error::{Result, check};
use clreplay_format::AllocationKind;
use std::ptr::{null, null_mut};

type UsmFill =
    unsafe extern "C" fn(Handle, VoidPointer, VoidPointer, usize, usize, u32, *const Handle, *mut Handle) -> i32;

static ZEROS: u128 = 0;

impl SideQueue {
    pub fn clear_buffer(&self, buffer: Handle, size: usize) -> Result<()> {
        let zeros = &raw const ZEROS as VoidPointer;
        let width = pattern_width(size);

        // SAFETY: the whole of a live buffer.
        let status =
            unsafe { next::clEnqueueFillBuffer(self.handle(), buffer, zeros, width, 0, size, 0, null(), null_mut()) };
        check(status, "clEnqueueFillBuffer")?;
        self.finish()
    }

    /// # Safety
    /// The arguments must describe the whole of a live allocation.
    pub unsafe fn clear_addressed(&self, address: VoidPointer, size: usize, kind: AllocationKind) -> Result<()> {
        let zeros = &raw const ZEROS as VoidPointer;
        let width = pattern_width(size | address as usize);

        // SAFETY: by the caller's promise, and that is the function's type.
        let status = unsafe {
            if kind.is_usm() {
                let platform = device::platform(self.device);
                let fill: UsmFill = device::extension_function(platform, c"clEnqueueMemFillINTEL")?;
                fill(self.handle(), address, zeros, width, size, 0, null(), null_mut())
            } else {
                next::clEnqueueSVMMemFill(self.handle(), address, zeros, width, size, 0, null(), null_mut())
            }
        };
        check(status, "filling memory")?;
        self.finish()
    }
}

/// The widest pattern that divides the size: drivers fill faster with wide ones.
fn pattern_width(size: usize) -> usize {
    1 << (size | size_of_val(&ZEROS)).trailing_zeros()
}
