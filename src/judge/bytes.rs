//! An allocation's bytes, in memory or on disk, and their digests.

use crate::exit::Result;
use clreplay_format::{CHUNK_SIZE, Content, Hash, Reader, hash_chunks};
use md5::Digest;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

const WINDOW: usize = 16 * CHUNK_SIZE;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, clap::ValueEnum, Serialize, Deserialize)]
pub enum HashKind {
    #[default]
    Blake3,
    Md5,
}

#[derive(Clone)]
pub struct Bytes<'a> {
    place: Place<'a>,
    /// Of each chunk. For data on disk, having them means that it is undamaged.
    pub hashes: Vec<Hash>,
}

#[derive(Clone)]
enum Place<'a> {
    Memory(Cow<'a, [u8]>),
    Stored(Content<'a>),
}

impl<'a> Bytes<'a> {
    pub fn stored(reader: &Reader, content: Content<'a>) -> Result<Self> {
        Ok(Self { hashes: reader.verify(content)?, place: Place::Stored(content) })
    }

    pub fn borrowed(bytes: &'a [u8], hashes: &[Hash]) -> Self {
        Self { place: Place::Memory(bytes.into()), hashes: hashes.into() }
    }

    pub fn owned(bytes: Vec<u8>) -> Self {
        Self { hashes: hash_chunks(&bytes), place: Place::Memory(bytes.into()) }
    }

    /// The hashes of the chunks that a range touches.
    pub fn hashes_of(&self, range: &Range<usize>) -> &[Hash] {
        &self.hashes[range.start / CHUNK_SIZE..range.end.div_ceil(CHUNK_SIZE)]
    }

    pub fn read(&self, reader: &Reader, range: Range<usize>) -> Result<Cow<'_, [u8]>> {
        Ok(match &self.place {
            Place::Memory(bytes) => bytes[range].into(),
            Place::Stored(content) => reader.read(*content, range)?.into(),
        })
    }

    /// Like [`Self::read`], but a buffer that is used again saves touching fresh memory.
    pub fn window<'b>(&'b self, reader: &Reader, range: Range<usize>, buffer: &'b mut Vec<u8>) -> Result<&'b [u8]> {
        match &self.place {
            Place::Memory(bytes) => Ok(&bytes[range]),
            Place::Stored(content) => {
                buffer.resize(range.len(), 0);
                reader.read_at(*content, range.start, buffer)?;
                Ok(buffer)
            }
        }
    }
}

/// Cuts a range into windows of whole elements, so that memory stays flat.
pub fn windows(range: Range<usize>, element_size: usize) -> impl Iterator<Item = Range<usize>> {
    let size = WINDOW.next_multiple_of(element_size);
    range.clone().step_by(size).map(move |start| start..range.end.min(start + size))
}

/// Digests by content, since a table that many dispatches share needs only one.
#[derive(Default)]
pub(super) struct Digests(HashMap<(Vec<Hash>, Range<usize>, HashKind), String>);

impl Digests {
    pub(super) fn of(&mut self, reader: &Reader, bytes: &Bytes, range: Range<usize>, kind: HashKind) -> Result<String> {
        const MOST_KEPT: usize = 256;
        let key = (bytes.hashes_of(&range).to_vec(), range.clone(), kind);
        if let Some(known) = self.0.get(&key) {
            return Ok(known.clone());
        }
        let (mut blake3, mut md5, mut buffer) = (blake3::Hasher::new(), md5::Md5::new(), Vec::new());
        for window in windows(range, 1) {
            match (kind, bytes.window(reader, window, &mut buffer)?) {
                (HashKind::Md5, window) => md5.update(window),
                (HashKind::Blake3, window) if window.len() > CHUNK_SIZE => _ = blake3.update_rayon(window),
                (HashKind::Blake3, window) => _ = blake3.update(window),
            }
        }
        let digest = if kind == HashKind::Md5 { hex::encode(md5.finalize()) } else { blake3.finalize().to_string() };
        if self.0.len() >= MOST_KEPT {
            self.0.clear();
        }
        self.0.insert(key, digest.clone());
        Ok(digest)
    }
}
