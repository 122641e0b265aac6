//! Finds out which of some bytes a kernel writes or reads, by replaying it with other values there.

use crate::basics::error::{Error, Result};
use crate::operations::run::run;
use crate::run::memory::Memory;
use crate::run::outputs::Outputs;
use crate::run::variant::Variant;
use crate::suite::entry::Entry;
use crate::worker::client::Worker;
use clreplay_format::{Capture, Data, Reader, Side};
use clreplay_protocol::PartyDispatch;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

/// Where replays run.
pub(super) struct Bench<'a> {
    pub worker: &'a mut Worker,
    pub device: Option<&'a str>,
}

/// A dispatch, and the bytes that it shares with another command. A mask has an entry for each of those.
pub(super) struct Experiment {
    capture: Capture,
    allocation: usize,
    /// The shared bytes, as parts of that allocation.
    shared: Vec<Range<usize>>,
    input: Vec<u8>,
    /// What a replay gives as it is.
    outputs: Outputs<'static>,
}

impl Experiment {
    /// `shared` counts from the start of the whole buffer. None if two replays disagree, so that none proves anything.
    pub(super) fn new(
        bench: &mut Bench,
        folder: &Path,
        party: &PartyDispatch,
        shared: &[Range<usize>],
    ) -> Result<Option<Self>> {
        let capture = Capture::open(folder)?;
        let view = capture.dispatch.launch.args.get(party.argument).and_then(|arg| arg.binding.view());
        let Some(view) = view.filter(|_| capture.dispatch.unsupported.is_empty()) else { return Ok(None) };
        let locate = |offset: usize| (offset - party.start + view.range().start).min(view.range().end);
        let shared = shared.iter().map(|range| locate(range.start)..locate(range.end)).collect();

        let content = capture.memory(view.allocation, Side::Before)?;
        let input = Reader::default().read(content, 0..content.size as usize)?;
        let entry = Entry::in_folder(folder);
        let outputs = bench.replay(&entry)?;
        if !outputs.has_same_memory(&bench.replay(&entry)?) {
            return Ok(None);
        }
        Ok(Some(Self { capture, allocation: view.allocation, shared, input, outputs }))
    }

    fn positions(&self) -> impl Iterator<Item = usize> {
        self.shared.iter().cloned().flatten()
    }

    fn masked<'a>(&'a self, mask: &'a [bool]) -> impl Iterator<Item = usize> {
        self.positions().zip(mask).filter(|(_, is_set)| **is_set).map(|(position, _)| position)
    }

    /// The shared bytes that the kernel writes.
    pub(super) fn written(&self, bench: &mut Bench) -> Result<Vec<bool>> {
        let output = self.outputs.memory[self.allocation].read_all()?;
        let mut written: Vec<_> = self.positions().map(|at| output[at] != self.input[at]).collect();

        // The kernel need not survive other values.
        let _ = self.add_unseen_stores(bench, &mut written);
        Ok(written)
    }

    /// Adds the stores of what was there already, which show only on other values.
    pub(super) fn add_unseen_stores(&self, bench: &mut Bench, written: &mut [bool]) -> Result<()> {
        let unchanged: Vec<_> = written.iter().map(|is_written| !is_written).collect();
        let (input, outputs) = self.replay_with(bench, &unchanged, |byte| !byte)?;
        let output = outputs.memory[self.allocation].read_all()?;
        for (is_written, at) in written.iter_mut().zip(self.positions()) {
            *is_written |= output[at] != input[at];
        }
        Ok(())
    }

    /// Whether the kernel's results depend on some shared bytes that it does not write.
    pub(super) fn reads(&self, bench: &mut Bench, mask: &[bool]) -> Result<bool> {
        let changes: [fn(u8) -> u8; 2] = [|byte| !byte, |_| 0];
        for change in changes {
            let mut outputs = match self.replay_with(bench, mask, change) {
                Ok((_, outputs)) => outputs,
                // It has run on the recorded bytes, so the other ones have led it astray.
                Err(Error::CannotReplay { .. }) => return Ok(true),
                Err(error) => return Err(error),
            };

            let mut own = outputs.memory[self.allocation].read_all()?.into_owned();
            for at in self.masked(mask) {
                own[at] = self.input[at];
            }
            outputs.memory[self.allocation] = Memory::owned(own);
            if !outputs.has_same_memory(&self.outputs) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Returns the changed input too.
    fn replay_with(
        &self,
        bench: &mut Bench,
        mask: &[bool],
        change: fn(u8) -> u8,
    ) -> Result<(Arc<Vec<u8>>, Outputs<'static>)> {
        let mut input = self.input.clone();
        for at in self.masked(mask) {
            input[at] = change(input[at]);
        }

        let input = Arc::new(input);
        let mut capture = self.capture.clone();
        capture.dispatch.launch.allocations[self.allocation].before = Data::Bytes(Arc::clone(&input));
        capture.dispatch.unwritten = Some(Vec::new());
        Ok((input, bench.replay(&Entry::in_memory(capture))?))
    }
}

impl Bench<'_> {
    fn replay(&mut self, entry: &Entry) -> Result<Outputs<'static>> {
        Ok(run(self.worker, entry, &Variant::default(), self.device)?.outputs)
    }
}
