//! One launch's memory on the device, and its arguments set on a kernel.

use super::address_space::AddressSpace;
use super::guard::GUARD_SIZE;
use super::mirrored::{DeviceSide, MirroredMemory};
use crate::error::{Error, Result};
use crate::opencl::{DeviceMemory, Kernel, MemoryObject, OpenDevice, Staging};
use clreplay_format::pointers::{Move, Translation};
use clreplay_format::{
    Allocation, AllocationKind, Binding, CHUNK_SIZE, Capture, Content, Hash, Image, Launch, Reader, View, hash_chunks,
};
use log::debug;
use std::cmp::Reverse;
use std::collections::HashMap;
use std::rc::Rc;

/// A function that may change the input of the allocation with some index, and returns whether it did.
pub type AlterInput<'a> = &'a dyn Fn(usize, &mut [u8]) -> bool;

/// The memory for each allocation of a launch.
pub(crate) struct LaunchMemory {
    pub allocations: Vec<MirroredMemory>,
    /// The translation from the application's addresses to this replay's.
    translation: Translation,
    device: Rc<OpenDevice>,
}

/// The buffers that have been made for arguments. Arguments that were one object are one object again.
type BuffersByView = HashMap<View, MemoryObject>;

impl LaunchMemory {
    /// Takes from `spare` the buffers that fit, and frees the rest before it allocates.
    pub(crate) fn allocate(
        device: &Rc<OpenDevice>,
        launch: &Launch,
        guarded: bool,
        staging: Option<&Rc<Staging>>,
        address_space: &mut AddressSpace,
        mut spare: Vec<MirroredMemory>,
    ) -> Result<Self> {
        let mut reusable = Vec::new();
        for allocation in &launch.allocations {
            let is_plain_buffer = allocation.kind == AllocationKind::Buffer && !guarded;
            reusable.push(if is_plain_buffer { take_best_spare(&mut spare, allocation) } else { None });
        }
        drop(spare);

        let mut allocations = Vec::new();
        for (index, reusable) in reusable.into_iter().enumerate() {
            let Allocation { kind, size, .. } = &launch.allocations[index];
            if let Some(buffer) = reusable {
                debug!("allocation {index} of `{}`: reusing a buffer of {size} bytes", launch.kernel);
                allocations.push(buffer);
            } else {
                debug!("allocation {index} of `{}`: allocating {size} bytes as {kind:?}", launch.kernel);
                let mut memory = allocate_one(device, launch, index, guarded, address_space)?;
                if let Some(staging) = staging {
                    memory.stream_through(staging);
                }
                allocations.push(memory);
            }
        }

        let moves = launch.allocations.iter().zip(&allocations).filter_map(|(old, new)| move_between(old, new));
        Ok(Self { translation: Translation::new(moves), allocations, device: Rc::clone(device) })
    }

    pub(crate) fn is_guarded(&self) -> bool {
        self.allocations.iter().any(|memory| memory.guard > 0)
    }

    /// Takes the hashes of each allocation, which no longer hold once a kernel runs.
    pub(crate) fn forget_hashes(&mut self) -> Vec<Vec<Hash>> {
        let mut hashes = Vec::new();
        for memory in &mut self.allocations {
            hashes.push(std::mem::take(&mut memory.hashes));
        }
        hashes
    }

    /// Takes the plain buffers, for the next dispatch, and frees the rest.
    pub(crate) fn take_spare_buffers(&mut self) -> Vec<MirroredMemory> {
        let mut spare = std::mem::take(&mut self.allocations);
        if !self.translation.is_empty() {
            return Vec::new();
        }
        spare.retain(MirroredMemory::is_plain_buffer);
        spare
    }

    fn needs_translation(&self, launch: &Launch, allocation: usize) -> bool {
        !self.translation.is_empty() && launch.may_hold_pointers(allocation)
    }

    /// Gives one allocation its recorded input, as any `alter` leaves that.
    pub(crate) fn load(
        &mut self,
        reader: &Reader,
        capture: &Capture,
        launch: &Launch,
        index: usize,
        alter: Option<AlterInput>,
    ) -> Result<()> {
        let allocation = &launch.allocations[index];
        let input = capture.content(&allocation.before, allocation.size);
        let needs_translation = self.needs_translation(launch, index);
        let memory = &mut self.allocations[index];
        if needs_translation || alter.is_some() {
            memory.stop_streaming();
        }

        // The hashes stay unknown if the refill fails halfway.
        let held = std::mem::take(&mut memory.hashes);
        if let Some(streamed) = memory.streamed() {
            memory.hashes = streamed.load(reader, input, &held)?;
            return Ok(());
        }
        let hashes = reader.refill(input, memory.bytes_mut(), &held)?;
        if needs_translation {
            self.translation.apply(memory.bytes_mut());
        }
        let is_altered = alter.is_some_and(|alter| alter(index, memory.bytes_mut()));
        if needs_translation || is_altered {
            return memory.upload(&self.device, Vec::new());
        }
        memory.hashes = held;
        memory.upload(&self.device, hashes)
    }

    /// Brings one allocation back to the host, with its pointers as the application would have seen them.
    ///
    /// Of one that stays on the device it only takes the hashes, and returns that of all its bytes if that is asked for.
    pub(crate) fn fetch(
        &mut self,
        reader: &Reader,
        capture: &Capture,
        index: usize,
        with_digest: bool,
    ) -> Result<Option<Hash>> {
        let launch = &capture.dispatch.launch;
        let needs_translation = self.needs_translation(launch, index);
        let memory = &mut self.allocations[index];
        if let Some(streamed) = memory.streamed() {
            let (hashes, digest) = streamed.hashes(memory.size(), with_digest)?;
            memory.hashes = hashes;
            return Ok(digest);
        }
        memory.download(&self.device)?;

        if needs_translation {
            let allocation = &launch.allocations[index];
            let expected = capture.content(allocation.after.as_ref().unwrap_or(&allocation.before), allocation.size);
            translate_output(&self.translation.inverse(), memory.bytes_mut(), reader, expected)?;
        }
        memory.hashes = hash_chunks(memory.bytes());
        Ok(None)
    }

    pub(crate) fn set_args(&self, launch: &Launch, kernel: &mut Kernel) -> Result<()> {
        let mut buffers = BuffersByView::new();
        for (index, arg) in launch.args.iter().enumerate() {
            match &arg.binding {
                Binding::Value(bytes) => {
                    let mut bytes = bytes.clone();
                    if launch.value_may_hold_pointers(arg) {
                        self.translation.apply(&mut bytes);
                    }
                    kernel.set_value(index, &bytes)?;
                }
                Binding::Local(size) => kernel.set_local(index, *size)?,
                Binding::Null => kernel.set_null(index)?,
                Binding::Sampler(sampler) => kernel.set_sampler(&self.device, index, sampler)?,
                Binding::Buffer(view) => kernel.set_memory(index, self.buffer_for(*view, &mut buffers)?)?,
                Binding::Pointer(view) => {
                    let memory = &self.allocations[view.allocation];
                    let addressed = memory.addressed().expect("a checked pointer leads into SVM or USM");
                    kernel.set_pointer(&self.device, index, addressed, memory.guard + view.offset as usize)?;
                }
                Binding::Image { view, image } => {
                    kernel.set_memory(index, self.image_for(launch, *view, image, &mut buffers)?)?;
                }
                Binding::Opaque(what) => return Err(Error::Replay(format!("argument {index} is {what}"))),
            }
        }

        let addressed: Vec<_> = self.allocations.iter().filter_map(MirroredMemory::addressed).collect();
        kernel.declare_reachable(&addressed)
    }

    fn buffer_for(&self, view: View, buffers: &mut BuffersByView) -> Result<MemoryObject> {
        if let Some(known) = buffers.get(&view) {
            return Ok(known.share());
        }
        let buffer = self.allocations[view.allocation].buffer(&self.device, view.range())?;
        buffers.insert(view, buffer.share());
        Ok(buffer)
    }

    /// The allocation's own image if it has this channel order, or else a new one over its memory.
    fn image_for(
        &self,
        launch: &Launch,
        view: View,
        image: &Image,
        buffers: &mut BuffersByView,
    ) -> Result<MemoryObject> {
        if let DeviceMemory::Image(object, own_image) = &self.allocations[view.allocation].on_device
            && own_image.order == image.order
        {
            return Ok(object.share());
        }
        let backing = self.buffer_for(launch.backing(view), buffers)?;
        MemoryObject::image(&self.device, image, Some(&backing))
    }
}

/// Takes the first spare buffer of an allocation's size that holds the most of its input already.
fn take_best_spare(spare: &mut Vec<MirroredMemory>, allocation: &Allocation) -> Option<MirroredMemory> {
    let equal_chunks = |buffer: &MirroredMemory| {
        let pairs = buffer.hashes.iter().zip(allocation.before.chunks());
        pairs.filter(|(held, needed)| **held == needed.hash).count()
    };
    let fitting = (0..spare.len()).filter(|&index| spare[index].size() as u64 == allocation.size);
    let best = fitting.min_by_key(|&index| Reverse(equal_chunks(&spare[index])))?;
    Some(spare.remove(best))
}

fn allocate_one(
    device: &Rc<OpenDevice>,
    launch: &Launch,
    index: usize,
    guarded: bool,
    address_space: &mut AddressSpace,
) -> Result<MirroredMemory> {
    let allocation = &launch.allocations[index];
    let size = allocation.size as usize;
    let image = launch.args_on(index).find_map(|arg| arg.binding.image());
    // A kernel cannot write outside an image.
    let guard = if guarded && image.is_none() { GUARD_SIZE } else { 0 };

    let device_side = if allocation.kind.is_addressed() {
        DeviceSide::Existing(address_space.get_or_allocate(device, allocation, size + 2 * guard)?)
    } else if allocation.kind == AllocationKind::Image
        && let Some(image) = image
    {
        DeviceSide::NewImage(image)
    } else {
        DeviceSide::NewBuffer
    };
    MirroredMemory::new(device, device_side, size, guard)
}

/// How an SVM or USM allocation has moved since the capture.
fn move_between(captured: &Allocation, replayed: &MirroredMemory) -> Option<Move> {
    let from = captured.address?;
    let to = replayed.addressed()?.address() + replayed.guard;
    Some(Move { from, to: to as u64, size: captured.size })
}

/// Translates the pointers in a kernel's output. It reads only those chunks of `expected` that have any.
fn translate_output(translation: &Translation, output: &mut [u8], reader: &Reader, expected: Content) -> Result<()> {
    for (index, chunk) in output.chunks_mut(CHUNK_SIZE).enumerate() {
        if translation.applies_to(chunk) {
            let start = index * CHUNK_SIZE;
            let expected_chunk = reader.read(expected, start..start + chunk.len())?;
            translation.apply_unless_equal(chunk, &expected_chunk);
        }
    }
    Ok(())
}
