//! The memory that a dispatch can reach, before it is divided into allocations.

use crate::boundary::addressed::AddressedMemory;
use crate::boundary::memory_info::MemoryInfo;
use crate::boundary::types::Handle;
use crate::error::Result;
use crate::objects::memory;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

/// What an argument's memory is a part of.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Backing {
    Buffer(Handle),
    Image(Handle),
    /// The SVM or USM allocation at this address.
    Addressed(usize),
}

/// The memory of one argument.
pub struct Extent {
    pub arg: usize,
    pub backing: Backing,
    /// Where it lies in its backing.
    pub range: Range<usize>,
    /// The argument's own object, which is the safest to read through. For a pointer it is zero.
    pub object: Handle,
}

/// An SVM or USM allocation that the kernel can reach.
pub struct Reachable {
    pub allocation: Arc<AddressedMemory>,
    /// Whether the application declared it as reached through stored pointers.
    pub indirect: bool,
}

/// All the memory that a dispatch can reach.
#[derive(Default)]
pub struct Footprint {
    pub extents: Vec<Extent>,
    /// The SVM and USM allocations by address, whether they have an extent or not.
    pub addressed: BTreeMap<usize, Reachable>,
}

impl Footprint {
    pub fn add_addressed(&mut self, allocation: Arc<AddressedMemory>) -> &mut Reachable {
        self.addressed.entry(allocation.address).or_insert(Reachable { allocation, indirect: false })
    }

    /// Adds an argument that points into an allocation.
    pub fn add_pointer(&mut self, arg: usize, pointer: usize, allocation: Arc<AddressedMemory>) {
        let backing = Backing::Addressed(allocation.address);
        let range = pointer - allocation.address..allocation.size;
        self.add_addressed(allocation);
        self.extents.push(Extent { arg, backing, range, object: 0 });
    }

    /// Adds an argument that is a buffer or an image of `size` bytes.
    pub fn add_object(&mut self, arg: usize, object: &MemoryInfo, size: usize) -> Result<()> {
        let (outermost, mut start) = object.outermost();
        let backing = if !outermost.is_buffer() {
            Backing::Image(outermost.handle)
        } else if let Some(allocation) = allocation_under(outermost) {
            let address = allocation.address;
            start += outermost.host_pointer - address;
            self.add_addressed(allocation);
            Backing::Addressed(address)
        } else {
            Backing::Buffer(outermost.handle)
        };
        self.extents.push(Extent { arg, backing, range: start..start + size, object: object.handle });
        Ok(())
    }
}

/// The SVM or USM allocation that a buffer was made over.
fn allocation_under(buffer: &MemoryInfo) -> Option<Arc<AddressedMemory>> {
    let allocation = memory::containing(buffer.host_pointer)?;
    let fits = buffer.host_pointer + buffer.size <= allocation.address + allocation.size;
    if fits { Some(allocation) } else { None }
}
