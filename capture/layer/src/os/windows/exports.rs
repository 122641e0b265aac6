//! Reads the exports of a library as it lies in memory. `GetProcAddress` might start one that is still being loaded.

use std::ffi::CStr;
use windows_sys::Win32::System::Diagnostics::Debug::{IMAGE_DIRECTORY_ENTRY_EXPORT, IMAGE_NT_HEADERS64};
use windows_sys::Win32::System::SystemServices::{IMAGE_DOS_HEADER, IMAGE_EXPORT_DIRECTORY};

/// The address of each of these names, or zero where the library has no code of its own for it.
///
/// # Safety
/// A library of 64 bits must lie at `base`.
pub(super) unsafe fn addresses_of(base: usize, names: &[&CStr]) -> Vec<usize> {
    let at = |offset: u32| (base + offset as usize) as *const u8;
    let mut addresses = vec![0; names.len()];

    // SAFETY: the system has mapped the library by these very headers.
    unsafe {
        let start = &*at(0).cast::<IMAGE_DOS_HEADER>();
        let headers = at(start.e_lfanew as u32).cast::<IMAGE_NT_HEADERS64>().read_unaligned();
        let place = headers.OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_EXPORT as usize];
        if place.Size == 0 {
            return addresses;
        }

        let exports = at(place.VirtualAddress).cast::<IMAGE_EXPORT_DIRECTORY>().read_unaligned();
        for index in 0..exports.NumberOfNames as usize {
            let name = at(at(exports.AddressOfNames).cast::<u32>().add(index).read_unaligned());
            let name = CStr::from_ptr(name.cast());
            let ordinal = at(exports.AddressOfNameOrdinals).cast::<u16>().add(index).read_unaligned();
            let function = at(exports.AddressOfFunctions).cast::<u32>().add(ordinal.into()).read_unaligned();

            // Such an entry only names another library's function.
            let is_forwarded = function.wrapping_sub(place.VirtualAddress) < place.Size;
            if !is_forwarded && let Some(position) = names.iter().position(|wanted| *wanted == name) {
                addresses[position] = at(function) as usize;
            }
        }
    }
    addresses
}
