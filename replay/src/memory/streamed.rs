//! Moves a buffer that the host keeps no copy of.

use crate::error::{Error, Result};
use crate::opencl::{DeviceMemory, Staging};
use clreplay_format::{CHUNK_SIZE, Content, Hash, Reader, hash_chunks};
use std::ops::Range;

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
        let mut hashes = Vec::new();
        for window in windows(0..content.size as usize) {
            let first_chunk = window.start / CHUNK_SIZE;
            self.staging.lend(|staged| -> Result<()> {
                let staged = &mut staged[..window.len()];
                hashes.extend(reader.refill_part(content, first_chunk, staged, held)?);
                for stale in
                    stale_ranges(&hashes[first_chunk..], held.get(first_chunk..).unwrap_or_default(), staged.len())
                {
                    self.buffer.write(&self.staging.device, window.start + stale.start, &staged[stale])?;
                }
                Ok(())
            })??;
        }
        Ok(hashes)
    }

    pub(super) fn hashes(self, size: usize) -> Result<Vec<Hash>> {
        let mut hashes = Vec::new();
        self.stream(0..size, |window| -> Result<()> {
            hashes.extend(hash_chunks(window));
            Ok(())
        })?;
        Ok(hashes)
    }

    pub(crate) fn stream<E: From<Error>>(
        self,
        range: Range<usize>,
        mut take: impl FnMut(&[u8]) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        for window in windows(range) {
            self.staging.lend(|staged| {
                let staged = &mut staged[..window.len()];
                self.buffer.read(&self.staging.device, window.start, staged)?;
                take(staged)
            })??;
        }
        Ok(())
    }
}

fn windows(range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    range.clone().step_by(Staging::SIZE).map(move |start| start..range.end.min(start + Staging::SIZE))
}

/// The bytes, of `size` in all, whose chunks are not held. Neighbours make one range.
pub(super) fn stale_ranges(needed: &[Hash], held: &[Hash], size: usize) -> Vec<Range<usize>> {
    let stale: Vec<_> = (0..needed.len()).filter(|&index| held.get(index) != Some(&needed[index])).collect();
    let runs = stale.chunk_by(|previous, next| previous + 1 == *next);
    runs.map(|run| run[0] * CHUNK_SIZE..size.min((run[0] + run.len()) * CHUNK_SIZE)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_not_known_to_be_held_is_stale() {
        let hashes = |bytes: &[u8]| Vec::from_iter(bytes.iter().map(|&byte| Hash::from([byte; 32])));
        let size = 4 * CHUNK_SIZE + 5;
        let stale = stale_ranges(&hashes(&[1, 2, 3, 4, 5]), &hashes(&[9, 2, 3, 9]), size);
        assert_eq!(stale, [0..CHUNK_SIZE, 3 * CHUNK_SIZE..size]);
    }
}
