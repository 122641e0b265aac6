//! What `b3sum` gives for some bytes, from pieces of a chunk's length that are hashed apart. BLAKE3 is a tree.

use crate::chunk::Hash;
use blake3::hazmat::{ChainingValue, HasherExt, Mode, merge_subtrees_non_root, merge_subtrees_root};

/// One piece's part in the hash of the whole.
pub struct Subtree(ChainingValue);

impl Subtree {
    /// For the piece that lies at `start` of the whole.
    pub fn of(start: usize, piece: &[u8]) -> Self {
        Self(blake3::Hasher::new().set_input_offset(start as u64).update(piece).finalize_non_root())
    }

    /// The hash of the whole, which must have at least two pieces.
    pub fn root(all: &[Self]) -> Hash {
        let (left, right) = children(all);
        merge_subtrees_root(&left, &right, Mode::Hash)
    }
}

/// The left one has a power of two of the pieces.
fn children(pieces: &[Subtree]) -> (ChainingValue, ChainingValue) {
    let (left, right) = pieces.split_at(pieces.len().next_power_of_two() / 2);
    (merged(left), merged(right))
}

fn merged(pieces: &[Subtree]) -> ChainingValue {
    if let [only] = pieces {
        return only.0;
    }
    let (left, right) = children(pieces);
    merge_subtrees_non_root(&left, &right, Mode::Hash)
}
