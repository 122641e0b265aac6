//! The table of OpenCL's functions, and the calls through the one below the layer.

use super::api::with_api;
use super::types::{Callback, Handle, ImageDesc, ImageFormat, VoidPointer};
use std::cell::Cell;
use std::ffi::CStr;
use std::mem::offset_of;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// What lies below the layer: the next layer, or the real loader.
static NEXT: OnceLock<FunctionTable> = OnceLock::new();

/// Says where [`next`] leads. Any loader's table reaches the driver of any object, so the first one serves them all.
pub fn set_next(table: FunctionTable) {
    NEXT.get_or_init(|| table);
}

/// Whether any thread has had a diversion. Until then, no call looks for one.
static ANY_DIVERSION: AtomicBool = AtomicBool::new(false);
thread_local!(static DIVERSION: Cell<Option<Diversion>> = const { Cell::new(None) });

/// Another address for one entry of the table.
#[derive(Clone, Copy)]
struct Diversion {
    entry: usize,
    function: usize,
}

/// Runs a hook, whose calls through [`next`] to this entry go to `function`.
///
/// # Safety
/// `function` must have the type of that entry.
pub unsafe fn diverted<R>(entry: usize, function: usize, hook: impl FnOnce() -> R) -> R {
    if !ANY_DIVERSION.load(Relaxed) {
        ANY_DIVERSION.store(true, Relaxed);
    }
    with_diversion(Some(Diversion { entry, function }), hook)
}

fn with_diversion<R>(diversion: Option<Diversion>, work: impl FnOnce() -> R) -> R {
    let outer = DIVERSION.replace(diversion);
    let result = work();
    DIVERSION.set(outer);
    result
}

#[inline]
fn diversion_of(entry: usize) -> Option<usize> {
    if !ANY_DIVERSION.load(Relaxed) {
        return None;
    }
    let diversion = DIVERSION.get()?;
    if diversion.entry == entry { Some(diversion.function) } else { None }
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
                    type Function = unsafe extern "C" fn($($type),*) -> $result;
                    if let Some(function) = diversion_of(offset_of!(FunctionTable, $name) / size_of::<usize>()) {
                        // SAFETY: as `diverted` and this function's caller promise.
                        let call = || unsafe { std::mem::transmute::<usize, Function>(function)($($arg),*) };
                        // The application's callbacks may run in there, and their calls are not diverted.
                        return with_diversion(None, call);
                    }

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

/// The place of a function in the table.
pub fn entry_of(name: &str) -> Option<usize> {
    NAMES.iter().position(|known| known.to_bytes() == name.as_bytes())
}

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
