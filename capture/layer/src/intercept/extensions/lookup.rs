//! Answers the application's request for a function's address.

use super::wrappers::{Body, wrap};
use super::{buffered_commands, command_buffers, core_functions, enqueues, objects, unknown, unmodelled};
use crate::boundary::pointers::text;
use crate::boundary::table::next;
use crate::boundary::types::{Handle, VoidPointer};
use crate::panics::catch_panic;

pub unsafe extern "C" fn clGetExtensionFunctionAddress(name: *const u8) -> VoidPointer {
    wrap_if_needed(&text(name), next::clGetExtensionFunctionAddress(name))
}

pub unsafe extern "C" fn clGetExtensionFunctionAddressForPlatform(platform: Handle, name: *const u8) -> VoidPointer {
    wrap_if_needed(&text(name), next::clGetExtensionFunctionAddressForPlatform(platform, name))
}

/// What the application gets in place of the function at `address`.
pub fn wrap_if_needed(name: &str, address: VoidPointer) -> VoidPointer {
    if address.is_null() {
        return address;
    }

    let wrapper = catch_panic(|| {
        let body = match core_functions::entry_of(name) {
            Some(entry) => core_functions::body_for(entry, address as usize)?,
            None => extension_body(name)?,
        };
        Some(wrap(name, address, body))
    });
    wrapper.flatten().unwrap_or(address)
}

/// Whether a name outside the dispatch table may need a wrapper.
#[cfg(unix)]
pub fn is_wrapped_extension(name: &str) -> bool {
    core_functions::entry_of(name).is_some() || extension_body(name).is_some()
}

fn extension_body(name: &str) -> Option<Body> {
    objects::wrapper(name)
        .or_else(|| enqueues::wrapper(name))
        .or_else(|| enqueues::dispatch_wrapper(name))
        .or_else(|| command_buffers::wrapper(name))
        .or_else(|| buffered_commands::wrapper(name))
        .or_else(|| unmodelled::wrapper(name))
        .or_else(|| unknown::wrapper(name))
}
