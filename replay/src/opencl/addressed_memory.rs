//! SVM and USM: memory that kernels reach through plain addresses.

use super::call::{Raw, call};
use super::open_device::OpenDevice;
use crate::error::{Error, Result};
use crate::shortage::as_shortage;
use clreplay_format::AllocationKind;
use log::debug;
use opencl_sys::*;
use std::ptr::{null, null_mut};
use std::rc::Rc;

type UsmAllocate = unsafe extern "C" fn(Raw, Raw, *const u64, usize, u32, *mut i32) -> Raw;
type UsmAllocateHost = unsafe extern "C" fn(Raw, *const u64, usize, u32, *mut i32) -> Raw;
type UsmFree = unsafe extern "C" fn(Raw, Raw) -> i32;
type UsmCopy = unsafe extern "C" fn(Raw, u32, Raw, Raw, usize, u32, *const Raw, *mut Raw) -> i32;

/// An SVM or USM allocation.
pub(crate) struct AddressedMemory {
    device: Rc<OpenDevice>,
    address: Raw,
    size: usize,
    usm: Option<UsmFunctions>,
}

struct UsmFunctions {
    copy: UsmCopy,
    free: UsmFree,
}

impl AddressedMemory {
    /// Allocates memory. No host takes part in a replay, so coarse SVM can stand in for any kind that the device lacks.
    pub(crate) fn new(device: &Rc<OpenDevice>, kind: AllocationKind, size: usize) -> Result<Self> {
        let uses_usm = kind.is_usm() && device.info.limits.usm;
        let address = if uses_usm { allocate_usm(device, kind, size)? } else { allocate_svm(device, kind, size) };
        let usm = if uses_usm { Some(usm_functions(device)?) } else { None };

        if address.is_null() {
            let cause = format!("the device could not allocate {size} bytes of SVM or USM");
            return Err(as_shortage(Error::Replay(cause)));
        }
        Ok(Self { device: Rc::clone(device), address, size, usm })
    }

    pub(crate) fn address(&self) -> usize {
        self.address as usize
    }

    pub(super) fn is_usm(&self) -> bool {
        self.usm.is_some()
    }

    /// Copies bytes in at `offset`, and returns the status.
    pub(super) fn write(&self, offset: usize, bytes: &[u8]) -> Option<i32> {
        assert!(offset + bytes.len() <= self.size);
        self.copy(self.address.wrapping_byte_add(offset), bytes.as_ptr() as Raw, bytes.len())
    }

    /// Copies bytes out from `offset`, and returns the status.
    pub(super) fn read(&self, offset: usize, bytes: &mut [u8]) -> Option<i32> {
        assert!(offset + bytes.len() <= self.size);
        self.copy(bytes.as_mut_ptr().cast(), self.address.wrapping_byte_add(offset), bytes.len())
    }

    fn copy(&self, to: Raw, from: Raw, size: usize) -> Option<i32> {
        let queue = self.device.queue();
        match &self.usm {
            // SAFETY: the callers have checked both ranges, and the copy blocks.
            Some(usm) => Some(unsafe { (usm.copy)(queue, CL_TRUE, to, from, size, 0, null(), null_mut()) }),
            None => call!(clEnqueueSVMMemcpy(queue, CL_TRUE, to, from, size, 0, null(), null_mut())),
        }
    }
}

impl Drop for AddressedMemory {
    fn drop(&mut self) {
        let context = self.device.context();
        if let Some(usm) = &self.usm {
            // SAFETY: our own allocation, and every command on it has finished.
            unsafe { (usm.free)(context, self.address) };
        } else {
            call!(clSVMFree(context, self.address));
        }
    }
}

/// The address of new SVM, or null.
fn allocate_svm(device: &OpenDevice, kind: AllocationKind, size: usize) -> Raw {
    let supported = &device.info.limits.svm;
    let grain = match kind {
        AllocationKind::SvmAtomics if supported.contains(&"atomics") => {
            CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS
        }
        AllocationKind::SvmFine if supported.contains(&"fine") => CL_MEM_SVM_FINE_GRAIN_BUFFER,
        _ => 0,
    };
    if grain == 0 && kind != AllocationKind::Svm {
        debug!("coarse SVM stands in for {kind:?}, which the device lacks");
    }
    call!(clSVMAlloc(device.context(), CL_MEM_READ_WRITE | grain, size, 0)).unwrap_or(null_mut())
}

/// The address of new USM, or null.
fn allocate_usm(device: &OpenDevice, kind: AllocationKind, size: usize) -> Result<Raw> {
    let mut status = CL_SUCCESS;
    if kind == AllocationKind::UsmHost {
        // SAFETY: that is the function's type.
        unsafe {
            let allocate: UsmAllocateHost = device.extension(c"clHostMemAllocINTEL")?;
            return Ok(allocate(device.context(), null(), size, 0, &mut status));
        }
    }

    let name = if kind == AllocationKind::UsmShared { c"clSharedMemAllocINTEL" } else { c"clDeviceMemAllocINTEL" };
    // SAFETY: that is the type of both functions.
    unsafe {
        let allocate: UsmAllocate = device.extension(name)?;
        Ok(allocate(device.context(), device.id(), null(), size, 0, &mut status))
    }
}

fn usm_functions(device: &OpenDevice) -> Result<UsmFunctions> {
    // SAFETY: those are the functions' types.
    unsafe {
        let copy = device.extension(c"clEnqueueMemcpyINTEL")?;
        let free = device.extension(c"clMemFreeINTEL")?;
        Ok(UsmFunctions { copy, free })
    }
}
