//! Where the user's caches are.

use std::env;
use std::path::PathBuf;

/// None if the user has no profile.
pub(crate) fn cache_folder() -> Option<PathBuf> {
    let folder = PathBuf::from(env::var_os("LOCALAPPDATA")?);
    if folder.is_absolute() { Some(folder) } else { None }
}
