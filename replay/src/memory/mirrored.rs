//! One allocation on the device, with its mirror on the host.

use super::guard::{GUARD_SIZE, Overrun, changed_offsets, fill_zones};
use super::streamed::{self, Streamed};
use crate::error::{Error, Result};
use crate::opencl::{AddressedMemory, DeviceMemory, MemoryObject, OpenDevice, Staging};
use crate::os;
use crate::shortage::as_shortage;
use clreplay_format::{CHUNK_SIZE, Hash, Image};
use memmap2::MmapMut;
use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;

/// How far guarded data lies from where it would, so that a result which depends on an address shows that.
const GUARDED_SHIFT: usize = 0x7f80;

/// Memory on the device, and the host's copy of it.
pub(crate) struct MirroredMemory {
    // Dropped before the mirror, which a CPU device uses as the buffer itself.
    pub(super) on_device: DeviceMemory,
    mirror: MmapMut,
    /// Where the allocation's own bytes lie in the mirror.
    data: Range<usize>,
    /// The bytes on each side of the data that belong to the device's object too.
    pub(super) guard: usize,
    /// While this is set, the mirror stays untouched, and so takes no memory.
    staging: Option<Rc<Staging>>,
    /// The hash of each chunk, where it is known what the device has, and any mirror in use has the same.
    pub hashes: Vec<Hash>,
    has_sub_buffers: Cell<bool>,
}

/// What to make, or to use, on the device's side.
pub(super) enum DeviceSide<'a> {
    NewBuffer,
    NewImage(&'a Image),
    Existing(Rc<AddressedMemory>),
}

impl MirroredMemory {
    pub(super) fn new(device: &OpenDevice, device_side: DeviceSide, size: usize, guard: usize) -> Result<Self> {
        let alignment = device.info.limits.sub_buffer_alignment as usize;
        let shift = if guard > 0 { GUARDED_SHIFT.next_multiple_of(alignment) } else { 0 };
        let (mut mirror, data) = map_with_margins(size, shift)?;
        let on_device = match device_side {
            DeviceSide::NewBuffer => {
                let address = mirror.as_mut_ptr() as usize + data.start - guard;
                let in_place = if device.info.kind == "cpu" { Some(address) } else { None };
                DeviceMemory::Buffer(MemoryObject::buffer(device, size + 2 * guard, in_place)?)
            }
            DeviceSide::NewImage(image) => DeviceMemory::Image(MemoryObject::image(device, image, None)?, *image),
            DeviceSide::Existing(memory) => DeviceMemory::Addressed(memory),
        };
        Ok(Self {
            on_device,
            mirror,
            data,
            guard,
            staging: None,
            hashes: Vec::new(),
            has_sub_buffers: Cell::new(false),
        })
    }

    /// Does without the mirror from now on, if the buffer is plain and large.
    pub(super) fn stream_through(&mut self, staging: &Rc<Staging>) {
        if self.is_plain_buffer() && self.data.len() >= streamed::SMALLEST {
            self.staging = Some(Rc::clone(staging));
        }
    }

    /// Takes the mirror into use, for good.
    pub(super) fn stop_streaming(&mut self) {
        if self.staging.take().is_some() {
            self.hashes.clear();
        }
    }

    pub(crate) fn streamed(&self) -> Option<Streamed<'_>> {
        Some(Streamed { buffer: &self.on_device, staging: self.staging.as_ref()? })
    }

    pub(super) fn size(&self) -> usize {
        self.data.len()
    }

    pub(super) fn is_plain_buffer(&self) -> bool {
        matches!(self.on_device, DeviceMemory::Buffer(_)) && self.guard == 0
    }

    pub(super) fn addressed(&self) -> Option<&AddressedMemory> {
        match &self.on_device {
            DeviceMemory::Addressed(memory) => Some(memory),
            _ => None,
        }
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        assert!(self.staging.is_none(), "the host has no copy of this buffer");
        &self.mirror[self.data.clone()]
    }

    pub(super) fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.mirror[self.data.clone()]
    }

    /// The part of the mirror that the device has too.
    fn guarded_range(&self) -> Range<usize> {
        self.data.start - self.guard..self.data.end + self.guard
    }

    /// Copies the mirror to the device. It then has the chunks `hashes`, or unknown ones if that is empty.
    pub(super) fn upload(&mut self, device: &OpenDevice, hashes: Vec<Hash>) -> Result<()> {
        let held = std::mem::take(&mut self.hashes);
        if self.is_plain_buffer() && !hashes.is_empty() && held.len() == hashes.len() {
            let stale: Vec<usize> = (0..held.len()).filter(|&index| held[index] != hashes[index]).collect();
            self.upload_chunks(device, &stale)?;
        } else {
            fill_zones(&mut self.mirror, &self.data, self.guard);
            self.upload_all(device)?;
        }
        self.hashes = hashes;
        Ok(())
    }

    fn upload_all(&self, device: &OpenDevice) -> Result<()> {
        self.on_device.write(device, 0, &self.mirror[self.guarded_range()])
    }

    /// Uploads the chunks with these indices, with one write for each run of neighbours.
    fn upload_chunks(&self, device: &OpenDevice, indices: &[usize]) -> Result<()> {
        for run in indices.chunk_by(|previous, next| previous + 1 == *next) {
            let start = run[0] * CHUNK_SIZE;
            let end = (start + run.len() * CHUNK_SIZE).min(self.data.len());
            self.on_device.write(device, start, &self.bytes()[start..end])?;
        }
        Ok(())
    }

    pub(super) fn download(&mut self, device: &OpenDevice) -> Result<()> {
        let range = self.guarded_range();
        self.on_device.read(device, 0, &mut self.mirror[range])
    }

    pub(crate) fn overrun(&self, allocation: usize) -> Option<Overrun> {
        let offsets = changed_offsets(&self.mirror, &self.data, self.guard)?;
        Some(Overrun { allocation, offsets })
    }

    /// A buffer for a part of the data.
    pub(super) fn buffer(&self, device: &OpenDevice, part: Range<usize>) -> Result<MemoryObject> {
        let inside = self.guard + part.start..self.guard + part.end;
        let whole = match &self.on_device {
            DeviceMemory::Buffer(whole) | DeviceMemory::Image(whole, _) => whole,
            DeviceMemory::Addressed(memory) => {
                return MemoryObject::buffer(device, part.len(), Some(memory.address() + inside.start));
            }
        };
        if inside == (0..self.guarded_range().len()) {
            return Ok(whole.share());
        }

        // NVIDIA's driver crashes on releasing overlapping sub-buffers of a buffer that was not yet written.
        let had_sub_buffers = self.has_sub_buffers.replace(true);
        let is_written = !self.hashes.is_empty();
        if !had_sub_buffers && !is_written {
            self.upload_all(device)?;
        }
        whole.sub_buffer(inside)
    }
}

/// New host memory, and where `size` bytes of data go in it. The margins around them are always there: applications
/// get away with reading a little past a buffer.
fn map_with_margins(size: usize, shift: usize) -> Result<(MmapMut, Range<usize>)> {
    let is_large = size >= CHUNK_SIZE;
    let alignment = if is_large { CHUNK_SIZE } else { 1 };
    let memory = MmapMut::map_anon(size + 2 * GUARD_SIZE + alignment + shift)
        .map_err(|error| as_shortage(Error::Replay(format!("no host memory for {size} bytes: {error}"))))?;

    let base = memory.as_ptr() as usize;
    let start = (base + GUARD_SIZE).next_multiple_of(alignment) - base + shift;
    if is_large {
        os::prefer_huge_pages(&memory, start - shift, size);
    }
    Ok((memory, start..start + size))
}
