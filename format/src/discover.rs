//! Finding the dispatches under some paths.

use crate::chunk::DATA_FOLDER;
use crate::{ChunkName, Error, MANIFEST, Result, baseline, files, intel, limits};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

#[derive(Debug, Default)]
pub struct Found {
    /// Dispatch folders, whole or not, each once, with numbers in their names sorted by value.
    pub folders: Vec<PathBuf>,
    /// Links to folders. They are not followed, which the user should know.
    pub skipped_links: Vec<PathBuf>,
}

pub fn discover(paths: &[PathBuf]) -> Result<Found> {
    let (mut found, mut seen) = (Found::default(), HashSet::new());
    for path in paths {
        let root = match path.parent() {
            Some(parent) if path.ends_with(MANIFEST) && path.is_file() => Path::new(".").join(parent),
            _ => path.clone(),
        };
        let real_root = root.canonicalize().map_err(Error::at(path))?;
        if !real_root.is_dir() {
            return Err(Error::new(path, "is not a folder; name a capture's folder, or a folder above it"));
        }
        let first = found.folders.len();
        let mut walk = WalkDir::new(&root).into_iter();
        while let Some(entry) = walk.next() {
            let entry = entry.map_err(|error| Error::new(error.path().unwrap_or(path), &error))?;
            if entry.depth() > 0 && !entry.file_type().is_dir() {
                if entry.path_is_symlink() && entry.path().is_dir() {
                    found.skipped_links.push(entry.into_path());
                }
            } else if entry.depth() > 0 && entry.file_name() == ".git" {
                walk.skip_current_dir();
            } else if is_dispatch(entry.path()) && seen.insert(real_root.join(entry.relative_path())) {
                // The walk goes on inside: a capture that was copied into another must not go unchecked.
                found.folders.push(entry.into_path());
                if found.folders.len() > limits::DISPATCHES {
                    return Err(Error::new(
                        path,
                        format!("holds more than the limit of {} dispatches", limits::DISPATCHES),
                    ));
                }
            }
        }
        found.folders[first..].sort_by_cached_key(|folder| natural_key(folder));
    }
    Ok(found)
}

fn is_dispatch(folder: &Path) -> bool {
    let lost_manifest = || {
        let data = folder.join(DATA_FOLDER);
        let names = files::names_in(&data);
        names.iter().any(|name| name.parse::<ChunkName>().is_ok()) || (data.is_dir() && names.is_empty())
    };
    folder.join(MANIFEST).symlink_metadata().is_ok()
        || intel::is_dump(folder)
        || baseline::has_our_mark(folder)
        || lost_manifest()
}

/// Pads each number, so that `Enqueue_9` comes before `Enqueue_10`.
fn natural_key(path: &Path) -> Vec<u8> {
    let bytes = path.as_os_str().as_encoded_bytes();
    let mut key = Vec::new();
    for run in bytes.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            key.extend(std::iter::repeat_n(b'0', 20usize.saturating_sub(run.len())));
        }
        key.extend(run);
    }
    key
}
