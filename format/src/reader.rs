//! Reading recorded memory, and finding damage in it.

use crate::capture::{Capture, Content};
use crate::chunk::{CHUNK_SIZE, ChunkName, Data, Hash, seal};
use crate::error::{Error, Result};
use crate::folder::chunk_path;
use crate::os::{self, FileId};
use crate::{files, parallel};
use std::collections::HashSet;
use std::fs::File;
use std::ops::Range;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

const MOST_REMEMBERED: usize = 100_000;
const MISMATCH: &str = "its content does not match its hash";

/// A reader of recorded memory. It checks each file against its hash once per inode: links share a fate, but a copy
/// can be damaged on its own.
#[derive(Debug, Default)]
pub struct Reader {
    intact: Mutex<HashSet<ChunkFile>>,
}

/// A file, with the name and the decoded size that it is checked against.
#[derive(Debug, PartialEq, Eq, Hash)]
struct ChunkFile {
    id: FileId,
    name: ChunkName,
    size: usize,
}

impl Reader {
    /// Checks all the data of a capture.
    pub fn verify_all(&self, capture: &Capture) -> Result<()> {
        for (data, size) in capture.dispatch.data() {
            self.verify(capture.content(data, size))?;
        }
        Ok(())
    }

    /// Checks the data, and returns the hash of each chunk.
    pub fn verify(&self, content: Content) -> Result<Vec<Hash>> {
        parallel::try_map(0..content.chunk_count(), |index, _, scratch| {
            if let Some(hash) = self.known_hash(content, index) {
                return Ok(hash);
            }
            scratch.resize(content.chunk_range(index).len(), 0);
            self.read_hashed(content, index, scratch)
        })
    }

    /// Makes `out` equal to the content, and returns the hash of each chunk. `held` gives the hashes of what `out`
    /// holds now, if they are known; those chunks are checked on disk but not copied again.
    pub fn refill(&self, content: Content, out: &mut [u8], held: &[Hash]) -> Result<Vec<Hash>> {
        assert_eq!(out.len() as u64, content.size);
        parallel::try_map(out.chunks_mut(CHUNK_SIZE), |index, chunk, _| {
            self.refill_chunk(content, index, chunk, held.get(index))
        })
    }

    /// [`Self::refill`] for one chunk.
    pub fn refill_chunk(&self, content: Content, index: usize, out: &mut [u8], held: Option<&Hash>) -> Result<Hash> {
        if let Some(&hash) = held
            && self.known_hash(content, index) == Some(hash)
        {
            return Ok(hash);
        }
        self.read_hashed(content, index, out)
    }

    /// Fills `out` with the content from `offset` on.
    pub fn read_at(&self, content: Content, offset: usize, out: &mut [u8]) -> Result<()> {
        assert!((offset + out.len()) as u64 <= content.size);
        let first_chunk = offset / CHUNK_SIZE;
        parallel::try_map(split_at_chunks(out, offset).into_iter(), |position, piece, scratch| {
            let index = first_chunk + position;
            let chunk = content.chunk_range(index);
            if piece.len() == chunk.len() {
                return self.read_chunk(content, index, piece);
            }

            scratch.resize(chunk.len(), 0);
            self.read_chunk(content, index, scratch)?;
            let start = offset.saturating_sub(chunk.start);
            piece.copy_from_slice(&scratch[start..start + piece.len()]);
            Ok(())
        })?;
        Ok(())
    }

    /// Reads a range into new memory.
    pub fn read(&self, content: Content, range: Range<usize>) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        if bytes.try_reserve_exact(range.len()).is_err() {
            return Err(Error::new(content.folder, format!("{} bytes of it do not fit in memory", range.len())));
        }
        bytes.resize(range.len(), 0);

        self.read_at(content, range.start, &mut bytes)?;
        Ok(bytes)
    }

    /// Hands over a range in order, in windows of whole chunks where the range allows, so memory stays flat.
    pub fn stream<E: From<Error>>(
        &self,
        content: Content,
        range: Range<usize>,
        mut take: impl FnMut(&[u8]) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        const WINDOW: usize = 16 * CHUNK_SIZE;
        let mut buffer = vec![0; WINDOW.min(range.len())];
        for start in range.clone().step_by(WINDOW) {
            let window = &mut buffer[..WINDOW.min(range.end - start)];
            self.read_at(content, start, window)?;
            take(window)?;
        }
        Ok(())
    }

    fn intact(&self) -> MutexGuard<'_, HashSet<ChunkFile>> {
        self.intact.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn remember_intact(&self, file: ChunkFile) {
        let mut intact = self.intact();
        if intact.len() >= MOST_REMEMBERED {
            intact.clear();
        }
        intact.insert(file);
    }

    /// The hash of a chunk whose file has been checked, and has not changed since.
    fn known_hash(&self, content: Content, index: usize) -> Option<Hash> {
        let name = *content.data.chunks().get(index)?;
        let id = FileId::at(&chunk_path(content.folder, name)).ok()?;
        let file = ChunkFile { id, name, size: content.chunk_range(index).len() };
        if self.intact().contains(&file) { Some(name.hash) } else { None }
    }

    fn read_hashed(&self, content: Content, index: usize, out: &mut [u8]) -> Result<Hash> {
        self.read_chunk(content, index, out)?;
        match content.data.chunks().get(index) {
            Some(name) => Ok(name.hash),
            None => Ok(blake3::hash(out)),
        }
    }

    fn read_chunk(&self, content: Content, index: usize, out: &mut [u8]) -> Result<()> {
        let range = content.chunk_range(index);
        match content.data {
            Data::Bytes(bytes) => {
                out.copy_from_slice(&bytes[range]);
                Ok(())
            }
            Data::File(path) => {
                let (file, _) = files::open(path)?;
                os::read_exact_at(&file, out, range.start as u64).map_err(Error::at(path))
            }
            Data::Chunks(names) => self.read_chunk_file(content.folder, names[index], out),
        }
    }

    fn read_chunk_file(&self, folder: &Path, name: ChunkName, out: &mut [u8]) -> Result<()> {
        let path = chunk_path(folder, name);
        let (file, metadata) = files::open(&path)?;
        let id = FileId::of(&file, &metadata).map_err(Error::at(&path))?;
        let chunk_file = ChunkFile { id, name, size: out.len() };
        let is_known_intact = self.intact().contains(&chunk_file);

        let mut decoded = decode(&file, metadata.len(), name, out);
        if decoded.is_ok() && !is_known_intact && blake3::hash(out) != name.hash {
            decoded = Err(MISMATCH.into());
        }
        if let Err(cause) = decoded {
            files::refuse_lfs_file(&path, &file)?;
            return Err(Error::new(path, format!("is damaged: {cause}")));
        }

        self.remember_intact(chunk_file);
        Ok(())
    }
}

/// Splits bytes that lie at `offset` of some content wherever one of its chunks ends.
fn split_at_chunks(bytes: &mut [u8], offset: usize) -> Vec<&mut [u8]> {
    if bytes.is_empty() {
        return Vec::new();
    }
    let rest_of_first_chunk = CHUNK_SIZE - offset % CHUNK_SIZE;
    let (head, rest) = bytes.split_at_mut(rest_of_first_chunk.min(bytes.len()));
    [head].into_iter().chain(rest.chunks_mut(CHUNK_SIZE)).collect()
}

/// Fills `out` from a chunk's file, or says how the file is damaged.
fn decode(file: &File, file_size: u64, name: ChunkName, out: &mut [u8]) -> std::result::Result<(), String> {
    let chunk_size = out.len() as u64;
    let size_fits = if name.seal.is_some() { file_size <= chunk_size } else { file_size == chunk_size };
    if !size_fits {
        return Err(format!("it has {file_size} bytes, for a chunk of {chunk_size}"));
    }

    let read = |into: &mut [u8]| os::read_exact_at(file, into, 0).map_err(|error| error.to_string());
    let Some(expected_seal) = name.seal else { return read(out) };

    let mut compressed = vec![0; file_size as usize];
    read(&mut compressed)?;
    if seal(&compressed) != expected_seal {
        return Err(MISMATCH.into());
    }
    match zstd::bulk::decompress_to_buffer(&compressed, out) {
        Ok(size) if size == out.len() => Ok(()),
        _ => Err(format!("it does not decompress to a chunk of {chunk_size} bytes")),
    }
}
