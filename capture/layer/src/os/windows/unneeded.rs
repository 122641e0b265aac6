//! The work that only Linux calls for.

/// Windows has no `fork`.
pub mod fork {
    pub fn at_fork(_before: extern "C" fn(), _in_parent: extern "C" fn(), _in_child: extern "C" fn()) {}

    pub fn in_each_child(_handler: extern "C" fn()) {}
}

/// Its loader leaves the list of layers as it is.
pub mod layer_list {
    pub fn restore_layer_list() {}
}

/// It has no `ulimit`.
pub mod memory {
    pub fn is_limited() -> bool {
        false
    }

    pub fn left() -> Option<usize> {
        None
    }
}

/// It has no ThreadSanitizer.
pub mod sanitizers {
    pub fn show_hand_over() {}
}

/// Its loader does not call its own exports.
pub mod self_calls {
    pub fn rebind_self_calls(_function: usize, _names: &[&std::ffi::CStr]) {}
}
