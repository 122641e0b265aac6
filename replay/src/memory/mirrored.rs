//! One allocation on the device, with its mirror on the host.

use crate::opencl::{Addressed, Memory, Session, Target};
use crate::{Error, Result, os};
use clreplay_format::{AllocationKind, CHUNK_SIZE, Hash, Image};
use memmap2::MmapMut;
use serde::{Deserialize, Serialize};
use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;

/// The bytes on each side of a buffer that [`crate::Options::guard`] watches.
pub const GUARD_SIZE: usize = 64 << 10;

/// Writes outside an allocation.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Overrun {
    /// Its index in the capture.
    pub allocation: usize,
    /// The first and the last changed byte, counted from the allocation's start.
    pub offsets: (i64, i64),
}

/// Shows bytes that no kernel writes by chance, and that a shifted copy of the zone does not reproduce.
fn guard_byte(at: usize) -> u8 {
    ((at as u32).wrapping_mul(0x9e37_79b1) >> 24) as u8 | 0x81
}

pub(crate) struct Mirrored {
    // Dropped before the mirror, which a CPU device uses as the buffer itself.
    pub target: Target,
    mirror: MmapMut,
    data: Range<usize>,
    /// The bytes on each side of the data that belong to the device's object too.
    pub guard: usize,
    /// The hash of each chunk, where the device and the mirror are known to agree.
    pub hashes: Vec<Hash>,
    has_sub_buffers: Cell<bool>,
}

pub(crate) enum Shape<'a> {
    Buffer,
    Image(&'a Image),
    Addressed(Rc<Addressed>),
}

impl Mirrored {
    pub(crate) fn new(session: &Session, shape: Shape, size: usize, guard: usize) -> Result<Self> {
        // The margins are always there: applications get away with reading a little past a buffer.
        let alignment = if size >= CHUNK_SIZE { CHUNK_SIZE } else { 1 };
        let mut mirror = MmapMut::map_anon(size + 2 * GUARD_SIZE + alignment)
            .map_err(|error| Error::Replay(format!("no host memory for {size} bytes: {error}")))?;
        let base = mirror.as_mut_ptr() as usize;
        let start = (base + GUARD_SIZE).next_multiple_of(alignment) - base;
        if size >= CHUNK_SIZE {
            os::prefer_huge_pages(&mirror, start, size);
        }
        let target = match shape {
            Shape::Buffer => {
                let in_place = (session.device.kind == "cpu").then_some(base + start - guard);
                Target::Buffer(Memory::buffer(session, size + 2 * guard, in_place)?)
            }
            Shape::Image(image) => Target::Image(Memory::image(session, image, None)?, *image),
            Shape::Addressed(allocation) => Target::Addressed(allocation),
        };
        Ok(Self {
            target,
            mirror,
            data: start..start + size,
            guard,
            hashes: Vec::new(),
            has_sub_buffers: Cell::new(false),
        })
    }

    pub(crate) fn is_plain_buffer(&self) -> bool {
        matches!(self.target, Target::Buffer(_)) && self.guard == 0
    }

    pub(crate) fn addressed(&self) -> Option<&Addressed> {
        match &self.target {
            Target::Addressed(allocation) => Some(allocation),
            _ => None,
        }
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.mirror[self.data.clone()]
    }

    pub(crate) fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.mirror[self.data.clone()]
    }

    fn span(&self) -> Range<usize> {
        self.data.start - self.guard..self.data.end + self.guard
    }

    fn guard_zones(&self) -> impl Iterator<Item = usize> + use<> {
        (self.span().start..self.data.start).chain(self.data.end..self.span().end)
    }

    /// Copies the mirror to the device. It now has the chunks `hashes`, or unknown ones if that is empty.
    pub(crate) fn upload(&mut self, session: &Session, hashes: Vec<Hash>) -> Result<()> {
        let held = std::mem::take(&mut self.hashes);
        if self.is_plain_buffer() && !hashes.is_empty() && held.len() == hashes.len() {
            let stale: Vec<usize> = (0..held.len()).filter(|&index| held[index] != hashes[index]).collect();
            for run in stale.chunk_by(|a, b| a + 1 == *b) {
                let range = run[0] * CHUNK_SIZE..self.data.len().min((run[0] + run.len()) * CHUNK_SIZE);
                self.target.write(session, range.start, &self.bytes()[range])?;
            }
        } else {
            self.guard_zones().for_each(|at| self.mirror[at] = guard_byte(at));
            self.target.write(session, 0, &self.mirror[self.span()])?;
        }
        self.hashes = hashes;
        Ok(())
    }

    pub(crate) fn download(&mut self, session: &Session) -> Result<()> {
        let span = self.span();
        self.target.read(session, &mut self.mirror[span])
    }

    pub(crate) fn overrun(&self, allocation: usize) -> Option<Overrun> {
        let changed = self.guard_zones().filter(|&at| self.mirror[at] != guard_byte(at));
        let mut offsets = changed.map(|at| at as i64 - self.data.start as i64);
        offsets.next().map(|first| Overrun { allocation, offsets: (first, offsets.last().unwrap_or(first)) })
    }

    /// A buffer for a part of the data.
    pub(crate) fn buffer(&self, session: &Session, part: Range<usize>) -> Result<Memory> {
        let inside = self.guard + part.start..self.guard + part.end;
        match &self.target {
            Target::Addressed(allocation) => {
                Memory::buffer(session, part.len(), Some(allocation.address() + inside.start))
            }
            Target::Buffer(whole) | Target::Image(whole, _) if inside == (0..self.span().len()) => Ok(whole.share()),
            Target::Buffer(whole) | Target::Image(whole, _) => {
                // NVIDIA's driver crashes on releasing overlapping sub-buffers of a buffer that was not yet written.
                if !self.has_sub_buffers.replace(true) {
                    self.target.write(session, 0, &self.mirror[self.span()])?;
                }
                whole.sub_buffer(inside)
            }
        }
    }
}

/// The device allocations that stand for the application's SVM and USM, by their old address and size. They are
/// shared with earlier dispatches, which may have stored pointers to them in program-scope variables.
#[derive(Default)]
pub(crate) struct AddressSpace(Vec<(Option<u64>, usize, Rc<Addressed>)>);

impl AddressSpace {
    pub(crate) fn get(
        &mut self,
        session: &Rc<Session>,
        kind: AllocationKind,
        address: Option<u64>,
        size: usize,
    ) -> Result<Rc<Addressed>> {
        let known = self.0.iter().find(|known| address.is_some() && (known.0, known.1) == (address, size));
        if let Some((.., allocation)) = known {
            return Ok(Rc::clone(allocation));
        }
        let allocation = Rc::new(Addressed::new(session, kind, size)?);
        self.0.push((address, size, Rc::clone(&allocation)));
        Ok(allocation)
    }
}
