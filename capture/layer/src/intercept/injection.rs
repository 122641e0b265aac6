//! On Windows, leads the application's calls to the stand-in, and the layer into its child processes. What
//! gets past that is reported.

use super::loader_layer::attachments;
use super::other_loaders::{self, ADVICE};
use super::stand_in::EXPORTS;
use crate::boundary::table::NAMES;
use crate::os::exit::ExitHook;
use crate::os::libraries::keep_loaded;
use crate::os::loader::Substitutes;
use crate::os::{children, loader, shared_page};
use crate::panics::catch_panic;
use std::iter;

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
    let tables = iter::once(EXPORTS).chain(other_loaders::hooks_of_each());
    let addresses = tables.map(|table| table.addresses().into()).collect();
    // SAFETY: each function is at the place of its name.
    unsafe { loader::stand_in_for_them(Substitutes { names: NAMES, addresses })? };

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
