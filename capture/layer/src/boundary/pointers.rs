//! Conversions between OpenCL's pointers and Rust's values.

use super::types::{Handle, VoidPointer};
use opencl_sys::{CL_INVALID_VALUE, CL_SUCCESS};
use std::ffi::CStr;
use std::ptr::{null, null_mut};

/// A list, which is empty for NULL.
///
/// # Safety
/// `items` must be NULL, or point to `count` values.
pub unsafe fn slice<'a, T>(items: *const T, count: usize) -> &'a [T] {
    if items.is_null() {
        return &[];
    }
    // SAFETY: by the caller's promise.
    unsafe { std::slice::from_raw_parts(items, count) }
}

/// A string that keeps every byte. It is empty for NULL.
///
/// # Safety
/// `string` must be NULL, or end in a NUL.
pub unsafe fn text(string: *const u8) -> String {
    if string.is_null() {
        return String::new();
    }
    // SAFETY: by the caller's promise.
    clreplay_format::text::from_bytes(unsafe { CStr::from_ptr(string.cast()) }.to_bytes())
}

/// A list of names and values, with its closing zero. It is empty for NULL.
///
/// # Safety
/// `list` must be NULL, or end in a zero name.
pub unsafe fn property_list<'a>(list: *const u64) -> &'a [u64] {
    if list.is_null() {
        return &[];
    }
    // SAFETY: nothing past the closing zero is read.
    unsafe {
        let mut end = 0;
        while *list.add(end) != 0 {
            end += 2;
        }
        slice(list, end + 1)
    }
}

/// A list as the driver takes it: an empty one must be NULL.
pub fn list_pointer<T>(items: &[T]) -> *const T {
    if items.is_empty() { null() } else { items.as_ptr() }
}

/// The place for an enqueue's event as the driver takes it.
pub fn event_pointer(event: Option<&mut Handle>) -> *mut Handle {
    match event {
        Some(event) => event,
        None => null_mut(),
    }
}

/// Answers a `clGet*Info` query.
///
/// # Safety
/// The last three arguments must be those of such a query.
pub unsafe fn answer<T>(value: &[T], room: usize, out: VoidPointer, size_out: *mut usize) -> i32 {
    let size = size_of_val(value);
    if !out.is_null() && room < size {
        return CL_INVALID_VALUE;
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
    CL_SUCCESS
}
