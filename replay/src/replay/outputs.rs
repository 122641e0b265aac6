//! What a run has left in its memory.

use super::Replay;
use crate::error::{Error, Result};
use crate::memory::Overrun;
use clreplay_format::{CHUNK_SIZE, Hash, Side, parallel};
use std::ops::Range;

impl Replay<'_> {
    /// An allocation's bytes after [`Self::run`].
    ///
    /// # Panics
    /// If it is not [on the host](Self::is_on_host).
    pub fn memory(&self, allocation: usize) -> &[u8] {
        self.memory.allocations[allocation].bytes()
    }

    /// Whether the host has a copy of an allocation. It always has, unless under [`crate::Replayer::without_host_copies`].
    pub fn is_on_host(&self, allocation: usize) -> bool {
        self.memory.allocations[allocation].streamed().is_none()
    }

    /// Hands over a range of an allocation after [`Self::run`], wherever it is. All windows but the last have the
    /// length of whole chunks. `take` must not read from the same device.
    pub fn stream<E: From<Error>>(
        &self,
        allocation: usize,
        range: Range<usize>,
        mut take: impl FnMut(&[u8]) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        match self.memory.allocations[allocation].streamed() {
            Some(streamed) => streamed.stream(range, take),
            None => take(&self.memory(allocation)[range]),
        }
    }

    /// Like [`Self::stream`], but on all cores. `job` gets pieces of a chunk's length, each with its start in the range.
    pub fn map_pieces<T: Send>(
        &self,
        allocation: usize,
        range: Range<usize>,
        job: impl Fn(usize, &[u8]) -> T + Sync,
    ) -> Result<Vec<T>> {
        if let Some(streamed) = self.memory.allocations[allocation].streamed() {
            return streamed.map(range, job);
        }
        let pieces = self.memory(allocation)[range].chunks(CHUNK_SIZE);
        Ok(parallel::map(pieces, |index, piece| job(index * CHUNK_SIZE, piece)))
    }

    /// The hash of all the bytes of an allocation after [`Self::run`], if that has come with those of its chunks.
    pub fn known_digest(&self, allocation: usize) -> Option<Hash> {
        *self.digests.get(allocation)?
    }

    /// The hash of each chunk of [`Self::memory`].
    pub fn chunk_hashes(&self, allocation: usize) -> &[Hash] {
        &self.memory.allocations[allocation].hashes
    }

    /// The allocations that differ in any bit from what was recorded, after [`Self::run`].
    pub fn differing_allocations(&self) -> Result<Vec<usize>> {
        if !self.capture.dispatch.outputs_recorded {
            return Err(self.capture.lacks_outputs().into());
        }

        let mut differing = Vec::new();
        for index in 0..self.allocation_count() {
            let expected = self.replayer.reader().verify(self.capture.memory(index, Side::After)?)?;
            if self.written.is_none() || expected != self.chunk_hashes(index) {
                differing.push(index);
            }
        }
        Ok(differing)
    }

    /// The writes out of bounds that [`crate::Options::guard`] has shown, after [`Self::run`].
    pub fn overruns(&self) -> Vec<Overrun> {
        self.memory.allocations.iter().enumerate().filter_map(|(index, memory)| memory.overrun(index)).collect()
    }
}
