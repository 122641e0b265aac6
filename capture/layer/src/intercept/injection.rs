//! On Windows, leads the application's calls to the stand-in, and the layer into its child processes.

use super::stand_in::EXPORTS;
use crate::boundary::table::NAMES;
use crate::os::libraries::keep_loaded;
use crate::os::{children, loader, shared_page};
use crate::panics::catch_panic;

const PROCESS_ATTACH: u32 = 1;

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
    // SAFETY: the table has each function at the place of its name.
    unsafe { loader::stand_in_for_it(NAMES, &EXPORTS.addresses())? };
    children::follow()
}
