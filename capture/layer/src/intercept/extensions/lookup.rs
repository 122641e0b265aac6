//! Answers the application's request for an extension function's address.

use super::{buffered_commands, command_buffers, enqueues, objects};
use crate::boundary::pointers::text;
use crate::boundary::table::next;
use crate::boundary::types::{Handle, VoidPointer};
use crate::objects::contents;
use crate::recording::recorder;

pub unsafe extern "C" fn clGetExtensionFunctionAddress(name: *const u8) -> VoidPointer {
    wrap_if_known(name, next::clGetExtensionFunctionAddress(name))
}

pub unsafe extern "C" fn clGetExtensionFunctionAddressForPlatform(platform: Handle, name: *const u8) -> VoidPointer {
    wrap_if_known(name, next::clGetExtensionFunctionAddressForPlatform(platform, name))
}

unsafe fn wrap_if_known(name: *const u8, address: VoidPointer) -> VoidPointer {
    if address.is_null() {
        return address;
    }

    let name = text(name);
    if let Some(wrapper) = find_wrapper(&name, address) {
        return wrapper;
    }
    if name.starts_with("clCommand") {
        command_buffers::note_unknown_command();
    }
    if name.starts_with("clEnqueue") {
        contents::stop_tracking();
    }
    address
}

fn find_wrapper(name: &str, address: VoidPointer) -> Option<VoidPointer> {
    if recorder::is_profiling()
        && let Some(wrapper) = objects::profiling_wrapper(name, address)
    {
        return Some(wrapper);
    }
    objects::wrapper(name, address)
        .or_else(|| enqueues::wrapper(name, address))
        .or_else(|| command_buffers::wrapper(name, address))
        .or_else(|| buffered_commands::wrapper(name, address))
}
