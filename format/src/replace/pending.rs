//! A replacement that is written in full, and not yet moved into place.
//!
//! Several files cannot change in one step, so the new ones and their manifest wait in a folder inside the capture.
//! The first file to move decides: until then the old manifest is in use, and from then on the waiting one. Each
//! other file waits under a name that is made from the file which it replaces, so an edit to that always wins.

use crate::error::{Error, Result};
use crate::files;
use crate::folder::MANIFEST;
use crate::model::ProgramFile;
use std::fs;
use std::io::ErrorKind;
use std::path::Path;

pub(super) const FOLDER: &str = ".clreplay-next";
pub(super) const FIRST_FILE: &str = ".clreplay-next/first";
/// It is written last. Under a manifest's usual name, it would make the folder look like a capture.
pub(super) const NEXT_MANIFEST: &str = ".clreplay-next/manifest";

/// Whether the waiting manifest is the one in use.
pub(crate) fn has_begun(folder: &Path) -> bool {
    files::is_taken(&folder.join(NEXT_MANIFEST)) && !files::is_taken(&folder.join(FIRST_FILE))
}

pub(crate) fn manifest_in_use(folder: &Path) -> &'static str {
    if has_begun(folder) { NEXT_MANIFEST } else { MANIFEST }
}

/// Where the successor of the file at `path` waits. `present` is that file, if there is one.
pub(super) fn waiting_path(path: &str, present: Option<&ProgramFile>) -> String {
    let hash = present.map_or("", |file| &file.blake3);
    format!("{FOLDER}/{}", blake3::hash(format!("{hash}/{path}").as_bytes()))
}

/// The path of the file that has yet to take the place of the one at `path`, if there is one.
pub(crate) fn successor(folder: &Path, path: &str) -> Option<String> {
    if !has_begun(folder) {
        return None;
    }
    let waiting = waiting_path(path, ProgramFile::read(folder, path).as_ref());
    if files::is_taken(&folder.join(&waiting)) { Some(waiting) } else { None }
}

/// Removes whatever waits.
pub(super) fn discard(folder: &Path) -> Result<()> {
    // The manifest goes first, or it would come into use when the first file goes.
    let manifest = files::inside(folder, NEXT_MANIFEST)?;
    if let Err(error) = fs::remove_file(&manifest)
        && error.kind() != ErrorKind::NotFound
    {
        return Err(Error::new(manifest, error));
    }
    let _ = fs::remove_dir_all(folder.join(FOLDER));
    Ok(())
}
