//! The user's files that stay in the folder of a removed capture, and belong with its successor.

use super::paths::is_taken;
use clreplay_format::discover;
use clreplay_format::os::{remove_folder_unless_held, rename};
use std::path::{Path, PathBuf};
use std::{fs, io};

/// Whether this is a folder with no dispatch in it.
pub(super) fn are_all_that_is_in(folder: &Path) -> bool {
    is_real_folder(folder) && discover(&[folder.to_owned()]).is_ok_and(|found| found.folders.is_empty())
}

/// The first of them whose name the capture needs.
pub(super) fn first_in_the_way(folder: &Path, capture: &Path) -> io::Result<Option<PathBuf>> {
    for entry in fs::read_dir(folder)? {
        let name = entry?.file_name();
        let (leftover, namesake) = (folder.join(&name), capture.join(&name));
        if is_real_folder(&leftover) && is_real_folder(&namesake) {
            if let Some(inner) = first_in_the_way(&leftover, &namesake)? {
                return Ok(Some(inner));
            }
        } else if is_taken(&namesake) {
            return Ok(Some(leftover));
        }
    }
    Ok(None)
}

/// Moves them into the capture, which so is whole at every moment, and removes their folder unless it is held.
pub(super) fn hand_over(folder: &Path, capture: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()? {
        let target = capture.join(entry.file_name());
        if is_taken(&target) {
            hand_over(&entry.path(), &target)?;
        } else {
            rename(entry.path(), target)?;
        }
    }
    remove_folder_unless_held(folder)
}

fn is_real_folder(path: &Path) -> bool {
    path.is_dir() && !path.is_symlink()
}
