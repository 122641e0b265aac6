//! Removing the files of a capture that it no longer uses. What cannot be removed stays.

use crate::chunk::ChunkName;
use crate::files;
use crate::folder::DATA_FOLDER;
use crate::model::Dispatch;
use crate::os::{FolderLock, remove_file};
use std::collections::HashSet;
use std::fs;
use std::io;
use std::path::Path;

/// The start of the name of a folder that held a program while it was replaced, in format version 1.
pub(crate) const STAGING_PREFIX: &str = ".clreplay-staging-";

/// Waits until no other process is replacing or removing a capture, and keeps them out while the result lives.
pub(crate) fn lock(folder: &Path) -> io::Result<FolderLock> {
    let mut opened = FolderLock::open(folder)?;
    // Some network file systems have no locks; only two writers at once need one.
    let _ = opened.lock();
    Ok(opened)
}

/// Removes the chunks and the unfinished files that `kept` does not use.
pub(crate) fn remove_unused(folder: &Path, kept: Option<&Dispatch>) {
    remove_unused_chunks(folder, kept);

    let program_files = kept.map(Dispatch::program_files).unwrap_or_default();
    for name in files::names_in(folder) {
        if name.ends_with(files::PARTIAL_SUFFIX) {
            let _ = remove_file(folder.join(name));
        } else if name.starts_with(STAGING_PREFIX) && !program_files.iter().any(|file| file.path.starts_with(&name)) {
            let _ = fs::remove_dir_all(folder.join(name));
        }
    }
}

fn remove_unused_chunks(folder: &Path, kept: Option<&Dispatch>) {
    let used: HashSet<&ChunkName> = match kept {
        Some(dispatch) => dispatch.data().flat_map(|(data, _)| data.chunks()).collect(),
        None => HashSet::new(),
    };

    let Ok(data_folder) = files::inside(folder, DATA_FOLDER) else { return };
    for name in files::names_in(&data_folder) {
        if let Ok(chunk) = name.parse::<ChunkName>()
            && !used.contains(&chunk)
        {
            let _ = remove_file(data_folder.join(name));
        }
    }
}

/// Removes a file, and those of the folders between it and `folder` that it leaves empty.
pub(crate) fn remove_with_empty_parents(folder: &Path, relative: &str) {
    let Ok(path) = files::inside(folder, relative) else { return };
    let _ = remove_file(&path);

    for parent in path.ancestors().skip(1) {
        if parent == folder || fs::remove_dir(parent).is_err() {
            break;
        }
    }
}
