//! All the memory of a dispatch at one moment.

use super::memory::Memory;
use crate::basics::error::{Error, Result};
use crate::suite::entry::check_in_memory;
use clreplay_format::{Capture, Dispatch, Reader, Side};
use clreplay_replay::Overrun;
use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

/// What a kernel left in its memory: in a run, or as it was recorded.
pub struct Outputs<'a> {
    /// Says what the memory means. Outputs that share it are of the very same launch.
    pub(crate) dispatch: Arc<Dispatch>,
    /// The dispatch that made them, where its program is not the one that `dispatch` has.
    pub(crate) made_by: Option<Arc<Dispatch>>,
    /// One for each allocation.
    pub(crate) memory: Vec<Memory<'a>>,
    pub(crate) overruns: Vec<Overrun>,
    pub(crate) time: Option<Duration>,
}

impl<'a> Outputs<'a> {
    /// The outputs that a capture holds. They are checked for damage, and stay on disk.
    pub fn recorded(capture: &'a Capture, reader: &'a Reader) -> Result<Self> {
        check_in_memory(&capture.dispatch)?;
        require_outputs(capture)?;
        Self::stored(capture, Side::After, reader, Arc::new(capture.dispatch.clone()))
    }

    /// One side of a capture, as `dispatch` describes it.
    pub(crate) fn stored(
        capture: &'a Capture,
        side: Side,
        reader: &'a Reader,
        dispatch: Arc<Dispatch>,
    ) -> Result<Self> {
        let mut memory = Vec::new();
        for allocation in 0..dispatch.launch.allocations.len() {
            memory.push(Memory::stored(reader, capture.memory(allocation, side)?)?);
        }
        Ok(Self { dispatch, made_by: None, memory, overruns: Vec::new(), time: None })
    }

    /// The bytes of the argument of this name or index. None if there is no such argument, or it is no memory.
    pub fn argument(&self, name: &str) -> Result<Option<Cow<'_, [u8]>>> {
        let args = &self.dispatch.launch.args;
        let arg = match name.parse::<usize>() {
            Ok(index) => args.get(index),
            Err(_) => args.iter().find(|arg| arg.name.as_deref() == Some(name)),
        };
        let Some(view) = arg.and_then(|arg| arg.binding.view()) else { return Ok(None) };
        self.memory[view.allocation].read(view.range()).map(Some)
    }

    /// The kernel's time on the device, for the outputs of a run.
    pub fn time(&self) -> Option<Duration> {
        self.time
    }

    /// A copy that outlives the next run. Memory that equals that of `like` is shared with it, and not copied.
    pub(crate) fn copy_like<'b>(&self, like: &Outputs<'b>) -> Result<Outputs<'b>> {
        let mut memory = Vec::new();
        for (own, other) in self.memory.iter().zip(&like.memory) {
            if own.hashes() == other.hashes() {
                memory.push(other.clone());
            } else {
                memory.push(Memory::owned(own.read_all()?.into_owned()));
            }
        }
        Ok(self.with_memory(memory))
    }

    /// The same outputs again, with no byte copied.
    pub(crate) fn share(&self) -> Outputs<'_> {
        self.with_memory(self.memory.iter().map(Memory::share).collect())
    }

    pub(crate) fn with_memory<'b>(&self, memory: Vec<Memory<'b>>) -> Outputs<'b> {
        let Self { dispatch, made_by, overruns, time, .. } = self;
        Outputs {
            dispatch: Arc::clone(dispatch),
            made_by: made_by.clone(),
            memory,
            overruns: overruns.clone(),
            time: *time,
        }
    }

    /// The same memory as that of the launch that `like` is of, and with the types of its program.
    pub(crate) fn described_as(self, like: &Outputs) -> Self {
        Self { dispatch: Arc::clone(&like.dispatch), made_by: like.made_by.clone(), ..self }
    }

    pub(crate) fn has_same_memory(&self, other: &Outputs) -> bool {
        self.memory.iter().map(Memory::hashes).eq(other.memory.iter().map(Memory::hashes))
    }

    /// The dispatch whose program made them.
    pub(crate) fn maker(&self) -> &Dispatch {
        self.made_by.as_ref().unwrap_or(&self.dispatch)
    }
}

/// Refuses a capture that does not hold all that its kernel wrote.
pub(crate) fn require_outputs(capture: &Capture) -> Result<()> {
    if let Some(cause) = capture.dispatch.unsupported.first() {
        return Err(Error::NotCapturedInFull { path: capture.folder.display().to_string(), cause: cause.clone() });
    }
    if !capture.dispatch.outputs_recorded {
        return Err(capture.lacks_outputs().into());
    }
    Ok(())
}
