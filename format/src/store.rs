//! What the captures of one process share: their chunks, and a budget of bytes.

use crate::chunk::{CHUNK_SIZE, ChunkName, Hash, seal};
use crate::error::{Error, Result};
use crate::files::{self, Durability};
use crate::folder::{DATA_FOLDER, chunk_path};
use crate::parallel::PerProcess;
use crate::repeated_chunks::RepeatedChunks;
use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Mutex, PoisonError};
use zstd::zstd_safe::{CCtx, compress_bound};

/// The unit in which files take up a disk.
pub(crate) const DISK_BLOCK: usize = 4096;

/// A function that agrees to some more bytes on disk, or says why not.
type Budget = Box<dyn Fn(u64) -> std::result::Result<(), String> + Send + Sync>;

/// A chunk's file in the last capture that got one.
struct LastFile {
    folder: Arc<Path>,
    /// The capture that it is linked from, in case the last one is discarded.
    source: Option<Arc<Path>>,
    name: ChunkName,
}

/// What is known of one chunk. It is locked while the chunk is written, so that equal chunks are written once.
type ChunkEntry = Arc<Mutex<Option<LastFile>>>;

/// A writer of captures. It remembers the chunks that it has written, so that later captures link to them.
#[derive(Default)]
pub struct Store {
    known: PerProcess<KnownChunks>,
    budget: Option<Budget>,
}

/// What one process has stored.
#[derive(Default)]
struct KnownChunks {
    entries: Mutex<HashMap<Hash, ChunkEntry>>,
    repeated: RepeatedChunks,
    /// The bytes that it has asked for.
    charged: AtomicU64,
    /// The bytes that the budget has agreed to, and that are free again.
    credit: AtomicU64,
}

impl Store {
    /// A store that asks `budget` before each write.
    pub fn with_budget(budget: Budget) -> Self {
        Self { budget: Some(budget), ..Self::default() }
    }

    /// Asks the budget for the disk blocks of some more bytes at `path`.
    pub(crate) fn charge(&self, path: &Path, bytes: usize) -> Result<()> {
        let Some(budget) = &self.budget else { return Ok(()) };
        let bytes = bytes.next_multiple_of(DISK_BLOCK) as u64;
        let KnownChunks { charged, credit, .. } = self.known.get();

        let (Ok(credit) | Err(credit)) = credit.fetch_update(SeqCst, SeqCst, |left| Some(left.saturating_sub(bytes)));
        if bytes > credit {
            budget(bytes - credit).map_err(Error::at(path))?;
        }
        charged.fetch_add(bytes, SeqCst);
        Ok(())
    }

    /// The bytes that this process has charged to the budget so far.
    pub fn charged(&self) -> u64 {
        self.known.get().charged.load(SeqCst)
    }

    /// Lets later captures use the bytes that a discarded one was charged for.
    pub fn refund(&self, bytes: u64) {
        self.known.get().credit.fetch_add(bytes, SeqCst);
    }

    /// Forgets the chunks so far, which later captures then write again.
    pub fn forget_chunks(&self) {
        self.known.get().entries.lock().unwrap_or_else(PoisonError::into_inner).clear();
    }

    /// Gives the capture in `folder` a file for a chunk: a link to an earlier one if it can, or else a new one.
    pub(crate) fn add_chunk(&self, folder: &Arc<Path>, chunk: &[u8], durability: Durability) -> Result<ChunkName> {
        let known = self.known.get();
        let recognized = known.repeated.recognize(chunk);
        let hash = recognized.unwrap_or_else(|| blake3::hash(chunk));
        let entry = known.entry(hash);
        let mut last_file = entry.lock().unwrap_or_else(PoisonError::into_inner);

        if let Some(last) = last_file.as_mut()
            && last.link_into(folder)
        {
            // One that has outlived a dispatch is likely to come again.
            if recognized.is_none() && last.source.is_some() {
                known.repeated.keep(chunk, hash);
            }
            return Ok(last.name);
        }

        let name = self.write_chunk(folder, chunk, hash, durability)?;
        *last_file = Some(LastFile { folder: Arc::clone(folder), source: None, name });
        Ok(name)
    }

    /// Says whether the capture in `folder` has a file of this name now.
    pub(crate) fn link_chunk(&self, folder: &Arc<Path>, name: ChunkName) -> bool {
        let entry = self.known.get().entry(name.hash);
        let mut last_file = entry.lock().unwrap_or_else(PoisonError::into_inner);
        last_file.as_mut().is_some_and(|last| last.name == name && last.link_into(folder))
    }

    fn write_chunk(&self, folder: &Path, chunk: &[u8], hash: Hash, durability: Durability) -> Result<ChunkName> {
        let compressed = compress_if_it_pays(chunk);
        let name = ChunkName { hash, seal: compressed.as_deref().map(seal) };
        let bytes = compressed.as_deref().unwrap_or(chunk);
        let path = chunk_path(folder, name);
        self.charge(&path, bytes.len())?;

        match durability {
            Durability::Cached => {
                // A file of this name is left over from two threads that raced for links; it has the same content.
                if let Err(error) = files::write_new(&path, bytes, durability)
                    && !path.is_file()
                {
                    return Err(error);
                }
            }
            Durability::Synced => {
                let present = files::read_inside(folder, &format!("{DATA_FOLDER}/{name}"), CHUNK_SIZE as u64);
                if !present.is_ok_and(|present| present == bytes) {
                    // The baseline does not use a file of this name, or it would have been found whole.
                    let _ = fs::remove_file(&path);
                    files::write_new(&path, bytes, durability)?;
                }
            }
        }
        Ok(name)
    }
}

impl KnownChunks {
    fn entry(&self, hash: Hash) -> ChunkEntry {
        let mut entries = self.entries.lock().unwrap_or_else(PoisonError::into_inner);
        if entries.try_reserve(1).is_err() {
            // Chunks that are forgotten only take more of the disk.
            entries.clear();
        }
        Arc::clone(entries.entry(hash).or_default())
    }
}

impl LastFile {
    /// Links the file into a capture, which becomes the last, unless it is that already. Says whether it has the file.
    fn link_into(&mut self, folder: &Arc<Path>) -> bool {
        if Arc::ptr_eq(&self.folder, folder) {
            return true;
        }
        let link = chunk_path(folder, self.name);
        let links_from = |source: &Path| fs::hard_link(chunk_path(source, self.name), &link).is_ok();
        if links_from(&self.folder) {
            self.source = Some(Arc::clone(&self.folder));
        } else if !self.source.as_deref().is_some_and(links_from) {
            return false;
        }

        self.folder = Arc::clone(folder);
        true
    }
}

/// The compressed chunk, if that is at most half as large. zstd is several times slower than writing, so it must
/// halve a sample first.
fn compress_if_it_pays(chunk: &[u8]) -> Option<Vec<u8>> {
    const SMALLEST_CHUNK: usize = 32 << 10;
    const PIECES: usize = 4;
    const PIECE_SIZE: usize = 4 << 10;
    if chunk.len() < SMALLEST_CHUNK {
        return None;
    }

    let stride = chunk.len() / PIECES;
    let sample: Vec<&[u8]> = (0..PIECES).map(|piece| &chunk[piece * stride..][..PIECE_SIZE]).collect();
    compress_to_half(&sample.concat())?;
    compress_to_half(chunk)
}

/// None also if there is no memory to try.
fn compress_to_half(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut compressed = Vec::new();
    compressed.try_reserve_exact(compress_bound(bytes.len())).ok()?;
    CCtx::try_create()?.compress(&mut compressed, bytes, 1).ok()?;
    if compressed.len() <= bytes.len() / 2 { Some(compressed) } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chunk_that_was_linked_unread_and_then_comes_again_is_recognized_from_then_on() {
        let parent = tempfile::tempdir().unwrap();
        let store = Store::default();
        let chunk = vec![7; CHUNK_SIZE];
        let names = store.create(parent.path(), "first").unwrap().store(&chunk).unwrap();

        let second = store.create(parent.path(), "second").unwrap();
        assert!(second.link(&names));
        assert_eq!(second.store(&chunk).unwrap(), names);
        assert_eq!(store.known.get().repeated.recognize(&chunk), Some(names[0].hash));
    }
}
