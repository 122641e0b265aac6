//! What the driver says about who can write to memory.

use super::device;
use super::query::{query, value};
use super::queue::Queue;
use super::types::Handle;
use opencl_sys::*;

/// Whether a kernel's parameter is declared so that nothing is written through it. False if the driver does not say.
pub fn is_read_only(queue: Handle, kernel: Handle, index: usize) -> bool {
    if !Queue::query(queue).is_ok_and(|queue| device::has_opencl_1_2(queue.device)) {
        return false;
    }

    let index = index as u32;
    let Ok(space) = value::<u32>(query!(clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER))) else {
        return false;
    };
    let access = value::<u32>(query!(clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER)));
    let qualifiers = value::<u64>(query!(clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER)));

    space == CL_KERNEL_ARG_ADDRESS_CONSTANT
        || access.is_ok_and(|access| access == CL_KERNEL_ARG_ACCESS_READ_ONLY)
        || qualifiers.is_ok_and(|qualifiers| qualifiers & u64::from(CL_KERNEL_ARG_TYPE_CONST) != 0)
}

/// Whether a plain store of the host may reach a device's memory, though the specification asks for a call.
pub fn shares_host_memory(device: Handle) -> bool {
    let unified = value::<u32>(query!(clGetDeviceInfo(device, CL_DEVICE_HOST_UNIFIED_MEMORY)));
    device::is_cpu(device) || !unified.is_ok_and(|unified| unified == CL_FALSE)
}

/// The bytes of one pixel of an image.
pub fn pixel_size(image: Handle) -> Option<usize> {
    value(query!(clGetImageInfo(image, CL_IMAGE_ELEMENT_SIZE))).ok()
}
