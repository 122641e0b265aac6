//! Moves a buffer that the host keeps no copy of.

use crate::error::{Error, Result};
use crate::opencl::{DeviceMemory, Staging, Transfers};
use clreplay_format::{CHUNK_SIZE, Content, Hash, Reader, Subtree, hash_chunks, parallel};
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

/// For less, pinning memory takes longer than it saves.
pub(super) const SMALLEST: usize = 16 * CHUNK_SIZE;

#[derive(Clone, Copy)]
pub(crate) struct Streamed<'a> {
    pub(super) buffer: &'a DeviceMemory,
    pub(super) staging: &'a Staging,
}

impl Streamed<'_> {
    /// Gives it some content, and returns the hash of each chunk. `held` are those that it has now, if they are known.
    pub(super) fn load(self, reader: &Reader, content: Content, held: &[Hash]) -> Result<Vec<Hash>> {
        self.each_piece(0..content.size as usize, |transfers, start, staged| {
            let index = start / CHUNK_SIZE;
            let hash = reader.refill_chunk(content, index, staged, held.get(index))?;
            if held.get(index) != Some(&hash) {
                transfers.write(start, staged)?;
            }
            Ok(hash)
        })
    }

    /// The hash of each of its chunks, and if that is asked for, of all its bytes together.
    pub(super) fn hashes(self, size: usize, with_digest: bool) -> Result<(Vec<Hash>, Option<Hash>)> {
        if !with_digest {
            return Ok((self.map(0..size, |_, chunk| hash_chunks(chunk)[0])?, None));
        }
        let both = self.map(0..size, |start, chunk| (hash_chunks(chunk)[0], Subtree::of(start, chunk)))?;
        let (hashes, subtrees): (_, Vec<_>) = both.into_iter().unzip();
        Ok((hashes, Some(Subtree::root(&subtrees))))
    }

    /// Applies `job` to a range in pieces of a chunk's length, with the start of each in that range.
    pub(crate) fn map<T: Send>(self, range: Range<usize>, job: impl Fn(usize, &[u8]) -> T + Sync) -> Result<Vec<T>> {
        self.each_piece(range.clone(), |transfers, start, staged| {
            transfers.read(start, staged)?;
            Ok(job(start - range.start, staged))
        })
    }

    /// Each thread takes one piece all the way, so that the others work while it is transferred.
    fn each_piece<T: Send>(
        self,
        range: Range<usize>,
        job: impl Fn(&Transfers, usize, &mut [u8]) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let transfers = Transfers::new(&self.staging.device, self.buffer);
        self.staging.lend(|staged| {
            let slots = Mutex::new(Vec::from_iter(staged.chunks_mut(CHUNK_SIZE)));
            let free_slots = || slots.lock().unwrap_or_else(PoisonError::into_inner);

            parallel::try_map(range.clone().step_by(CHUNK_SIZE), |_, start, _| {
                let slot = free_slots().pop().expect("there is one for each thread");
                let result = job(&transfers, start, &mut slot[..CHUNK_SIZE.min(range.end - start)]);
                free_slots().push(slot);
                result
            })
        })?
    }

    pub(crate) fn stream<E: From<Error>>(
        self,
        range: Range<usize>,
        mut take: impl FnMut(&[u8]) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        self.staging.lend(|staged| {
            for start in range.clone().step_by(Staging::SIZE) {
                let window = &mut staged[..Staging::SIZE.min(range.end - start)];
                self.buffer.read(&self.staging.device, start, window)?;
                take(window)?;
            }
            Ok(())
        })?
    }
}
