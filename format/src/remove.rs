//! Removing a capture, without touching anything else in its folder.

use crate::capture::Capture;
use crate::cleanup::{remove_unused, remove_with_empty_parents};
use crate::error::{Error, Result};
use crate::files::{self, Durability};
use crate::folder::{DATA_FOLDER, MANIFEST, MARK, has_our_mark};
use crate::model::Source;
use std::fs;
use std::path::Path;

/// The files that a program may have left in a folder whose manifest cannot tell.
const USUAL_PROGRAM_FILES: [&str; 3] = [Source::FILE, "kernel.spv", "kernel.bin"];

/// Removes what clreplay wrote in one dispatch's folder, and the folder if that empties it.
pub fn remove_capture(folder: &Path) -> Result<()> {
    let is_marked = has_our_mark(folder);
    let program_files = match listed_program_files(folder) {
        Some(listed) => listed,
        None if is_marked => USUAL_PROGRAM_FILES.map(String::from).to_vec(),
        None => return Ok(()),
    };
    rescue_edits(folder)?;

    let manifest = folder.join(MANIFEST);
    if manifest.exists() {
        fs::remove_file(&manifest).map_err(Error::at(&manifest))?;
    }
    for path in &program_files {
        remove_with_empty_parents(folder, path);
    }
    remove_unused(folder, None);

    let _ = fs::remove_dir(folder.join(DATA_FOLDER));
    if is_marked {
        let _ = fs::remove_file(folder.join(MARK));
    }
    let _ = fs::remove_dir(folder);
    Ok(())
}

/// The paths of the program's files, if the folder has a valid manifest.
fn listed_program_files(folder: &Path) -> Option<Vec<String>> {
    let capture = Capture::open_manifest(folder).ok()?;
    if capture.intel_layout {
        return None;
    }
    Some(capture.dispatch.program_files().iter().map(|file| file.path.clone()).collect())
}

/// Copies each edited file, which is the user's work. It goes up a level, so that the folder's name is free again.
fn rescue_edits(folder: &Path) -> Result<()> {
    let Ok(capture) = Capture::open(folder) else { return Ok(()) };
    let Some(folder_name) = folder.file_name() else { return Ok(()) };

    for file in capture.dispatch.program.files() {
        if capture.edited.contains(&file.path) {
            let backup = format!("{}.{}.edited-{:.8}", folder_name.display(), file.path.replace('/', "."), file.blake3);
            files::replace(&folder.with_file_name(backup), &file.bytes, Durability::Cached)?;
        }
    }
    Ok(())
}
