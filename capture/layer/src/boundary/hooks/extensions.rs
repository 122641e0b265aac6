//! Extension functions bypass the dispatch table, so the addresses that the application asks for are wrapped.

use super::enqueues::other_command;
use super::memory::{create_buffer, track_addressed};
use super::{command_buffers, kernels, programs, queues};
use crate::boundary::{Data, Handle, next, text};
use crate::memory;
use crate::recorder::{Recorder, guard};
use clreplay_format::AllocationKind::{UsmDevice, UsmHost, UsmShared};

/// A wrapper has no way to learn which platform's function it stands for, so each gets a copy of its own.
pub(super) const PLATFORMS: usize = 6;

/// Gives the wrapper for `address`, which calls `body` with `real` set to that function.
macro_rules! wrap {
    ($address:expr, |$real:ident, $($arg:ident: $ty:ty),*| -> $result:ty $body:block) => {{
        use std::sync::atomic::{AtomicUsize, Ordering};
        use $crate::boundary::hooks::extensions::{PLATFORMS, slot_for};
        type Function = unsafe extern "C" fn($($ty),*) -> $result;
        static REAL: [AtomicUsize; PLATFORMS] = [const { AtomicUsize::new(0) }; PLATFORMS];
        #[inline(never)]
        unsafe fn body($real: Function, $($arg: $ty),*) -> $result $body
        unsafe extern "C" fn wrapper<const SLOT: usize>($($arg: $ty),*) -> $result {
            body(std::mem::transmute::<usize, Function>(REAL[SLOT].load(Ordering::Acquire)), $($arg),*)
        }
        let wrappers: [Function; PLATFORMS] = [wrapper::<0>, wrapper::<1>, wrapper::<2>, wrapper::<3>, wrapper::<4>, wrapper::<5>];
        slot_for(&REAL, $address).map_or($address, |slot| wrappers[slot] as Data)
    }};
}
pub(super) use wrap;

pub(super) fn slot_for(slots: &[std::sync::atomic::AtomicUsize], address: Data) -> Option<usize> {
    use std::sync::atomic::Ordering::{AcqRel, Acquire};
    let address = address as usize;
    let slot = slots
        .iter()
        .position(|slot| slot.compare_exchange(0, address, AcqRel, Acquire).err().is_none_or(|held| held == address));
    if slot.is_none() {
        guard(|recorder| recorder.fail(format_args!("more than {PLATFORMS} platforms offer one extension function")));
    }
    slot
}

pub(super) unsafe extern "C" fn clGetExtensionFunctionAddress(name: *const u8) -> Data {
    wrapped(name, next::clGetExtensionFunctionAddress(name))
}

pub(super) unsafe extern "C" fn clGetExtensionFunctionAddressForPlatform(platform: Handle, name: *const u8) -> Data {
    wrapped(name, next::clGetExtensionFunctionAddressForPlatform(platform, name))
}

unsafe fn wrapped(name: *const u8, address: Data) -> Data {
    if address.is_null() {
        return address;
    }
    // Every argument of an OpenCL function fits a register, so those that are only passed on need no exact type.
    macro_rules! counted {
        ($($arg:ident)*) => {
            wrap!(address, |real, queue: Handle, $($arg: usize),*| -> i32 { other_command(queue, || real(queue, $($arg),*)) })
        };
    }
    macro_rules! allocator {
        ($kind:ident) => {
            wrap!(address, |real,
                            context: Handle,
                            device: Handle,
                            list: Data,
                            size: usize,
                            align: u32,
                            status: Data|
             -> Data {
                track_addressed(real(context, device, list, size, align, status), size, $kind, context, device)
            })
        };
    }
    macro_rules! unknown_setter {
        () => {
            wrap!(address, |real, kernel: Handle, index: u32, value: usize| -> i32 {
                kernels::set_unseen(real(kernel, index, value), kernel, index)
            })
        };
    }
    match text(name).as_str() {
        "clCreateProgramWithILKHR" => {
            wrap!(address, |real, context: Handle, il: Data, size: usize, status: Data| -> Handle {
                programs::created_from_il(real(context, il, size, status), il, size)
            })
        }
        "clCreateBufferWithPropertiesINTEL" => {
            wrap!(address, |real,
                            context: Handle,
                            list: *const u64,
                            flags: u64,
                            size: usize,
                            host: Data,
                            status: Data|
             -> Handle {
                create_buffer((context, list, flags, size, host), |flags, host| {
                    real(context, list, flags, size, host, status)
                })
            })
        }
        "clCreateBufferNV" => wrap!(address, |real,
                                              context: Handle,
                                              flags: u64,
                                              more: u64,
                                              size: usize,
                                              host: Data,
                                              status: Data|
         -> Handle {
            create_buffer((context, std::ptr::null(), flags, size, host), |flags, host| {
                real(context, flags, more, size, host, status)
            })
        }),
        "clCreateCommandQueueWithPropertiesKHR" if guard(Recorder::is_profiling) == Some(true) => {
            wrap!(address, |real, context: Handle, device: Handle, list: *const u64, status: Data| -> Handle {
                queues::create_with_properties(list, |list| real(context, device, list, status))
            })
        }
        "clHostMemAllocINTEL" => {
            wrap!(address, |real, context: Handle, list: Data, size: usize, align: u32, status: Data| -> Data {
                track_addressed(real(context, list, size, align, status), size, UsmHost, context, 0)
            })
        }
        "clDeviceMemAllocINTEL" => allocator!(UsmDevice),
        "clSharedMemAllocINTEL" => allocator!(UsmShared),
        "clMemFreeINTEL" => wrap!(address, |real, context: Handle, pointer: Data| -> i32 {
            guard(|_| memory::freeing(pointer as usize));
            real(context, pointer)
        }),
        "clMemBlockingFreeINTEL" => wrap!(address, |real, context: Handle, pointer: Data| -> i32 {
            // The driver would wait for the kernels that use it, but knows nothing of their snapshots.
            crate::jobs::finish_all();
            guard(|_| memory::freeing(pointer as usize));
            real(context, pointer)
        }),
        "clSetKernelArgMemPointerINTEL" => wrap!(address, |real, kernel: Handle, index: u32, pointer: Data| -> i32 {
            kernels::pointer_set(real(kernel, index, pointer), kernel, index, pointer)
        }),
        "clSetKernelArgDevicePointerEXT" => unknown_setter!(),
        "clSetKernelArgSVMPointerARM" => unknown_setter!(),
        "clEnqueueMemcpyINTEL" => counted!(a b c d e f g),
        "clEnqueueMemFillINTEL" => counted!(a b c d e f g),
        "clEnqueueMemsetINTEL" => counted!(a b c d e f),
        "clEnqueueMigrateMemINTEL" => counted!(a b c d e f),
        "clEnqueueMemAdviseINTEL" => counted!(a b c d e f),
        "clEnqueueWaitSemaphoresKHR" => counted!(a b c d e f),
        "clEnqueueSignalSemaphoresKHR" => counted!(a b c d e f),
        "clEnqueueAcquireExternalMemObjectsKHR" => counted!(a b c d e),
        "clEnqueueReleaseExternalMemObjectsKHR" => counted!(a b c d e),
        name => command_buffers::wrapped(name, address),
    }
}
