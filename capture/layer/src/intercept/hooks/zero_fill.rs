//! Makes new memory start as zeros, so that captures are the same in every run.

use super::events::in_callback;
use super::memory_objects::track_memory;
use crate::boundary::pointers::property_list;
use crate::boundary::side_queue::SideQueue;
use crate::boundary::types::{Handle, VoidPointer};
use crate::boundary::{device, host_memory};
use crate::log::debug;
use clreplay_format::AllocationKind;
use opencl_sys::*;

const DEVICE_ACCESS: u64 = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY | CL_MEM_KERNEL_READ_AND_WRITE;
const HOST_ACCESS: u64 = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
const ORDINARY_FLAGS: u64 = DEVICE_ACCESS | HOST_ACCESS | CL_MEM_ALLOC_HOST_PTR;

/// Whether a new object has undefined content, and nothing unusual about it.
pub unsafe fn starts_undefined(properties: *const u64, flags: u64, host: VoidPointer) -> bool {
    let is_ordinary = flags & !ORDINARY_FLAGS == 0 && property_list(properties).len() <= 1;
    host.is_null() && is_ordinary
}

/// Creates an object from zeros. If that fails, the application's own call gives it the error that it is due.
pub unsafe fn create_from_zeros(
    size: usize,
    flags: u64,
    create: impl Fn(u64, VoidPointer) -> Handle,
) -> Option<Handle> {
    if size == 0 || flags == 0 {
        return None;
    }

    let mut zeros = host_memory::zeros(size).ok()?;
    let object = create(flags | CL_MEM_COPY_HOST_PTR, zeros.as_mut_ptr().cast());
    if object == 0 { None } else { Some(track_memory(object, true)) }
}

pub fn clear_buffer(context: Handle, buffer: Handle, size: usize) {
    if let Some(side_queue) = side_queue(context, None)
        && let Err(error) = side_queue.clear_buffer(buffer, size)
    {
        debug!("a new buffer of {size} bytes is not filled with zeros: {error}");
    }
}

pub unsafe fn clear_addressed(
    context: Handle,
    device: Option<Handle>,
    address: VoidPointer,
    size: usize,
    kind: AllocationKind,
) {
    let on_device = matches!(kind, AllocationKind::Svm | AllocationKind::UsmDevice);
    if !on_device || device::all_in(context).into_iter().all(device::is_cpu) {
        address.write_bytes(0, size);
    } else if !in_callback()
        && let Some(side_queue) = side_queue(context, device)
        && let Err(error) = side_queue.clear_addressed(address, size, kind)
    {
        debug!("a new allocation of {size} bytes is not filled with zeros: {error}");
    }
}

/// A queue that can fill memory, on this device or else on the context's first.
fn side_queue(context: Handle, device: Option<Handle>) -> Option<SideQueue> {
    let device = device.or_else(|| device::all_in(context).first().copied())?;
    if !device::has_opencl_1_2(device) {
        return None;
    }
    SideQueue::new(context, device).ok()
}
