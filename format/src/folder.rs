//! The name of a capture's folder, and the names that are fixed inside it.

use crate::chunk::ChunkName;
use crate::error::Result;
use crate::files::{self, Durability};
use std::path::{Path, PathBuf};

/// The name of the file that describes a capture.
pub const MANIFEST: &str = "capture.json";
pub(crate) const DATA_FOLDER: &str = "data";

/// The file that marks a folder as ours, even before it has a manifest.
pub(crate) const MARK: &str = ".gitattributes";
const MARK_TEXT: &str = "# A clreplay capture: git must not rewrite line ends here.\n* -text\n";

/// A folder name that sorts by process and dispatch, and is safe whatever the kernel is called.
pub fn folder_name(process: &str, dispatch: u64, kernel: &str) -> String {
    let separator = if process.is_empty() { "" } else { "-" };
    format!("{}{separator}{dispatch:04}-{}", safe_name(process, 80), safe_name(kernel, 80))
}

/// The start of a name, with `_` for all but ASCII letters and digits.
pub(crate) fn safe_name(name: &str, most_characters: usize) -> String {
    let safe = |character: char| if character.is_ascii_alphanumeric() { character } else { '_' };
    name.chars().take(most_characters).map(safe).collect()
}

pub(crate) fn chunk_path(folder: &Path, name: ChunkName) -> PathBuf {
    folder.join(DATA_FOLDER).join(name.to_string())
}

pub(crate) fn write_our_mark(folder: &Path) -> Result<()> {
    files::write_new(&folder.join(MARK), MARK_TEXT.as_bytes(), Durability::Cached)
}

pub(crate) fn has_our_mark(folder: &Path) -> bool {
    let text = files::read_inside(folder, MARK, 4096).unwrap_or_default();
    String::from_utf8_lossy(&text).lines().eq(MARK_TEXT.lines())
}
