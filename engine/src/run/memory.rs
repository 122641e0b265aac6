//! One allocation's bytes, in memory, on disk or on a device.

use crate::basics::error::Result;
use clreplay_format::{CHUNK_SIZE, Content, Hash, Reader, hash_chunks, parallel};
use clreplay_replay::Replay;
use std::borrow::Cow;
use std::ops::Range;

const WINDOW: usize = 16 * CHUNK_SIZE;

#[derive(Clone)]
pub(crate) struct Memory<'a> {
    bytes: Bytes<'a>,
    /// The hash of each chunk. For data on disk, having them means that it is undamaged.
    hashes: Vec<Hash>,
}

#[derive(Clone)]
enum Bytes<'a> {
    AtHand(Cow<'a, [u8]>),
    Stored(&'a Reader, Content<'a>),
    /// An allocation that the host has no copy of.
    OnDevice(&'a Replay<'a>, usize),
}

impl<'a> Memory<'a> {
    /// Checks recorded data, and leaves it on disk.
    pub(crate) fn stored(reader: &'a Reader, content: Content<'a>) -> Result<Self> {
        Ok(Self { hashes: reader.verify(content)?, bytes: Bytes::Stored(reader, content) })
    }

    /// An allocation after a run.
    pub(crate) fn replayed(replay: &'a Replay, allocation: usize) -> Self {
        let hashes = replay.chunk_hashes(allocation);
        if replay.is_on_host(allocation) {
            return Self::borrowed(replay.memory(allocation), hashes);
        }
        Self { hashes: hashes.into(), bytes: Bytes::OnDevice(replay, allocation) }
    }

    pub(crate) fn borrowed(bytes: &'a [u8], hashes: &[Hash]) -> Self {
        Self { hashes: hashes.into(), bytes: Bytes::AtHand(bytes.into()) }
    }

    pub(crate) fn owned(bytes: Vec<u8>) -> Self {
        Self { hashes: hash_chunks(&bytes), bytes: Bytes::AtHand(bytes.into()) }
    }

    /// The same memory again, with no byte copied.
    pub(crate) fn share(&self) -> Memory<'_> {
        match &self.bytes {
            Bytes::AtHand(bytes) => Memory::borrowed(bytes, &self.hashes),
            Bytes::Stored(..) | Bytes::OnDevice(..) => self.clone(),
        }
    }

    pub(crate) fn size(&self) -> usize {
        match &self.bytes {
            Bytes::AtHand(bytes) => bytes.len(),
            Bytes::Stored(_, content) => content.size as usize,
            Bytes::OnDevice(replay, index) => replay.capture().dispatch.launch.allocations[*index].size as usize,
        }
    }

    pub(crate) fn hashes(&self) -> &[Hash] {
        &self.hashes
    }

    /// The hash of all its bytes together, if that needs no reading.
    pub(crate) fn known_digest(&self) -> Option<Hash> {
        let Bytes::OnDevice(replay, allocation) = self.bytes else { return None };
        replay.known_digest(allocation)
    }

    pub(crate) fn is_all_zeros(&self) -> bool {
        let Some((last, whole_chunks)) = self.hashes.split_last() else { return true };
        let of_zeros = |size| blake3::hash(&vec![0; size]);
        let last_size = self.size() - whole_chunks.len() * CHUNK_SIZE;

        let are_alike = whole_chunks.iter().all(|hash| *hash == whole_chunks[0]);
        are_alike
            && *last == of_zeros(last_size)
            && whole_chunks.first().is_none_or(|first| *first == of_zeros(CHUNK_SIZE))
    }

    /// The hashes of the chunks that a range touches.
    pub(crate) fn hashes_of(&self, range: &Range<usize>) -> &[Hash] {
        &self.hashes[range.start / CHUNK_SIZE..range.end.div_ceil(CHUNK_SIZE)]
    }

    pub(crate) fn read(&self, range: Range<usize>) -> Result<Cow<'_, [u8]>> {
        match &self.bytes {
            Bytes::AtHand(bytes) => Ok(bytes[range].into()),
            Bytes::Stored(reader, content) => Ok(reader.read(*content, range)?.into()),
            Bytes::OnDevice(..) => {
                let mut bytes = Vec::new();
                self.window(range, &mut bytes)?;
                Ok(bytes.into())
            }
        }
    }

    pub(crate) fn read_all(&self) -> Result<Cow<'_, [u8]>> {
        self.read(0..self.size())
    }

    /// Like [`Self::read`], but a buffer that is used again saves touching fresh memory.
    pub(crate) fn window<'b>(&'b self, range: Range<usize>, buffer: &'b mut Vec<u8>) -> Result<&'b [u8]> {
        match &self.bytes {
            Bytes::AtHand(bytes) => Ok(&bytes[range]),
            Bytes::Stored(reader, content) => {
                buffer.resize(range.len(), 0);
                reader.read_at(*content, range.start, buffer)?;
                Ok(buffer)
            }
            Bytes::OnDevice(..) => {
                buffer.clear();
                buffer.reserve_exact(range.len());
                self.stream(range, |window| buffer.extend_from_slice(window))?;
                Ok(buffer)
            }
        }
    }

    /// Applies `job` on all cores to pieces of a chunk's length, each with its start in the range.
    pub(crate) fn map_pieces<T: Send>(
        &self,
        range: Range<usize>,
        job: impl Fn(usize, &[u8]) -> T + Sync,
    ) -> Result<Vec<T>> {
        if let Bytes::OnDevice(replay, allocation) = self.bytes {
            return Ok(replay.map_pieces(allocation, range, job)?);
        }
        let mut results = Vec::new();
        self.stream(range, |window| {
            let done = results.len();
            results.extend(parallel::map(window.chunks(CHUNK_SIZE), |index, piece| {
                job((done + index) * CHUNK_SIZE, piece)
            }));
        })?;
        Ok(results)
    }

    /// Hands over a range in order, with as little copying as there can be.
    pub(crate) fn stream(&self, range: Range<usize>, mut take: impl FnMut(&[u8])) -> Result<()> {
        let mut take = |window: &[u8]| -> Result<()> {
            take(window);
            Ok(())
        };
        match &self.bytes {
            Bytes::AtHand(bytes) => take(&bytes[range]),
            Bytes::Stored(reader, content) => reader.stream(*content, range, take),
            Bytes::OnDevice(replay, allocation) => replay.stream(*allocation, range, take),
        }
    }
}

/// Cuts a range into windows of whole elements, so that memory stays flat.
pub(crate) fn windows(range: Range<usize>, element_size: usize) -> impl Iterator<Item = Range<usize>> {
    let size = WINDOW.next_multiple_of(element_size);
    range.clone().step_by(size).map(move |start| start..range.end.min(start + size))
}
