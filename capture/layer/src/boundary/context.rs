//! References to contexts.

use super::owned::Owned;
use super::query::{query, value};
use super::table::next;
use super::types::Handle;
use opencl_sys::CL_CONTEXT_REFERENCE_COUNT;

/// One reference to a context, released on drop.
pub struct OwnedContext {
    _reference: Owned,
}

impl OwnedContext {
    /// Takes a reference that the application has given up.
    pub fn adopt(context: Handle) -> Self {
        Self { _reference: Owned::adopt(context, next::clReleaseContext) }
    }
}

pub fn has_one_reference(context: Handle) -> bool {
    value(query!(clGetContextInfo(context, CL_CONTEXT_REFERENCE_COUNT))).is_ok_and(|count: u32| count == 1)
}
