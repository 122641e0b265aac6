//! On Windows, watches the copies of the loader that come after the first, for launches that the stand-in cannot see.

use crate::boundary::table::{FunctionTable, NAMES};
use crate::boundary::types::Handle;
use crate::objects::kernels::KERNELS;
use crate::os::{loader, shared_page};
use crate::panics::catch_panic;
use opencl_sys::{CL_INVALID_OPERATION, CL_SUCCESS};

/// The end of the message about a way past the stand-in.
pub const ADVICE: &str =
    ", so dispatches may be missing\nrun it without elevation, and with a loader that takes layers";

/// The hooks for each further loader. A detour does not tell where it is from, so each loader has its own.
pub fn hooks_of_each() -> [FunctionTable; 7] {
    [hooks::<1>(), hooks::<2>(), hooks::<3>(), hooks::<4>(), hooks::<5>(), hooks::<6>(), hooks::<7>()]
}

macro_rules! launches {
    ($($name:ident($($arg:ident: $type:ty),*);)*) => {
        fn hooks<const PLACE: usize>() -> FunctionTable {
            FunctionTable { $($name: Some($name::<PLACE>),)* ..FunctionTable::default() }
        }

        $(
            unsafe extern "C" fn $name<const PLACE: usize>(queue: Handle, kernel: Handle, $($arg: $type),*) -> i32 {
                let Some(launch) = originals(PLACE).$name else { return CL_INVALID_OPERATION };
                // SAFETY: the application's call, passed on as it is.
                let status = unsafe { launch(queue, kernel, $($arg),*) };
                if status == CL_SUCCESS {
                    report_if_unknown(kernel);
                }
                status
            }
        )*
    };
}
launches! {
    clEnqueueNDRangeKernel(dimensions: u32, offset: *const usize, global: *const usize, local: *const usize,
        wait_count: u32, wait_list: *const Handle, event: *mut Handle);
    clEnqueueTask(wait_count: u32, wait_list: *const Handle, event: *mut Handle);
}

/// The functions of the loader at this place, without their detours.
fn originals(place: usize) -> FunctionTable {
    let addresses = std::array::from_fn(|entry| loader::original_in(place, NAMES[entry]));
    // SAFETY: each address is zero, or that of the function with the name of its place.
    unsafe { FunctionTable::from_addresses(addresses) }
}

/// A kernel that the layer knows has come through the first loader, which calls this one, or through the layer.
fn report_if_unknown(kernel: Handle) {
    if catch_panic(|| KERNELS.contains(kernel)) == Some(false) {
        shared_page::raise_alarm(&format!("launched a kernel through another copy of OpenCL.dll{ADVICE}"));
    }
}
