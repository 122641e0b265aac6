//! What is particular to Linux.

use memmap2::{Advice, MmapMut};

pub(crate) const LOADER: &str = "libOpenCL.so.1";
pub(crate) const HOW_TO_GET_A_DRIVER: &str = "on Debian or Ubuntu: apt install pocl-opencl-icd";

/// Asks for huge pages: touching fresh memory 4 KiB at a time costs more than filling it.
pub(crate) fn prefer_huge_pages(memory: &MmapMut, offset: usize, length: usize) {
    let _ = memory.advise_range(Advice::HugePage, offset, length);
}

/// Pushes out what a kernel has printed, where its driver leaves that in a buffer of the C library.
#[allow(unsafe_code)]
pub(crate) fn flush_c_streams() {
    // SAFETY: a null pointer stands for every stream.
    unsafe { libc::fflush(std::ptr::null_mut()) };
}
