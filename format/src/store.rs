//! What the captures of one process share: their chunks, and a budget of bytes.

use crate::chunk::{CHUNK_SIZE, ChunkName, Hash, seal};
use crate::error::{Error, Result};
use crate::files::{self, Durability};
use crate::folder::{DATA_FOLDER, chunk_path};
use crate::repeated_chunks::RepeatedChunks;
use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

/// The unit in which files take up a disk.
pub(crate) const DISK_BLOCK: usize = 4096;

/// A function that agrees to some more bytes on disk, or says why not.
type Budget = Box<dyn Fn(u64) -> std::result::Result<(), String> + Send + Sync>;

/// A chunk's file in the last capture that got one.
struct LastFile {
    folder: Arc<Path>,
    name: ChunkName,
}

/// What is known of one chunk. It is locked while the chunk is written, so that equal chunks are written once.
type ChunkEntry = Arc<Mutex<Option<LastFile>>>;

/// A writer of captures. It remembers the chunks that it has written, so that later captures link to them.
#[derive(Default)]
pub struct Store {
    chunks: Mutex<HashMap<Hash, ChunkEntry>>,
    repeated: RepeatedChunks,
    budget: Option<Budget>,
}

impl Store {
    /// A store that asks `budget` before each write.
    pub fn with_budget(budget: Budget) -> Self {
        Self { budget: Some(budget), ..Self::default() }
    }

    /// Asks the budget for the disk blocks of some more bytes at `path`.
    pub(crate) fn charge(&self, path: &Path, bytes: usize) -> Result<()> {
        let Some(budget) = &self.budget else { return Ok(()) };
        budget(bytes.next_multiple_of(DISK_BLOCK) as u64).map_err(Error::at(path))
    }

    /// Gives the capture in `folder` a file for a chunk: a link to an earlier one if it can, or else a new one.
    pub(crate) fn add_chunk(&self, folder: &Arc<Path>, chunk: &[u8], durability: Durability) -> Result<ChunkName> {
        let recognized = self.repeated.recognize(chunk);
        let hash = recognized.unwrap_or_else(|| blake3::hash(chunk));
        let entry = self.entry(hash);
        let mut last_file = entry.lock().unwrap_or_else(PoisonError::into_inner);

        if let Some(last) = last_file.as_mut() {
            if Arc::ptr_eq(&last.folder, folder) {
                return Ok(last.name);
            }
            if fs::hard_link(chunk_path(&last.folder, last.name), chunk_path(folder, last.name)).is_ok() {
                // It has outlived a dispatch, so it is likely to come again.
                if recognized.is_none() {
                    self.repeated.keep(chunk, hash);
                }
                last.folder = Arc::clone(folder);
                return Ok(last.name);
            }
        }

        let name = self.write_chunk(folder, chunk, hash, durability)?;
        *last_file = Some(LastFile { folder: Arc::clone(folder), name });
        Ok(name)
    }

    fn entry(&self, hash: Hash) -> ChunkEntry {
        let mut chunks = self.chunks.lock().unwrap_or_else(PoisonError::into_inner);
        Arc::clone(chunks.entry(hash).or_default())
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

fn compress_to_half(bytes: &[u8]) -> Option<Vec<u8>> {
    let compressed = zstd::bulk::compress(bytes, 1).ok()?;
    if compressed.len() <= bytes.len() / 2 { Some(compressed) } else { None }
}
