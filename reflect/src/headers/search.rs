//! Where headers may lie.

use clreplay_format::Source;
use std::path::PathBuf;

/// Where a compiler looks for a header, in order.
#[derive(Debug, Clone, Default)]
pub struct HeaderSearch {
    /// The headers that `clCompileProgram` was given, by name.
    pub embedded: Vec<(String, Vec<u8>)>,
    pub folders: Vec<PathBuf>,
    /// A captured source, whose headers serve for those that are found nowhere else.
    pub fallback: Option<Source>,
}
