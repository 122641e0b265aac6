//! The environment variable that names a loader's layers.

use clreplay_protocol::LAYERS_VARIABLE;
use std::env;

const OPENCL_LAYERS: &str = "OPENCL_LAYERS";

/// Repairs the list. ocl-icd overwrites each `:` in place, so child processes would lose the user's own layers.
pub fn restore_layer_list() {
    let Some(whole) = env::var_os(LAYERS_VARIABLE) else { return };
    let Some(left) = env::var_os(OPENCL_LAYERS) else { return };

    let lost = whole.as_encoded_bytes().strip_prefix(left.as_encoded_bytes());
    if lost.is_some_and(|lost| lost.starts_with(b":")) {
        // SAFETY: the variable exists, so the C library only swaps one pointer, and frees nothing.
        unsafe { env::set_var(OPENCL_LAYERS, whole) };
    }
}
