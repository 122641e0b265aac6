//! Divides the memory that a dispatch can reach into allocations.

use super::footprint::{Backing, Extent, Footprint};
use crate::boundary::device_memory::{DeviceMemory, Piece};
use crate::boundary::types::Handle;
use crate::error::Result;
use clreplay_format::{Allocation, Arg, Binding, Data, ImageKind, Launch, View};
use std::ops::Range;

/// The extents that share one allocation.
struct ExtentGroup {
    backing: Backing,
    /// The part of the backing that the allocation holds.
    range: Range<usize>,
    extents: Vec<Extent>,
}

/// Gives a launch its allocations, and each argument its view. Returns the memory behind each allocation.
pub fn allocate(footprint: Footprint, launch: &mut Launch) -> Result<Vec<DeviceMemory>> {
    let Footprint { extents, mut addressed } = footprint;
    let mut all_memory = Vec::new();

    for mut group in merge_overlapping(extents) {
        let mut indirect = false;
        let memory = match group.backing {
            Backing::Addressed(address) => {
                let reachable = addressed.remove(&address).expect("added with its extent");
                indirect = reachable.indirect;
                group.range = 0..reachable.allocation.size;
                DeviceMemory::Addressed(reachable.allocation)
            }
            Backing::Buffer(backing) | Backing::Image(backing) => group.object_memory(backing, &mut launch.args)?,
        };
        group.set_views(&mut launch.args, launch.allocations.len());
        launch.allocations.push(allocation_for(&memory, indirect));
        all_memory.push(memory);
    }

    let mut without_argument: Vec<_> = addressed.into_values().collect();
    without_argument.sort_by_key(|reachable| reachable.allocation.sequence);
    for reachable in without_argument {
        let memory = DeviceMemory::Addressed(reachable.allocation);
        launch.allocations.push(allocation_for(&memory, reachable.indirect));
        all_memory.push(memory);
    }
    Ok(all_memory)
}

fn merge_overlapping(mut extents: Vec<Extent>) -> Vec<ExtentGroup> {
    extents.sort_by_key(|extent| (extent.backing, extent.range.start));

    let mut groups: Vec<ExtentGroup> = Vec::new();
    for extent in extents {
        if let Some(group) = groups.last_mut()
            && group.takes(&extent)
        {
            group.range.end = group.range.end.max(extent.range.end);
            group.extents.push(extent);
        } else {
            groups.push(ExtentGroup { backing: extent.backing, range: extent.range.clone(), extents: vec![extent] });
        }
    }

    // Addresses differ between runs. Captures should not.
    groups.sort_by_key(|group| group.extents.iter().map(|extent| extent.arg).min());
    groups
}

fn allocation_for(memory: &DeviceMemory, indirect: bool) -> Allocation {
    let mut allocation = Allocation::new(memory.kind(), memory.size() as u64, Data::Chunks(Vec::new()));
    allocation.address = memory.address();
    allocation.indirect = indirect;
    allocation
}

impl ExtentGroup {
    /// Whether the next extent in order belongs here. An SVM or USM allocation is never divided.
    fn takes(&self, extent: &Extent) -> bool {
        let overlaps = extent.range.start < self.range.end;
        extent.backing == self.backing && (overlaps || matches!(self.backing, Backing::Addressed(_)))
    }

    /// The memory of a group whose backing is a memory object.
    fn object_memory(&mut self, backing: Handle, args: &mut [Arg]) -> Result<DeviceMemory> {
        let first = &self.extents[0];
        // An image that shares its buffer with no other argument needs none to be replayed.
        if let Binding::Image { image, .. } = &mut args[first.arg].binding
            && (matches!(self.backing, Backing::Image(_)) || (self.extents.len() == 1 && image.kind == ImageKind::TwoD))
        {
            image.row_pitch = None;
            let memory = DeviceMemory::image(first.object, *image)?;
            self.range = 0..memory.size();
            for extent in &mut self.extents {
                extent.range = self.range.clone();
            }
            return Ok(memory);
        }

        for extent in &self.extents {
            if extent.range == self.range && args[extent.arg].binding.image().is_none() {
                return DeviceMemory::buffer(extent.object, 0..self.range.len());
            }
        }
        // Some drivers refuse the handle of a buffer that the application has released, though its views live on.
        DeviceMemory::buffer(backing, self.range.clone()).or_else(|_| self.memory_in_pieces(args))
    }

    fn memory_in_pieces(&self, args: &[Arg]) -> Result<DeviceMemory> {
        let mut pieces = Vec::new();
        for extent in &self.extents {
            let offset = extent.range.start - self.range.start;
            pieces.push(match &args[extent.arg].binding {
                Binding::Image { image, .. } => Piece::image(extent.object, *image, offset)?,
                _ => Piece::buffer(extent.object, offset..offset + extent.range.len())?,
            });
        }
        Ok(DeviceMemory::Pieces { size: self.range.len(), pieces })
    }

    fn set_views(&self, args: &mut [Arg], allocation: usize) {
        for extent in &self.extents {
            let offset = (extent.range.start - self.range.start) as u64;
            let view = args[extent.arg].binding.view_mut().expect("an extent's argument has a view");
            *view = View { allocation, offset, size: extent.range.len() as u64 };
        }
    }
}
