//! Finding the dispatches under some paths.

use crate::chunk::ChunkName;
use crate::error::{Error, Result};
use crate::folder::{DATA_FOLDER, MANIFEST, has_our_mark};
use crate::{files, intel, limits};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// What [`discover`] found.
#[derive(Debug, Default)]
pub struct Found {
    /// Dispatch folders, whole or not, each once, with numbers in their names sorted by value.
    pub folders: Vec<PathBuf>,
    /// Links to folders. They are not followed, which the user should know.
    pub skipped_links: Vec<PathBuf>,
}

/// Finds the dispatches in and under each path. A manifest stands for its folder.
pub fn discover(paths: &[PathBuf]) -> Result<Found> {
    let mut found = Found::default();
    let mut real_folders = HashSet::new();
    for path in paths {
        let first_new = found.folders.len();
        search(path, &mut found, &mut real_folders)?;
        found.folders[first_new..].sort_by_cached_key(|folder| natural_key(folder));
    }
    Ok(found)
}

/// Adds what lies under `path`, apart from the dispatches that are already among the `real_folders`.
fn search(path: &Path, found: &mut Found, real_folders: &mut HashSet<PathBuf>) -> Result<()> {
    let root = folder_meant_by(path);
    let real_root = root.canonicalize().map_err(Error::at(path))?;
    if !real_root.is_dir() {
        return Err(Error::new(path, "is not a folder; name a capture's folder, or a folder above it"));
    }

    let mut walk = WalkDir::new(&root).into_iter();
    while let Some(entry) = walk.next() {
        let entry = entry.map_err(|error| Error::new(error.path().unwrap_or(path), &error))?;
        let is_root = entry.depth() == 0;
        if !is_root && !entry.file_type().is_dir() {
            if entry.path_is_symlink() && entry.path().is_dir() {
                found.skipped_links.push(entry.into_path());
            }
        } else if !is_root && entry.file_name() == ".git" {
            walk.skip_current_dir();
        } else if is_dispatch(entry.path()) && real_folders.insert(real_root.join(entry.relative_path())) {
            // The walk goes on inside: a capture that was copied into another must not go unchecked.
            found.folders.push(entry.into_path());
            if found.folders.len() > limits::DISPATCHES {
                let cause = format!("holds more than the limit of {} dispatches", limits::DISPATCHES);
                return Err(Error::new(path, cause));
            }
        }
    }
    Ok(())
}

fn folder_meant_by(path: &Path) -> PathBuf {
    if path.ends_with(MANIFEST)
        && path.is_file()
        && let Some(parent) = path.parent()
    {
        return Path::new(".").join(parent);
    }
    path.to_owned()
}

fn is_dispatch(folder: &Path) -> bool {
    files::is_taken(&folder.join(MANIFEST)) || intel::is_dump(folder) || has_our_mark(folder) || has_our_data(folder)
}

/// Whether a folder looks like a capture that has lost its manifest.
fn has_our_data(folder: &Path) -> bool {
    let data = folder.join(DATA_FOLDER);
    let names = files::names_in(&data);
    if names.is_empty() {
        return data.is_dir();
    }
    names.iter().any(|name| name.parse::<ChunkName>().is_ok())
}

/// A path with each number padded, so that `Enqueue_9` comes before `Enqueue_10`.
fn natural_key(path: &Path) -> Vec<u8> {
    const DIGITS: usize = 20;
    let bytes = path.as_os_str().as_encoded_bytes();
    let mut key = Vec::new();
    for run in bytes.chunk_by(|left, right| left.is_ascii_digit() == right.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            key.extend(std::iter::repeat_n(b'0', DIGITS.saturating_sub(run.len())));
        }
        key.extend(run);
    }
    key
}
