//! What is particular to Windows.

mod files;
mod folder_lock;
mod paths;

pub(crate) use files::{FileId, is_refused_link, open_without_following, read_exact_at};
pub use files::{remove_file, remove_folder_unless_held, rename};
pub use folder_lock::FolderLock;
pub use paths::{ShortPath, path_from_bytes, real_path, short_name, wide};

/// Whether every name is that of a file of its own, whatever its case and its characters.
pub const HOLDS_ANY_NAME: bool = false;
