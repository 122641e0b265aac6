//! Where the user's caches are.

use std::env;
use std::path::PathBuf;

/// None if the user has no home.
pub(crate) fn cache_folder() -> Option<PathBuf> {
    if let Some(folder) = env::var_os("XDG_CACHE_HOME").map(PathBuf::from)
        && folder.is_absolute()
    {
        return Some(folder);
    }

    let home = env::home_dir()?;
    if home.is_absolute() && home.is_dir() { Some(home.join(".cache")) } else { None }
}
