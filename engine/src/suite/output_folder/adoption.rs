//! Takes single captures from a [`Staging`](super::Staging) folder into a baseline.

use super::paths::{move_to_a_free_name, name_of, names_in};
use crate::basics::error::{Error, Result};
use clreplay_format::{Capture, Reader, replace_capture};
use std::path::{Path, PathBuf};

/// Moves a capture into a folder of the same file system, in one step and under a free name. Returns where it is.
pub(crate) fn add_capture(capture: &Path, baseline: &Path) -> Result<PathBuf> {
    move_to_a_free_name(capture, &baseline.join(name_of(capture)))
}

/// Copies a capture over an old one, whose folder keeps its name and the user's files, and is whole at every moment.
/// Returns the copies that are kept of the old one's edited files.
pub(crate) fn put_in_place_of(capture: &Path, old: &Path) -> Result<Vec<PathBuf>> {
    let new = Capture::open(capture)?;
    let old = Capture::open(old)?;
    if old.intel_layout {
        return Err(Error::file(
            &old.folder,
            "is a dump of Intel's layer, which clreplay does not change\nimport it first",
        ));
    }

    replace_capture(&old, |writer| writer.copy_data(&new, &Reader::default()))?;
    Ok(old.edited.iter().flat_map(|edited| backups_of(&old.folder.join(edited))).collect())
}

fn backups_of(file: &Path) -> Vec<PathBuf> {
    let prefix = format!("{}.edited-", name_of(file));
    let names = names_in(file.parent().unwrap_or(file)).into_iter();
    names.filter(|name| name.starts_with(&prefix)).map(|name| file.with_file_name(name)).collect()
}
