//! Decides whether memory is still right, and explains how it is not.

mod advice;
mod bytes;
mod detail;
mod region;
mod runs;
mod signature;
mod types;

pub use advice::combined_tolerance;
pub use bytes::{Bytes, HashKind};
pub use region::Case;
pub use runs::compare_runs;
pub use signature::check_signature;
pub use types::Types;

use clreplay_format::Reader;

/// What is worth keeping from one dispatch to the next.
#[derive(Default)]
pub struct Judge {
    pub types: Types,
    digests: bytes::Digests,
}

/// How much to report.
#[derive(Debug, Clone, Copy, Default, serde::Serialize, serde::Deserialize)]
pub struct Wanted {
    pub hash: HashKind,
    /// Histograms and pictures.
    pub detail: bool,
}

impl Judge {
    pub fn digest(
        &mut self,
        reader: &Reader,
        bytes: &Bytes,
        range: std::ops::Range<usize>,
        kind: HashKind,
    ) -> crate::exit::Result<String> {
        self.digests.of(reader, bytes, range, kind)
    }
}
