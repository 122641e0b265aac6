//! The extension functions that create, change or free an object.

use super::wrappers::wrappers;
use crate::boundary::types::{Handle, VoidPointer};
use crate::intercept::hooks::addressed::track_addressed;
use crate::intercept::hooks::buffers::{NewBuffer, create_buffer};
use crate::intercept::hooks::kernels::track_argument;
use crate::objects::kernels::RawArg;
use crate::objects::memory;
use crate::panics::catch_panic;
use crate::recording::scheduler;
use clreplay_format::AllocationKind;

wrappers! {
    wrapper:

    fn clCreateBufferNV(
        real, context: Handle, flags: u64, vendor_flags: u64, size: usize, host: VoidPointer, status: *mut i32,
    ) -> Handle {
        let new = NewBuffer { context, properties: std::ptr::null(), flags, size, host };
        create_buffer(new, |flags, host| real(context, flags, vendor_flags, size, host, status))
    }

    fn clHostMemAllocINTEL(
        real, context: Handle, properties: *const u64, size: usize, alignment: u32, status: *mut i32,
    ) -> VoidPointer {
        let address = real(context, properties, size, alignment, status);
        track_addressed(address, size, AllocationKind::UsmHost, context, 0)
    }

    fn clDeviceMemAllocINTEL(
        real, context: Handle, device: Handle, properties: *const u64, size: usize, alignment: u32, status: *mut i32,
    ) -> VoidPointer {
        let address = real(context, device, properties, size, alignment, status);
        track_addressed(address, size, AllocationKind::UsmDevice, context, device)
    }

    fn clSharedMemAllocINTEL(
        real, context: Handle, device: Handle, properties: *const u64, size: usize, alignment: u32, status: *mut i32,
    ) -> VoidPointer {
        let address = real(context, device, properties, size, alignment, status);
        track_addressed(address, size, AllocationKind::UsmShared, context, device)
    }

    fn clMemFreeINTEL(real, context: Handle, address: VoidPointer) -> i32 {
        catch_panic(|| memory::freeing(address as usize));
        real(context, address)
    }

    fn clMemBlockingFreeINTEL(real, context: Handle, address: VoidPointer) -> i32 {
        // The driver would wait for the kernels that use it, but knows nothing of their snapshots.
        scheduler::wait_for_all();
        catch_panic(|| memory::freeing(address as usize));
        real(context, address)
    }

    fn clSetKernelArgMemPointerINTEL(real, kernel: Handle, index: u32, address: VoidPointer) -> i32 {
        track_argument(real(kernel, index, address), kernel, index, RawArg::Pointer(address as usize))
    }
}
