//! Leads an application that looks its OpenCL functions up with `dlsym` to the stand-in.

use super::extensions::lookup::{is_wrapped_extension, wrap_if_needed};
use super::stand_in;
use crate::boundary::table;
use crate::boundary::types::VoidPointer;
use crate::os::dlsym::{export_dlsym, system_dlsym};
use crate::os::libraries::clear_linker_error;
use crate::os::loader::{is_in_a_named_loader, is_in_an_opencl_library};
use crate::panics::catch_panic;
use std::ffi::{CStr, c_char};

/// What a loader looks up in each of its drivers. A driver must not be taken for the application's library.
const ASKED_OF_DRIVERS: [&str; 3] =
    ["clGetExtensionFunctionAddress", "clGetExtensionFunctionAddressForPlatform", "clGetPlatformInfo"];

export_dlsym!(look_up);

unsafe extern "C" fn look_up(library: VoidPointer, name: *const c_char) -> VoidPointer {
    // SAFETY: the application's call, passed on as it is.
    let address = unsafe { system_dlsym()(library, name) };
    if address.is_null() {
        return address;
    }

    // SAFETY: it has named a symbol.
    let Ok(name) = unsafe { CStr::from_ptr(name) }.to_str() else { return address };
    if !name.starts_with("cl") {
        return address;
    }

    let substitute = catch_panic(|| substitute(name, address)).flatten();
    clear_linker_error();
    substitute.unwrap_or(address)
}

fn substitute(name: &str, address: VoidPointer) -> Option<VoidPointer> {
    let function = address as usize;
    let entry = table::entry_of(name);
    if (entry.is_none() && !is_wrapped_extension(name)) || !is_in_an_opencl_library(function) {
        return None;
    }

    if !ASKED_OF_DRIVERS.contains(&name) || is_in_a_named_loader(function) {
        stand_in::find_loader(Some(function));
    }
    match entry {
        Some(entry) => stand_in::export_for(entry, function),
        None if stand_in::hooks_library_of(function) => Some(wrap_if_needed(name, address)),
        None => None,
    }
}
