//! The table of OpenCL's functions, and the calls through the one below the layer.

use super::api::with_api;
use super::types::{Callback, Handle, ImageDesc, ImageFormat, VoidPointer};
use std::ffi::CStr;
use std::sync::OnceLock;

/// What lies below the layer: the next layer, or the real loader.
static NEXT: OnceLock<FunctionTable> = OnceLock::new();

/// Says where [`next`] leads. Any loader's table reaches the driver of any object, so the first one serves them all.
pub fn set_next(table: FunctionTable) {
    NEXT.get_or_init(|| table);
}

/// What a function returns when the loader does not have it.
pub trait Unavailable {
    const RESULT: Self;
}

impl Unavailable for i32 {
    const RESULT: Self = opencl_sys::CL_INVALID_OPERATION;
}

impl Unavailable for Handle {
    const RESULT: Self = 0;
}

impl Unavailable for VoidPointer {
    const RESULT: Self = std::ptr::null_mut();
}

impl Unavailable for () {
    const RESULT: Self = ();
}

const fn c_string(text: &str) -> &CStr {
    match CStr::from_bytes_with_nul(text.as_bytes()) {
        Ok(string) => string,
        Err(_) => panic!("a name ends in its only NUL"),
    }
}

macro_rules! declare_table {
    ($($version:literal $name:ident($($arg:ident: $type:ty),*) -> $result:ty;)*) => {
        /// The ICD dispatch table.
        #[repr(C)]
        #[derive(Clone, Copy, Default)]
        pub struct FunctionTable {
            $(pub $name: Option<unsafe extern "C" fn($($type),*) -> $result>,)*
        }

        /// The name of each entry of the table.
        pub const NAMES: &[&CStr] = &[$(c_string(concat!(stringify!($name), "\0"))),*];

        /// Calls that go down to the driver, past our own hooks.
        #[allow(dead_code, clippy::unused_unit)]
        pub mod next {
            use super::*;
            $(
                #[inline]
                pub unsafe fn $name($($arg: $type),*) -> $result {
                    match NEXT.get().and_then(|next| next.$name) {
                        // SAFETY: the table holds this function, and the caller vouches for the arguments.
                        Some(function) => unsafe { function($($arg),*) },
                        None => Unavailable::RESULT,
                    }
                }
            )*
        }
    };
}
with_api!(declare_table);

pub const ENTRIES: usize = NAMES.len();

impl FunctionTable {
    /// # Safety
    /// Each address must be zero, or the function of its place in the table.
    pub unsafe fn from_addresses(addresses: [usize; ENTRIES]) -> Self {
        // SAFETY: the table is that many optional function pointers, and zero is None.
        unsafe { std::mem::transmute(addresses) }
    }

    pub fn addresses(self) -> [usize; ENTRIES] {
        // SAFETY: as above, and any pointer is a valid number.
        unsafe { std::mem::transmute(self) }
    }

    /// This table, with a hook in place of each of its functions that has one.
    pub fn with_hooks(self, hooks: Self) -> Self {
        let mut addresses = self.addresses();
        for (address, hook) in addresses.iter_mut().zip(hooks.addresses()) {
            if *address != 0 && hook != 0 {
                *address = hook;
            }
        }
        // SAFETY: each place keeps its own function, or gets the hook for it.
        unsafe { Self::from_addresses(addresses) }
    }
}
