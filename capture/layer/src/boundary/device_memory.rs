//! The memory behind one allocation of a capture.

use super::addressed::AddressedMemory;
use super::memory_info::is_host_readable;
use super::owned::Owned;
use super::types::Handle;
use crate::error::Result;
use clreplay_format::{AllocationKind, Image};
use std::ops::Range;
use std::sync::Arc;

/// Where an allocation's bytes can be read. It keeps a memory object alive.
pub enum DeviceMemory {
    Buffer { object: Owned, range: Range<usize>, host_readable: bool },
    Image { object: Owned, image: Image, host_readable: bool },
    Addressed(Arc<AddressedMemory>),
}

impl DeviceMemory {
    pub fn buffer(object: Handle, range: Range<usize>) -> Result<Self> {
        Ok(Self::Buffer { object: Owned::retain_memory(object)?, range, host_readable: is_host_readable(object)? })
    }

    pub fn image(object: Handle, image: Image) -> Result<Self> {
        Ok(Self::Image { object: Owned::retain_memory(object)?, image, host_readable: is_host_readable(object)? })
    }

    pub fn kind(&self) -> AllocationKind {
        match self {
            Self::Buffer { .. } => AllocationKind::Buffer,
            Self::Image { .. } => AllocationKind::Image,
            Self::Addressed(allocation) => allocation.kind,
        }
    }

    pub fn size(&self) -> usize {
        match self {
            Self::Buffer { range, .. } => range.len(),
            Self::Image { image, .. } => image.size() as usize,
            Self::Addressed(allocation) => allocation.size,
        }
    }

    pub fn address(&self) -> Option<u64> {
        match self {
            Self::Addressed(allocation) => Some(allocation.address as u64),
            _ => None,
        }
    }
}
