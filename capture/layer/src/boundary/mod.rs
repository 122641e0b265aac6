//! Everything that touches OpenCL's C interface. Entry points convert their arguments and call safe Rust.
//!
//! Safety, for all of this module: a hook's pointers are as valid as the specification makes the application
//! promise, and are read only as far as the driver would read them. Handles go only to the driver that gave them.
#![allow(non_snake_case, clippy::too_many_arguments)]

mod api;
pub mod driver;
mod entrances;
mod hooks;
pub mod os;
pub mod snapshot;

use api::with_api;
use std::ffi::{CStr, c_void};
use std::sync::OnceLock;

/// Any OpenCL object. The layer never looks inside one.
pub type Handle = usize;
type Data = *mut c_void;
type Callback = usize;
type ImageFormat = opencl_sys::cl_image_format;
type ImageDesc = opencl_sys::cl_image_desc;

/// What a function returns when the loader does not have it.
trait Unavailable {
    const RESULT: Self;
}

impl Unavailable for i32 {
    const RESULT: Self = opencl_sys::CL_INVALID_OPERATION;
}

impl Unavailable for Handle {
    const RESULT: Self = 0;
}

impl Unavailable for Data {
    const RESULT: Self = std::ptr::null_mut();
}

impl Unavailable for () {
    const RESULT: Self = ();
}

/// What lies below the layer: the next layer, or the real loader.
static NEXT: OnceLock<Table> = OnceLock::new();

macro_rules! declare_table {
    ($($version:literal $name:ident($($arg:ident: $ty:ty),*) -> $result:ty;)*) => {
        #[repr(C)]
        #[derive(Clone, Copy, Default)]
        struct Table {
            $($name: Option<unsafe extern "C" fn($($ty),*) -> $result>,)*
        }

        const NAMES: &[&str] = &[$(concat!(stringify!($name), "\0")),*];

        /// Calls that go down to the driver, past our own hooks.
        #[allow(dead_code, clippy::unused_unit)]
        mod next {
            use super::*;
            $(#[inline]
            pub unsafe fn $name($($arg: $ty),*) -> $result {
                // SAFETY: the table holds this function, and the caller vouches for the arguments.
                NEXT.get().and_then(|next| next.$name).map_or(Unavailable::RESULT, |function| unsafe { function($($arg),*) })
            })*
        }
    };
}
with_api!(declare_table);

const ENTRIES: usize = NAMES.len();

impl Table {
    /// # Safety
    /// Each address must be zero, or the function of its place in the table.
    unsafe fn from_addresses(addresses: [usize; ENTRIES]) -> Self {
        // SAFETY: the table is that many optional function pointers, and zero is None.
        unsafe { std::mem::transmute(addresses) }
    }

    fn addresses(self) -> [usize; ENTRIES] {
        // SAFETY: as above, and any pointer is a valid number.
        unsafe { std::mem::transmute(self) }
    }
}

/// # Safety
/// `items` must be NULL, or point to `count` values.
unsafe fn slice<'a, T>(items: *const T, count: usize) -> &'a [T] {
    // SAFETY: by the caller's promise.
    if items.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(items, count) } }
}

/// # Safety
/// `string` must be NULL, or end in a NUL.
unsafe fn text(string: *const u8) -> String {
    // SAFETY: by the caller's promise.
    if string.is_null() { String::new() } else { unsafe { CStr::from_ptr(string.cast()) }.to_string_lossy().into() }
}

/// A list of names and values, with its closing zero. Empty for NULL.
///
/// # Safety
/// `list` must be NULL, or end in a zero name.
unsafe fn properties<'a>(list: *const u64) -> &'a [u64] {
    // SAFETY: nothing past the closing zero is read.
    unsafe { slice(list, (0..).step_by(2).find(|&at| list.is_null() || *list.add(at) == 0).map_or(0, |end| end + 1)) }
}

/// An empty list must be NULL.
fn list_pointer<T>(items: &[T]) -> *const T {
    if items.is_empty() { std::ptr::null() } else { items.as_ptr() }
}

/// Answers a `clGet*Info` query.
///
/// # Safety
/// The last three arguments must be those of such a query.
unsafe fn answer<T>(value: &[T], room: usize, out: Data, size_out: *mut usize) -> i32 {
    let size = size_of_val(value);
    if !out.is_null() && room < size {
        return opencl_sys::CL_INVALID_VALUE;
    }
    // SAFETY: `out` has room, and `size_out` is NULL or valid.
    unsafe {
        if !out.is_null() {
            out.copy_from(value.as_ptr().cast(), size);
        }
        if let Some(size_out) = size_out.as_mut() {
            *size_out = size;
        }
    }
    opencl_sys::CL_SUCCESS
}
