//! The steps of a replacement.

use super::pending::{self, FIRST_FILE, NEXT_MANIFEST};
use crate::capture::Capture;
use crate::cleanup::{STAGING_PREFIX, lock, remove_unused, remove_with_empty_parents};
use crate::error::{Error, Result};
use crate::files::{self, Durability};
use crate::folder::MANIFEST;
use crate::limits;
use crate::manifest::parse_manifest;
use crate::model::{Dispatch, ProgramFile};
use crate::os::rename;
use crate::store::Store;
use crate::writer::{Writer, sync_folder};
use std::fs;
use std::path::Path;

/// A file of the new program that the folder does not hold yet.
struct Change<'a> {
    new: &'a ProgramFile,
    present: Option<ProgramFile>,
}

/// Replaces a capture with the dispatch that `make` returns, after it has stored the new memory. At every moment
/// the folder holds a whole capture, the old one or the new, and an edit to its files is in use.
pub fn replace_capture<E: From<Error>>(
    old: &Capture,
    make: impl FnOnce(&Writer) -> std::result::Result<Dispatch, E>,
) -> std::result::Result<(), E> {
    let folder = &old.folder;
    let _lock = lock(folder).map_err(Error::at(folder))?;
    finish_pending(folder)?;

    let store = Store::default();
    let writer = Writer::new(&store, folder, Durability::Synced);
    let replaced = match make(&writer) {
        Ok(new) => install(&writer, &new).map_err(E::from),
        Err(error) => Err(error),
    };

    if !pending::has_begun(folder)
        && let Ok(current) = read_manifest(folder, MANIFEST)
    {
        remove_unused(folder, Some(&current));
    }
    replaced
}

/// Completes a replacement that was interrupted, or clears it away if it had not begun.
pub(crate) fn finish_pending(folder: &Path) -> Result<()> {
    if pending::has_begun(folder) {
        let old = read_manifest(folder, MANIFEST);
        let new = read_manifest(folder, NEXT_MANIFEST)?;
        move_the_rest(folder, &new)?;
        if let Ok(old) = old {
            remove_dropped_files(folder, &old, &new);
        }
        remove_unused(folder, Some(&new));
    }
    pending::discard(folder)
}

impl Capture {
    /// Whether a replacement of this capture was interrupted. It is whole, and the next replacement tidies it.
    pub fn is_partly_replaced(&self) -> bool {
        pending::has_begun(&self.folder)
    }
}

fn read_manifest(folder: &Path, name: &str) -> Result<Dispatch> {
    let bytes = files::read_inside(folder, name, limits::MANIFEST_BYTES)?;
    parse_manifest(&bytes).map_err(Error::at(&folder.join(name)))
}

fn install(writer: &Writer, new: &Dispatch) -> Result<()> {
    let folder = writer.folder();
    // The folder is read afresh, since it may have been edited while the kernel ran.
    let old = read_manifest(folder, MANIFEST)?;
    let changes = changes(folder, &old, new)?;
    for change in &changes {
        if let Some(present) = &change.present {
            back_up_if_edited(folder, present, &old, new)?;
        }
    }

    if changes.is_empty() {
        writer.commit(new)?;
        sync_folder(folder);
    } else if let Err(mut error) = exchange_files(writer, new, &changes) {
        if undo(folder, &changes).is_err() && pending::has_begun(folder) {
            error.cause += "\nthe new baseline is in use; accept it again to put all its files in place";
        }
        return Err(error);
    }

    remove_dropped_files(folder, &old, new);
    pending::discard(folder)
}

fn changes<'a>(folder: &Path, old: &Dispatch, new: &'a Dispatch) -> Result<Vec<Change<'a>>> {
    let old_files = old.program_files();
    let mut changes = Vec::new();
    for file in new.program_files() {
        let path = files::inside(folder, &file.path)?;
        let present = ProgramFile::read(folder, &file.path);
        if present.as_ref().is_some_and(|present| present.blake3 == file.blake3) {
            continue;
        }

        let is_ours = present.is_some() && old_files.iter().any(|old_file| unstaged(&old_file.path) == file.path);
        if !is_ours && files::is_taken(&path) {
            return Err(Error::new(path, "is in the way, and clreplay did not write it; move it and try again"));
        }
        changes.push(Change { new: file, present });
    }
    Ok(changes)
}

/// Copies a file that is about to go, unless clreplay wrote it or the new program has it: an edit is the user's work.
fn back_up_if_edited(folder: &Path, present: &ProgramFile, old: &Dispatch, new: &Dispatch) -> Result<()> {
    if old.has_unedited(present) || new.program_files().iter().any(|file| file.blake3 == present.blake3) {
        return Ok(());
    }
    let backup = format!("{}.edited-{:.8}", unstaged(&present.path), present.blake3);
    files::replace(&files::inside(folder, &backup)?, &present.bytes, Durability::Synced)
}

fn exchange_files(writer: &Writer, new: &Dispatch, changes: &[Change]) -> Result<()> {
    let folder = writer.folder();
    let (first, others) = changes.split_first().expect("there is a change");
    let manifest = writer.prepare_manifest(new)?;

    files::write_new(&folder.join(FIRST_FILE), &first.new.bytes, Durability::Synced)?;
    for change in others {
        let waiting = pending::waiting_path(&change.new.path, change.present.as_ref());
        files::write_new(&folder.join(waiting), &change.new.bytes, Durability::Synced)?;
    }
    files::replace(&folder.join(NEXT_MANIFEST), &manifest, Durability::Synced)?;
    sync_folder(&folder.join(pending::FOLDER));

    move_into_place(folder, FIRST_FILE, &first.new.path)?;
    move_the_rest(folder, new)
}

fn move_the_rest(folder: &Path, new: &Dispatch) -> Result<()> {
    for file in new.program_files() {
        if let Some(waiting) = pending::successor(folder, &file.path) {
            move_into_place(folder, &waiting, &file.path)?;
        }
    }
    move_into_place(folder, NEXT_MANIFEST, MANIFEST)
}

fn move_into_place(folder: &Path, waiting: &str, path: &str) -> Result<()> {
    let path = files::inside(folder, path)?;
    let parent = path.parent().unwrap_or(folder);
    fs::create_dir_all(parent).map_err(Error::at(parent))?;

    rename(files::inside(folder, waiting)?, &path).map_err(Error::at(&path))?;
    sync_folder(parent);
    Ok(())
}

/// Puts back the files that have been replaced, and with them the old manifest.
fn undo(folder: &Path, changes: &[Change]) -> Result<()> {
    for Change { new, present } in changes.iter().rev() {
        let has_moved = ProgramFile::read(folder, &new.path).is_some_and(|found| found.blake3 == new.blake3);
        if !has_moved {
            continue;
        }
        match present {
            Some(old) => files::replace(&folder.join(&old.path), &old.bytes, Durability::Synced)?,
            None => remove_with_empty_parents(folder, &new.path),
        }
    }
    pending::discard(folder)
}

/// Removes the files that only the old program has. One that cannot be read or backed up stays.
fn remove_dropped_files(folder: &Path, old: &Dispatch, new: &Dispatch) {
    let new_files = new.program_files();
    for old_file in old.program_files() {
        if new_files.iter().all(|file| file.path != old_file.path)
            && let Some(present) = ProgramFile::read(folder, &old_file.path)
            && back_up_if_edited(folder, &present, old, new).is_ok()
        {
            remove_with_empty_parents(folder, &old_file.path);
        }
    }
}

/// Where a file belongs that an interrupted replacement of format version 1 left in a staging folder.
fn unstaged(path: &str) -> &str {
    match path.split_once('/') {
        Some((folder, inner)) if folder.starts_with(STAGING_PREFIX) => inner,
        _ => path,
    }
}
