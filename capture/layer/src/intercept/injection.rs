//! On Windows, leads the application's calls to the stand-in, and the layer into its child processes. What
//! gets past that is reported.

use super::loader_layer::attachments;
use super::stand_in::EXPORTS;
use crate::boundary::table::NAMES;
use crate::boundary::types::Handle;
use crate::objects::kernels::KERNELS;
use crate::os::exit::ExitHook;
use crate::os::libraries::keep_loaded;
use crate::os::loader::Substitutes;
use crate::os::{children, loader, shared_page};
use crate::panics::catch_panic;
use opencl_sys::CL_SUCCESS;
use std::ffi::CStr;

const PROCESS_ATTACH: u32 = 1;
const LAUNCH: &CStr = c"clEnqueueNDRangeKernel";
const ADVICE: &str = ", so dispatches may be missing\nrun it without elevation, and with a loader that takes layers";

type Launch = unsafe extern "C" fn(
    Handle,
    Handle,
    u32,
    *const usize,
    *const usize,
    *const usize,
    u32,
    *const Handle,
    *mut Handle,
) -> i32;

#[unsafe(no_mangle)]
extern "system" fn DllMain(this_library: usize, reason: u32, _reserved: usize) -> i32 {
    if reason == PROCESS_ATTACH {
        // A loader frees its layers at exit, and calls may still arrive.
        keep_loaded(&[this_library]);
        if let Some(Err(cause)) = catch_panic(get_in) {
            shared_page::raise_alarm(&format!("cannot take the layer: {cause}"));
        }
    }
    1
}

fn get_in() -> Result<(), String> {
    if !shared_page::is_injected() {
        return Ok(());
    }
    let all = Substitutes { names: NAMES, addresses: EXPORTS.addresses().into() };
    let launch: Launch = launch_through_second_loader;
    let launches = Substitutes { names: &[LAUNCH], addresses: vec![launch as usize] };
    // SAFETY: each function is at the place of its name.
    unsafe { loader::stand_in_for_them([all, launches])? };

    if loader::has_been_used() {
        static EXIT_HOOK: ExitHook = ExitHook::new(own_up_to_coming_late);
        EXIT_HOOK.register();
    }
    children::follow()
}

/// It waits for the end, since a loader that takes the layer also loads its drivers first.
extern "C" fn own_up_to_coming_late() {
    if attachments() == 0 {
        shared_page::raise_alarm(&format!("used OpenCL while its DLLs were starting, before the layer was in{ADVICE}"));
    }
}

/// A kernel that the layer knows has come through the first loader, which calls this one, or through the layer.
unsafe extern "C" fn launch_through_second_loader(
    queue: Handle,
    kernel: Handle,
    dimensions: u32,
    offset: *const usize,
    global: *const usize,
    local: *const usize,
    wait_count: u32,
    wait_list: *const Handle,
    event: *mut Handle,
) -> i32 {
    // SAFETY: the application's call, passed on as it is.
    let status = unsafe {
        let launch = std::mem::transmute::<usize, Launch>(loader::in_second_loader(LAUNCH));
        launch(queue, kernel, dimensions, offset, global, local, wait_count, wait_list, event)
    };
    if status == CL_SUCCESS && catch_panic(|| KERNELS.contains(kernel)) == Some(false) {
        shared_page::raise_alarm(&format!("launched a kernel through a second copy of OpenCL.dll{ADVICE}"));
    }
    status
}
