//! What the driver says about a memory object.

use super::query::{query, value};
use super::types::Handle;
use crate::error::Result;
use crate::panics::lock;
use clreplay_format::ImageKind;
use opencl_sys::*;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

/// For each view, the object that the application made it from. Intel's runtime refuses queries about one that the
/// application has released, and for a view of SVM it names an object of its own.
static PARENTS: Mutex<BTreeMap<Handle, Arc<MemoryInfo>>> = Mutex::new(BTreeMap::new());

/// A buffer, an image or a pipe, as the driver describes it.
#[derive(Clone)]
pub struct MemoryInfo {
    pub handle: Handle,
    pub size: usize,
    /// The buffer or image that this is a view of.
    pub parent: Option<Arc<MemoryInfo>>,
    /// Where a sub-buffer starts in its parent.
    pub offset: usize,
    /// The memory that the application lent with `CL_MEM_USE_HOST_PTR`, or zero.
    pub host_pointer: usize,
    pub(super) flags: u64,
    pub(super) kind: u32,
}

impl MemoryInfo {
    pub fn query(handle: Handle) -> Result<Self> {
        let kind = value(query!(clGetMemObjectInfo(handle, CL_MEM_TYPE)))?;
        let flags: u64 = value(query!(clGetMemObjectInfo(handle, CL_MEM_FLAGS)))?;
        let host_pointer = if flags & CL_MEM_USE_HOST_PTR != 0 { word(handle, CL_MEM_HOST_PTR)? } else { 0 };

        let mut parent = lock(&PARENTS).get(&handle).cloned();
        if parent.is_none()
            && let Some(named) = parent_of(handle, kind)
        {
            match Self::query(named) {
                Ok(info) => parent = Some(Arc::new(info)),
                // Its address says where it lies.
                Err(_) if host_pointer != 0 => {}
                Err(error) => return Err(error),
            }
        }

        let is_sub_buffer = kind == CL_MEM_OBJECT_BUFFER && parent.is_some();
        let offset = if is_sub_buffer { word(handle, CL_MEM_OFFSET)? } else { 0 };
        let size = word(handle, CL_MEM_SIZE)?;
        Ok(Self { handle, size, parent, offset, host_pointer, flags, kind })
    }

    /// The object that is no view of another, and where this one starts in it.
    pub fn outermost(&self) -> (&Self, usize) {
        let mut outermost = self;
        let mut start = 0;
        while let Some(parent) = &outermost.parent {
            start += outermost.offset;
            outermost = parent;
        }
        (outermost, start)
    }

    pub fn is_buffer(&self) -> bool {
        self.kind == CL_MEM_OBJECT_BUFFER
    }
}

/// Notes what a new view was made from, while the application still holds that.
pub fn remember_parent(view: Handle, parent: Handle) {
    if let Ok(parent) = MemoryInfo::query(parent) {
        lock(&PARENTS).insert(view, Arc::new(parent));
    }
}

/// Forgets the parent of an earlier object with this handle.
pub fn forget_parent(object: Handle) {
    lock(&PARENTS).remove(&object);
}

fn word(object: Handle, name: u32) -> Result<usize> {
    value(query!(clGetMemObjectInfo(object, name)))
}

fn parent_of(object: Handle, kind: u32) -> Option<Handle> {
    let mut parent = word(object, CL_MEM_ASSOCIATED_MEMOBJECT).unwrap_or(0);
    if parent == 0 && ImageKind::from_value(kind).is_some() {
        parent = value(query!(clGetImageInfo(object, CL_IMAGE_BUFFER))).unwrap_or(0);
    }
    if parent == 0 { None } else { Some(parent) }
}

/// Whether the flags of an object, and of all that it is a view of, let the host read it.
pub(super) fn is_host_readable(object: Handle) -> Result<bool> {
    let info = MemoryInfo::query(object)?;
    let mut lineage = std::iter::successors(Some(&info), |info| info.parent.as_deref());
    Ok(lineage.all(|info| info.flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY) == 0))
}
