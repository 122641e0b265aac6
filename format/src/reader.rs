//! Reading recorded memory, and finding damage in it.

use crate::chunk::{DATA_FOLDER, seal};
use crate::os::{self, FileId};
use crate::{CHUNK_SIZE, Capture, ChunkName, Data, Error, Hash, Result, files, parallel};
use std::collections::HashSet;
use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The bytes of one allocation at one moment.
#[derive(Debug, Clone, Copy)]
pub struct Content<'a> {
    pub folder: &'a Path,
    pub data: &'a Data,
    pub size: u64,
}

impl Content<'_> {
    fn chunk_count(&self) -> usize {
        (self.size as usize).div_ceil(CHUNK_SIZE)
    }

    fn chunk_range(&self, index: usize) -> Range<usize> {
        index * CHUNK_SIZE..(self.size as usize).min((index + 1) * CHUNK_SIZE)
    }

    fn chunk_path(&self, name: &ChunkName) -> PathBuf {
        self.folder.join(DATA_FOLDER).join(name.to_string())
    }
}

/// Checks each file against its hash once per inode: links share a fate, but a copy can be damaged on its own.
#[derive(Debug, Default)]
pub struct Reader {
    intact: Mutex<HashSet<Checked>>,
}

/// A file, with the name and the decoded size that it was found to have.
type Checked = (FileId, ChunkName, usize);

const MOST_REMEMBERED: usize = 100_000;

impl Reader {
    fn intact(&self) -> MutexGuard<'_, HashSet<Checked>> {
        self.intact.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Checks all the data of a capture.
    pub fn verify_all(&self, capture: &Capture) -> Result<()> {
        capture.dispatch.data().try_for_each(|(data, size)| self.verify(capture.content(data, size)).map(drop))
    }

    /// Checks the data, and returns the hash of each chunk.
    pub fn verify(&self, content: Content) -> Result<Vec<Hash>> {
        parallel::try_map(0..content.chunk_count(), |index, _, scratch| {
            self.known_hash(content, index).map(Ok).unwrap_or_else(|| {
                scratch.resize(content.chunk_range(index).len(), 0);
                self.read_hashed(content, index, scratch)
            })
        })
    }

    /// Makes `out` equal to the content, and returns the hash of each chunk. `held` gives the hashes of what `out`
    /// holds now, if they are known; those chunks are checked on disk but not copied again.
    pub fn refill(&self, content: Content, out: &mut [u8], held: &[Hash]) -> Result<Vec<Hash>> {
        assert_eq!(out.len() as u64, content.size);
        parallel::try_map(out.chunks_mut(CHUNK_SIZE), |index, out, _| {
            match held.get(index).filter(|&&hash| self.known_hash(content, index) == Some(hash)) {
                Some(&hash) => Ok(hash),
                None => self.read_hashed(content, index, out),
            }
        })
    }

    /// Fills `out` with the content from `offset` on.
    pub fn read_at(&self, content: Content, offset: usize, out: &mut [u8]) -> Result<()> {
        assert!((offset + out.len()) as u64 <= content.size);
        let (head, rest) = out.split_at_mut((CHUNK_SIZE - offset % CHUNK_SIZE).min(out.len()));
        let pieces: Vec<_> = [head].into_iter().chain(rest.chunks_mut(CHUNK_SIZE)).filter(|p| !p.is_empty()).collect();
        let done = parallel::try_map(pieces.into_iter(), |position, piece, scratch| {
            let index = offset / CHUNK_SIZE + position;
            let chunk = content.chunk_range(index);
            if piece.len() == chunk.len() {
                return self.read_chunk(content, index, piece);
            }
            scratch.resize(chunk.len(), 0);
            self.read_chunk(content, index, scratch)?;
            piece.copy_from_slice(&scratch[offset.saturating_sub(chunk.start)..][..piece.len()]);
            Ok(())
        });
        done.map(drop)
    }

    pub fn read(&self, content: Content, range: Range<usize>) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        bytes
            .try_reserve_exact(range.len())
            .map_err(|_| Error::new(content.folder, format!("{} bytes of it do not fit in memory", range.len())))?;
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
        let mut window = vec![0; WINDOW.min(range.len())];
        range.clone().step_by(WINDOW).try_for_each(|start| {
            let window = &mut window[..WINDOW.min(range.end - start)];
            self.read_at(content, start, window)?;
            take(window)
        })
    }

    /// The hash of a chunk whose file has been checked, and has not changed since.
    fn known_hash(&self, content: Content, index: usize) -> Option<Hash> {
        let name = content.data.chunks().get(index)?;
        let file = content.chunk_path(name).symlink_metadata().ok()?;
        self.intact().contains(&(FileId::of(&file), *name, content.chunk_range(index).len())).then_some(name.hash)
    }

    fn read_hashed(&self, content: Content, index: usize, out: &mut [u8]) -> Result<Hash> {
        self.read_chunk(content, index, out)?;
        Ok(content.data.chunks().get(index).map_or_else(|| blake3::hash(out), |name| name.hash))
    }

    fn read_chunk(&self, content: Content, index: usize, out: &mut [u8]) -> Result<()> {
        let range = content.chunk_range(index);
        match content.data {
            Data::Bytes(bytes) => out.copy_from_slice(&bytes[range]),
            Data::File(path) => {
                os::read_exact_at(&files::open(path)?.0, out, range.start as u64).map_err(Error::at(path))?
            }
            Data::Chunks(names) => {
                let (name, path) = (names[index], content.chunk_path(&names[index]));
                let (file, metadata) = files::open(&path)?;
                let checked = (FileId::of(&metadata), name, out.len());
                let known = self.intact().contains(&checked);
                let decoded = decode(&file, metadata.len(), name, out)
                    .and_then(|()| if known || blake3::hash(out) == name.hash { Ok(()) } else { Err(MISMATCH.into()) });
                if let Err(cause) = decoded {
                    files::refuse_lfs_file(&path, &file)?;
                    return Err(Error::new(path, format!("is damaged: {cause}")));
                }
                let mut intact = self.intact();
                if intact.len() >= MOST_REMEMBERED {
                    intact.clear();
                }
                intact.insert(checked);
            }
        }
        Ok(())
    }
}

const MISMATCH: &str = "its content does not match its hash";

fn decode(file: &File, file_size: u64, name: ChunkName, out: &mut [u8]) -> std::result::Result<(), String> {
    let wrong_size = || Err(format!("it has {file_size} bytes, for a chunk of {}", out.len()));
    let read = |into: &mut [u8]| os::read_exact_at(file, into, 0).map_err(|error| error.to_string());
    match name.seal {
        None if file_size != out.len() as u64 => wrong_size(),
        None => read(out),
        Some(_) if file_size > out.len() as u64 => wrong_size(),
        Some(expected) => {
            let mut compressed = vec![0; file_size as usize];
            read(&mut compressed)?;
            if seal(&compressed) != expected {
                return Err(MISMATCH.into());
            }
            match zstd::bulk::decompress_to_buffer(&compressed, out) {
                Ok(size) if size == out.len() => Ok(()),
                _ => Err(format!("it does not decompress to a chunk of {} bytes", out.len())),
            }
        }
    }
}
