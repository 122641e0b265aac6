//! Finds the user's own copy of a file that the application has handed to the driver as text.

use super::output_folder::is_kept_build;
use clreplay_format::MANIFEST;
use std::collections::VecDeque;
use std::fs;
use std::path::PathBuf;

/// The working folder may be a whole home.
const MOST_ENTRIES: usize = 50_000;

/// The only one of [`own_files`] with these bytes.
pub(crate) fn own_copy_of(bytes: &[u8]) -> Option<PathBuf> {
    let mut copies = own_files();
    copies.retain(|(path, size)| *size == bytes.len() as u64 && fs::read(path).is_ok_and(|own| own == bytes));
    if copies.len() == 1 { copies.pop().map(|(path, _)| path) } else { None }
}

/// The files under the working folder, with their sizes. Hidden folders and clreplay's own do not count.
pub(crate) fn own_files() -> Vec<(PathBuf, u64)> {
    let mut files = Vec::new();
    let mut folders = VecDeque::from_iter(std::env::current_dir());
    let mut entries = 0;
    while let Some(folder) = folders.pop_front()
        && entries < MOST_ENTRIES
    {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            entries += 1;
            let path = entry.path();
            let Ok(metadata) = entry.metadata() else { continue };
            let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
            if !metadata.is_dir() {
                files.push((path, metadata.len()));
            } else if !is_hidden && !path.join(MANIFEST).exists() && !is_kept_build(&path) {
                folders.push_back(path);
            }
        }
    }
    files
}
