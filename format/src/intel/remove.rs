//! Removing a dump that clreplay had Intel's layer write.

use super::file_names::{POST, PRE, is_in_layout};
use crate::files;
use std::fs;
use std::path::Path;

/// Removes the files of the layout, and the folder if that empties it.
pub fn remove(folder: &Path) {
    for side in [PRE, POST] {
        if let Ok(side_folder) = files::inside(folder, side) {
            remove_one_level(&side_folder);
        }
    }
    remove_one_level(folder);
}

fn remove_one_level(folder: &Path) {
    for name in files::names_in(folder) {
        if is_in_layout(&name) {
            let _ = fs::remove_file(folder.join(name));
        }
    }
    let _ = fs::remove_dir(folder);
}
