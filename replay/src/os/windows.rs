//! What is particular to Windows.

use memmap2::MmapMut;
use std::ffi::{c_int, c_void};
use std::{mem, ptr};
use windows_sys::Win32::System::LibraryLoader::{GetModuleHandleW, GetProcAddress};
use windows_sys::core::{s, w};

pub(crate) const LOADER: &str = "OpenCL.dll";
pub(crate) const HOW_TO_GET_A_DRIVER: &str =
    "install your GPU's driver, or Intel's CPU Runtime for OpenCL Applications";

/// Does nothing, since large pages take a privilege here.
pub(crate) fn prefer_huge_pages(_memory: &MmapMut, _offset: usize, _length: usize) {}

/// Pushes out what a kernel has printed, where its driver leaves that in a buffer of one of the system's C libraries.
pub(crate) fn flush_c_streams() {
    type Flush = Option<unsafe extern "C" fn(*mut c_void) -> c_int>;
    for name in [w!("ucrtbase"), w!("msvcrt")] {
        // SAFETY: that is the function's type, and a null pointer stands for every stream.
        unsafe {
            let library = GetModuleHandleW(name);
            if library.is_null() {
                continue;
            }
            let flush: Flush = mem::transmute(GetProcAddress(library, s!("fflush")));
            if let Some(flush) = flush {
                flush(ptr::null_mut());
            }
        }
    }
}
