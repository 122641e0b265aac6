//! The by-value arguments of a dispatch, without what differs by chance: handles, addresses and padding.

use crate::boundary::types::Handle;
use crate::objects::kernels::{ArgWatch, KernelRecord, RawArg};
use crate::objects::memory::{self, MEMORY_OBJECTS, SAMPLERS, SamplerRecord};
use crate::objects::nd_range::NdRange;
use clreplay_format::{Arg, Binding, Launch};
use clreplay_reflect::Reflection;
use std::collections::BTreeMap;

const HANDLE_SIZE: usize = size_of::<Handle>();
/// What stands for any memory. Its size is nothing that a kernel could ask for.
const SOME_MEMORY: [u8; HANDLE_SIZE] = [0xff; HANDLE_SIZE];

/// Four bytes of an argument, so that the fields of a struct vary each by itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Slot {
    pub arg: usize,
    pub word: usize,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Values(pub BTreeMap<Slot, u32>);

/// The bits that count in each slot. In a slot that is not here, all do.
#[derive(Default)]
pub struct Mask(Values);

impl Values {
    pub fn of(kernel: &KernelRecord) -> Self {
        let mut values = Self::default();
        for (arg, raw) in kernel.args.iter().enumerate() {
            values.insert(arg, &plain_bytes(raw));
        }
        values
    }

    /// Adds the offset of a range, as if it were an argument after all others.
    pub fn with_offset(mut self, range: &NdRange) -> Self {
        self.insert(usize::MAX, &range.offset.unwrap_or_default().map(usize::to_ne_bytes).concat());
        self
    }

    fn insert(&mut self, arg: usize, bytes: &[u8]) {
        for (word, part) in bytes.chunks(size_of::<u32>()).enumerate() {
            let bits = part.iter().fold(0, |bits, &byte| bits << 8 | u32::from(byte));
            self.0.insert(Slot { arg, word }, bits);
        }
    }

    pub fn apply(&mut self, mask: &Mask) {
        for (slot, kept_bits) in &mask.0.0 {
            self.0.entry(*slot).and_modify(|bits| *bits &= kept_bits);
        }
    }
}

impl Mask {
    /// The mask that leaves out padding and pointers, where the types of the arguments are known.
    pub fn of(launch: &Launch, reflection: &Reflection) -> Self {
        let mut mask = Values::default();
        for (index, arg) in launch.args.iter().enumerate() {
            if let Some(bytes) = meaningful_bytes(arg, &launch.kernel, reflection) {
                mask.insert(index, &bytes);
            }
        }
        Self(mask)
    }
}

/// An argument with all bits set in the bytes that hold data.
fn meaningful_bytes(arg: &Arg, kernel: &str, reflection: &Reflection) -> Option<Vec<u8>> {
    let size = match &arg.binding {
        Binding::Value(bytes) => bytes.len(),
        Binding::Opaque(_) => return Some(vec![0; HANDLE_SIZE]),
        _ => return None,
    };
    let ty = reflection.resolve(kernel, arg.type_name.as_ref()?).filter(|ty| ty.size() == size)?;

    let mut bytes = vec![0; size];
    for run in ty.runs() {
        let is_pointer = run.exact && run.scalar.size() > 1;
        if !is_pointer {
            bytes.get_mut(run.offset..run.end())?.fill(0xff);
        }
    }
    Some(bytes)
}

/// How the kernel's record can tell that an argument gets another value.
pub fn watch_for(raw: &RawArg) -> ArgWatch {
    if is_memory(raw) {
        ArgWatch::Null
    } else if sampler_in(raw).is_some() {
        ArgWatch::AnySetting
    } else {
        ArgWatch::OtherBytes
    }
}

fn plain_bytes(raw: &RawArg) -> Vec<u8> {
    if is_memory(raw) {
        return SOME_MEMORY.into();
    }
    if let Some(SamplerRecord::Standard(sampler)) = sampler_in(raw) {
        return vec![sampler.normalized.into(), sampler.addressing as u8, sampler.filter as u8];
    }
    let RawArg::Bytes(bytes) = raw else { return vec![0; HANDLE_SIZE] };

    let mut bytes = bytes.clone();
    for word in bytes.as_chunks_mut().0 {
        if memory::containing(usize::from_ne_bytes(*word)).is_some() {
            *word = SOME_MEMORY;
        }
    }
    bytes
}

fn is_memory(raw: &RawArg) -> bool {
    matches!(raw, RawArg::Pointer(1..)) || raw.as_handle().is_some_and(|handle| MEMORY_OBJECTS.contains(handle))
}

fn sampler_in(raw: &RawArg) -> Option<SamplerRecord> {
    SAMPLERS.get(raw.as_handle()?)
}
