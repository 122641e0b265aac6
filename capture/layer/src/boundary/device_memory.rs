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
    Buffer {
        object: Owned,
        range: Range<usize>,
        host_readable: bool,
    },
    Image {
        object: Owned,
        image: Image,
        host_readable: bool,
    },
    /// A part of a buffer that can only be read through its views.
    Pieces {
        size: usize,
        pieces: Vec<Piece>,
    },
    Addressed(Arc<AddressedMemory>),
}

/// A sub-buffer or an image, and where its rows lie in the whole. A sub-buffer is one row.
pub struct Piece {
    pub(super) memory: DeviceMemory,
    pub(super) offset: usize,
    pub(super) row_size: usize,
    pub(super) row_pitch: usize,
}

impl Piece {
    pub fn buffer(object: Handle, range: Range<usize>) -> Result<Self> {
        let memory = DeviceMemory::buffer(object, 0..range.len())?;
        Ok(Self { memory, offset: range.start, row_size: range.len(), row_pitch: range.len() })
    }

    pub fn image(object: Handle, image: Image, offset: usize) -> Result<Self> {
        let packed = Image { row_pitch: None, ..image };
        let memory = DeviceMemory::image(object, packed)?;
        Ok(Self { memory, offset, row_size: packed.row_size() as usize, row_pitch: image.row_size() as usize })
    }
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
            Self::Buffer { .. } | Self::Pieces { .. } => AllocationKind::Buffer,
            Self::Image { .. } => AllocationKind::Image,
            Self::Addressed(allocation) => allocation.kind,
        }
    }

    pub fn size(&self) -> usize {
        match self {
            Self::Buffer { range, .. } => range.len(),
            Self::Image { image, .. } => image.size() as usize,
            Self::Pieces { size, .. } => *size,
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
