//! Memory as a list of chunks that are named by their content.

use crate::parallel;
use hex::FromHex;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

pub use blake3::Hash;

/// The bytes of a chunk, which is part of the format. It is one huge page, so two threads never fault in the same one.
pub const CHUNK_SIZE: usize = 2 << 20;

/// The hash of each chunk.
pub fn hash_chunks(bytes: &[u8]) -> Vec<Hash> {
    parallel::map(bytes.chunks(CHUNK_SIZE), |_, chunk| blake3::hash(chunk))
}

/// The name of a file in `data/`: `<hash>`, or `<hash>.<seal>.zst` if it is compressed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ChunkName {
    pub hash: Hash,
    pub(crate) seal: Option<Seal>,
}

/// The start of the hash of a compressed file. Some bits of a zstd frame do not change what it decodes to.
pub(crate) type Seal = [u8; 8];

pub(crate) fn seal(compressed: &[u8]) -> Seal {
    *blake3::hash(compressed).as_bytes().first_chunk().expect("a hash is longer than a seal")
}

impl ChunkName {
    fn parse(text: &str) -> Option<Self> {
        let Some(stem) = text.strip_suffix(".zst") else {
            return Some(Self { hash: text.parse().ok()?, seal: None });
        };
        let (hash, seal) = stem.split_once('.')?;
        Some(Self { hash: hash.parse().ok()?, seal: Some(Seal::from_hex(seal).ok()?) })
    }
}

impl fmt::Display for ChunkName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.seal {
            None => write!(f, "{}", self.hash),
            Some(seal) => write!(f, "{}.{}.zst", self.hash, hex::encode(seal)),
        }
    }
}

impl FromStr for ChunkName {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::parse(text).ok_or_else(|| {
            let start: String = text.chars().take(100).collect();
            format!("{start:?} is not the name of a chunk")
        })
    }
}

/// Where the bytes of an allocation are. A manifest holds only chunks.
#[derive(Debug, Clone, PartialEq)]
pub enum Data {
    Chunks(Vec<ChunkName>),
    /// A raw file of an Intel dump.
    File(PathBuf),
    Bytes(Arc<Vec<u8>>),
}

impl Data {
    /// The names of its chunks. Data that is not stored has none.
    pub fn chunks(&self) -> &[ChunkName] {
        match self {
            Self::Chunks(names) => names,
            _ => &[],
        }
    }
}

impl Serialize for Data {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Chunks(names) => serializer.collect_seq(names.iter().map(ChunkName::to_string)),
            _ => Err(ser::Error::custom("memory must be stored before the manifest is written")),
        }
    }
}

impl<'de> Deserialize<'de> for ChunkName {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}

impl<'de> Deserialize<'de> for Data {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::deserialize(deserializer).map(Self::Chunks)
    }
}
