//! One launch's memory on the device, and its arguments set on a kernel.

use crate::memory::{AddressSpace, GUARD_SIZE, Mirrored, Shape};
use crate::opencl::{Kernel, Memory, Target};
use crate::{Error, Replayer, Result};
use clreplay_format::pointers::{Move, Translation};
use clreplay_format::{Allocation, AllocationKind, Binding, CHUNK_SIZE, Capture, Launch, Param, View, hash_chunks};
use std::collections::HashMap;

pub(crate) struct Bound {
    pub memories: Vec<Mirrored>,
    /// From the application's addresses to this replay's.
    translation: Translation,
}

impl Bound {
    /// Takes from `spare` the buffers that fit, and frees the rest before it allocates.
    pub(crate) fn allocate(
        replayer: &Replayer,
        launch: &Launch,
        guarded: bool,
        space: &mut AddressSpace,
        mut spare: Vec<Mirrored>,
    ) -> Result<Self> {
        let mut reuse = |allocation: &Allocation| {
            let shared = |old: &Mirrored| {
                old.hashes.iter().zip(allocation.before.chunks()).filter(|(a, b)| **a == b.hash).count()
            };
            let fitting = spare.iter().enumerate().filter(|(_, old)| old.bytes().len() as u64 == allocation.size);
            let best = fitting.max_by_key(|(index, old)| (shared(old), std::cmp::Reverse(*index)))?.0;
            Some(spare.remove(best))
        };
        let plain = |allocation: &Allocation| allocation.kind == AllocationKind::Buffer && !guarded;
        let reused: Vec<_> = launch
            .allocations
            .iter()
            .map(|allocation| plain(allocation).then(|| reuse(allocation)).flatten())
            .collect();
        drop(spare);
        let mut memories = Vec::new();
        for (index, (allocation, reused)) in launch.allocations.iter().zip(reused).enumerate() {
            let (size, image) = (allocation.size as usize, launch.args_on(index).find_map(|arg| arg.binding.image()));
            // A kernel cannot write outside an image.
            let guard = if guarded && image.is_none() { GUARD_SIZE } else { 0 };
            let shape = match (allocation.kind, image) {
                (AllocationKind::Image, Some(image)) => Shape::Image(image),
                (AllocationKind::Buffer | AllocationKind::Image, _) => Shape::Buffer,
                (kind, _) => {
                    Shape::Addressed(space.get(&replayer.session, kind, allocation.address, size + 2 * guard)?)
                }
            };
            memories.push(reused.map_or_else(|| Mirrored::new(&replayer.session, shape, size, guard), Ok)?);
        }
        let moves = launch.allocations.iter().zip(&memories).filter_map(|(allocation, memory)| {
            Some(Move {
                from: allocation.address?,
                to: (memory.addressed()?.address() + memory.guard) as u64,
                size: allocation.size,
            })
        });
        Ok(Self { translation: Translation::new(moves), memories })
    }

    fn holds_pointers(&self, launch: &Launch, allocation: usize) -> bool {
        !self.translation.is_empty() && launch.may_hold_pointers(allocation)
    }

    /// Gives one allocation its recorded input.
    pub(crate) fn load(&mut self, replayer: &Replayer, capture: &Capture, launch: &Launch, index: usize) -> Result<()> {
        let (allocation, translated) = (&launch.allocations[index], self.holds_pointers(launch, index));
        let memory = &mut self.memories[index];
        let held = std::mem::take(&mut memory.hashes);
        let hashes =
            replayer.reader.refill(capture.content(&allocation.before, allocation.size), memory.bytes_mut(), &held)?;
        if translated {
            self.translation.apply(memory.bytes_mut());
            return memory.upload(&replayer.session, Vec::new());
        }
        memory.hashes = held;
        memory.upload(&replayer.session, hashes)
    }

    /// Brings one allocation back to the host, with its pointers as the application would have seen them.
    pub(crate) fn fetch(&mut self, replayer: &Replayer, capture: &Capture, index: usize) -> Result<()> {
        let launch = &capture.dispatch.launch;
        let (allocation, translated) = (&launch.allocations[index], self.holds_pointers(launch, index));
        let memory = &mut self.memories[index];
        memory.download(&replayer.session)?;
        if translated {
            let (back, expected) =
                (self.translation.inverse(), allocation.after.as_ref().unwrap_or(&allocation.before));
            let chunks = memory.bytes_mut().chunks_mut(CHUNK_SIZE).zip((0..).step_by(CHUNK_SIZE));
            for (chunk, start) in chunks.filter(|(chunk, _)| back.applies_to(chunk)) {
                back.apply_unless_equal(
                    chunk,
                    &replayer.reader.read(capture.content(expected, allocation.size), start..start + chunk.len())?,
                );
            }
        }
        memory.hashes = hash_chunks(memory.bytes());
        Ok(())
    }

    /// The plain buffers, for the next dispatch.
    pub(crate) fn take_spare(&mut self) -> Vec<Mirrored> {
        let reusable = self.translation.is_empty();
        self.memories.drain(..).filter(|memory| reusable && memory.is_plain_buffer()).collect()
    }

    pub(crate) fn set_args(&self, replayer: &Replayer, launch: &Launch, kernel: &mut Kernel) -> Result<()> {
        let session = &replayer.session;
        // Arguments that were one object are one object again.
        let mut buffers: HashMap<View, Memory> = HashMap::new();
        let mut buffer = |view: View| -> Result<Memory> {
            let made = buffers
                .remove(&view)
                .map_or_else(|| self.memories[view.allocation].buffer(session, view.range()), Ok)?;
            Ok(buffers.entry(view).or_insert(made).share())
        };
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
                Binding::Sampler(sampler) => kernel.set_sampler(session, index, sampler)?,
                Binding::Buffer(view) => kernel.set_memory(index, &buffer(*view)?)?,
                Binding::Pointer(view) => {
                    let memory = &self.memories[view.allocation];
                    let allocation = memory.addressed().expect("a checked pointer leads into SVM or USM");
                    kernel.set_pointer(session, index, allocation, memory.guard + view.offset as usize)?;
                }
                Binding::Image { view, image } => match &self.memories[view.allocation].target {
                    Target::Image(memory, first) if first.order == image.order => kernel.set_memory(index, memory)?,
                    _ => kernel
                        .set_memory(index, &Memory::image(session, image, Some(&buffer(launch.backing(*view))?))?)?,
                },
                Binding::Opaque(what) => return Err(Error::Replay(format!("argument {index} is {what}"))),
            }
        }
        kernel.may_reach(&self.memories.iter().filter_map(Mirrored::addressed).collect::<Vec<_>>())
    }
}

/// Refuses arguments that do not fit the kernel's parameters.
pub(crate) fn check_signature(launch: &Launch, params: &[Option<Param>]) -> Result<()> {
    let changed =
        |how: String| Err(Error::Replay(format!("the kernel's signature has changed: {how}\ncapture it again")));
    if params.len() != launch.args.len() {
        return changed(format!("it takes {} arguments, and the capture has {}", params.len(), launch.args.len()));
    }
    for (index, (arg, param)) in launch.args.iter().zip(params).enumerate() {
        if let Some(param) = param.as_ref().filter(|param| param.kind != arg.binding.kind()) {
            let name = param.name.as_deref().unwrap_or_default();
            return changed(format!(
                "argument {index} `{name}` takes {}, and the capture has {}",
                param.kind,
                arg.binding.kind()
            ));
        }
    }
    Ok(())
}
