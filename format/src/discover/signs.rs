//! What tells a dispatch's folder, whole or not, from any other.

use crate::chunk::{CHUNK_SIZE, ChunkName};
use crate::folder::{DATA_FOLDER, MANIFEST, has_our_mark};
use crate::{files, intel};
use std::path::Path;

/// How many files are read to tell our chunks from files that another program has named after a hash.
const MOST_CHUNKS_TRIED: usize = 4;

pub(super) fn is_dispatch(folder: &Path) -> bool {
    files::is_taken(&folder.join(MANIFEST)) || intel::is_dump(folder) || has_our_mark(folder) || has_our_data(folder)
}

/// Whether a folder looks like a capture that has lost its manifest and its mark.
fn has_our_data(folder: &Path) -> bool {
    let data = folder.join(DATA_FOLDER);
    let names = files::names_in(&data);
    if names.is_empty() {
        return data.is_dir() && is_named_like_a_dispatch(folder) && has_a_program(folder);
    }

    let chunks = names.iter().filter_map(|name| name.parse::<ChunkName>().ok());
    chunks.take(MOST_CHUNKS_TRIED).any(|chunk| is_named_like_a_dispatch(folder) || is_our_chunk(&data, chunk))
}

/// Whether its name has a dispatch's number before a `-`, as in `0007-blur`.
fn is_named_like_a_dispatch(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let mut before_the_kernel = name.rsplit('-').skip(1);
    before_the_kernel.any(|part| part.len() >= 4 && part.bytes().all(|byte| byte.is_ascii_digit()))
}

fn has_a_program(folder: &Path) -> bool {
    files::names_in(folder).iter().any(|name| name.starts_with("kernel.") || name == "unit0")
}

fn is_our_chunk(data: &Path, chunk: ChunkName) -> bool {
    if chunk.seal.is_some() {
        return true;
    }
    let bytes = files::read_inside(data, &chunk.to_string(), CHUNK_SIZE as u64);
    bytes.is_ok_and(|bytes| blake3::hash(&bytes) == chunk.hash)
}
