//! Everything in this crate that is specific to the operating system.

use memmap2::{Advice, MmapMut};

/// The folders in which a driver's compiler may look for headers without being told to.
pub(crate) const SYSTEM_INCLUDE_FOLDERS: [&str; 2] = ["/usr/include", "/usr/local/include"];

/// Asks for huge pages: touching fresh memory 4 KiB at a time costs more than filling it.
pub(crate) fn prefer_huge_pages(memory: &MmapMut, offset: usize, length: usize) {
    let _ = memory.advise_range(Advice::HugePage, offset, length);
}
