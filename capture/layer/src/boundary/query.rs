//! Asks the driver's `clGet*Info` functions for a value, a list or a string.

use super::types::VoidPointer;
use crate::error::{Result, check};
use opencl_sys::CL_SUCCESS;
use std::ptr::null_mut;

/// A `clGet*Info` call that still lacks its last three arguments.
pub trait Query: Fn(usize, VoidPointer, *mut usize) -> i32 {}
impl<F: Fn(usize, VoidPointer, *mut usize) -> i32> Query for F {}

/// Makes a [`Query`] from the start of a call.
macro_rules! query {
    ($function:ident($($arg:expr),*)) => {
        |room: usize, out: $crate::boundary::types::VoidPointer, size_out: *mut usize| {
            // SAFETY: `value` and `list` pass a buffer of the size that they name.
            unsafe { $crate::boundary::table::next::$function($($arg,)* room, out, size_out) }
        }
    };
}
pub(super) use query;

pub fn value<T: Default>(query: impl Query) -> Result<T> {
    let mut value = T::default();
    check(query(size_of::<T>(), (&raw mut value).cast(), null_mut()), "a query")?;
    Ok(value)
}

pub fn list<T: Default + Clone>(query: impl Query) -> Option<Vec<T>> {
    let mut size = 0;
    if query(0, null_mut(), &mut size) != CL_SUCCESS {
        return None;
    }

    let mut items = vec![T::default(); size.div_ceil(size_of::<T>())];
    if size > 0 && query(size, items.as_mut_ptr().cast(), null_mut()) != CL_SUCCESS {
        return None;
    }
    Some(items)
}

pub fn string(query: impl Query) -> Option<String> {
    let bytes = list::<u8>(query)?;
    Some(String::from_utf8_lossy(&bytes).trim_end_matches('\0').trim().into())
}
