//! Allocating and freeing memory that kernels reach by its address.

use super::commands::other_command;
use super::tracking::if_created;
use super::zero_fill::clear_addressed;
use crate::boundary::pointers::slice;
use crate::boundary::table::next;
use crate::boundary::types::{Callback, Handle, VoidPointer};
use crate::boundary::{access, device};
use crate::objects::fresh::{self, Fresh, Layout};
use crate::objects::memory;
use crate::panics::catch_panic;
use crate::recording::recorder;
use crate::selection::passed_over;
use clreplay_format::AllocationKind;
use opencl_sys::*;

/// Notes a new SVM or USM allocation, and returns its address. `device` is zero if it belongs to none.
pub unsafe fn track_addressed(
    address: VoidPointer,
    size: usize,
    kind: AllocationKind,
    context: Handle,
    device: Handle,
) -> VoidPointer {
    if_created(address as Handle, || {
        memory::allocated(context, address as usize, size, kind);
        if recorder::zero_fills() {
            let device = if device == 0 { None } else { Some(device) };
            clear_addressed(context, device, address, size, kind);
        }

        if !recorder::is_profiling() && can_follow_writes(context, kind) {
            fresh::add_allocation(address as usize, Fresh::new(size, Layout::Bytes));
            // A kernel may reach it with no further call.
            passed_over::forget_all();
        }
    });
    address
}

/// Whether the host needs a call to write to such memory. Where a plain store works all the same, it only shows by
/// destroying the zeros.
fn can_follow_writes(context: Handle, kind: AllocationKind) -> bool {
    let on_device = matches!(kind, AllocationKind::Svm | AllocationKind::UsmDevice);
    on_device && (recorder::zero_fills() || !device::all_in(context).into_iter().any(access::shares_host_memory))
}

pub unsafe extern "C" fn clSVMAlloc(context: Handle, flags: u64, size: usize, alignment: u32) -> VoidPointer {
    let kind = if flags & CL_MEM_SVM_ATOMICS != 0 {
        AllocationKind::SvmAtomics
    } else if flags & CL_MEM_SVM_FINE_GRAIN_BUFFER != 0 {
        AllocationKind::SvmFine
    } else {
        AllocationKind::Svm
    };
    track_addressed(next::clSVMAlloc(context, flags, size, alignment), size, kind, context, 0)
}

pub unsafe extern "C" fn clSVMFree(context: Handle, address: VoidPointer) {
    catch_panic(|| memory::freeing(address as usize));
    next::clSVMFree(context, address);
}

pub unsafe extern "C" fn clEnqueueSVMFree(
    queue: Handle,
    count: u32,
    addresses: *const VoidPointer,
    free: Callback,
    data: VoidPointer,
    wait_count: u32,
    wait_list: *const Handle,
    event: *mut Handle,
) -> i32 {
    // They are forgotten first, since the addresses may be given out again before the call returns. A callback frees
    // them by itself.
    let mut forgotten = Vec::new();
    if free == 0 {
        catch_panic(|| {
            for &address in slice(addresses, count as usize) {
                if let Some(allocation) = memory::forget(address as usize) {
                    forgotten.push(allocation);
                }
            }
        });
    }

    let enqueue = || next::clEnqueueSVMFree(queue, count, addresses, free, data, wait_count, wait_list, event);
    let status = other_command(queue, enqueue);
    if status != CL_SUCCESS {
        for kept in forgotten {
            memory::restore(kept);
        }
    }
    status
}
