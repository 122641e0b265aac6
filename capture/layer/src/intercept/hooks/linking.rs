//! Linking programs.

use super::build_ends::{BuildCall, BuildCallback};
use super::tracking::if_created;
use crate::boundary::pointers::{slice, text};
use crate::boundary::table::next;
use crate::boundary::types::{Callback, Handle, VoidPointer};
use crate::objects::build::Builds;
use crate::objects::programs;
use crate::panics::{catch_panic, lock};
use crate::recording::checking::builds::Attempt;
use opencl_sys::CL_SUCCESS;
use std::sync::{Arc, Mutex};

/// A link that is under way. Its callback may come before or after the call returns, and whichever is first records
/// the program.
struct Link {
    builds: Mutex<Option<Builds>>,
    notify: Callback,
    data: usize,
}

impl Link {
    fn track(&self, program: Handle) {
        if_created(program, || {
            // The lock is held until the record exists, since the other thread may make kernels at once.
            let mut builds = lock(&self.builds);
            if let Some(builds) = builds.take() {
                programs::linked(program, builds);
            }
        });
    }
}

pub unsafe extern "C" fn clLinkProgram(
    context: Handle,
    count: u32,
    devices: *const Handle,
    options: *const u8,
    input_count: u32,
    inputs: *const Handle,
    notify: Callback,
    data: VoidPointer,
    status: *mut i32,
) -> Handle {
    let builds = catch_panic(|| {
        programs::linking(slice(devices, count as usize), &text(options), slice(inputs, input_count as usize))
    });
    let build = builds.iter().flatten().next().cloned();
    let attempt = catch_panic(|| Some(Attempt::start("clLinkProgram", build?, &text(options)))).flatten();
    let call = BuildCall::new(attempt, notify, data);
    let (mut notify, mut data) = call.callback();
    let link = Arc::new(Link { builds: Mutex::new(builds), notify, data: data as usize });

    if notify != 0 {
        notify = relay as BuildCallback as Callback;
        // If the driver rejects the call, this reference is never taken back. Drivers differ on when they still call.
        data = Arc::into_raw(Arc::clone(&link)) as VoidPointer;
    }

    // The application need not ask for the status.
    let mut own_status = CL_SUCCESS;
    let status = if status.is_null() { &raw mut own_status } else { status };
    let program = next::clLinkProgram(context, count, devices, options, input_count, inputs, notify, data, status);
    link.track(program);
    call.returned(program, *status);
    program
}

unsafe extern "C" fn relay(program: Handle, link: VoidPointer) {
    let link = Arc::from_raw(link.cast_const().cast::<Link>());
    link.track(program);

    let notify = std::mem::transmute::<Callback, BuildCallback>(link.notify);
    notify(program, link.data as VoidPointer);
}
