//! Everything in this crate that is specific to the operating system.

use memmap2::{Advice, MmapMut};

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
