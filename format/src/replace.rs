//! Replacing a capture, without touching anything else in its folder.

use crate::capture::Capture;
use crate::cleanup::{STAGING_PREFIX, remove_unused, remove_with_empty_parents};
use crate::error::{Error, Result};
use crate::files::{self, Durability};
use crate::limits;
use crate::model::{Dispatch, ProgramFile};
use crate::store::Store;
use crate::writer::{Writer, sync_folder};
use std::fs::File;
use std::path::{Path, PathBuf};

/// Replaces a capture with the dispatch that `make` returns, after it has stored the new memory. At every moment
/// the folder holds a whole capture, the old one or the new.
pub fn replace_capture<E: From<Error>>(
    old: &Capture,
    make: impl FnOnce(&Writer) -> std::result::Result<Dispatch, E>,
) -> std::result::Result<(), E> {
    let folder = &old.folder;
    let lock = File::open(folder).map_err(Error::at(folder))?;
    // Some network file systems have no locks; only two writers at once need one.
    let _ = lock.lock();

    let store = Store::default();
    let writer = Writer::new(&store, folder, Durability::Synced);
    let replaced = match make(&writer) {
        Ok(new) => install(&writer, old, &new).map_err(E::from),
        Err(error) => Err(error),
    };

    if let Ok(current) = Capture::open_manifest(folder) {
        remove_unused(folder, Some(&current.dispatch));
    }
    replaced
}

fn install(writer: &Writer, old: &Capture, new: &Dispatch) -> Result<()> {
    let changed = changed_files(old, new)?;
    back_up_edits(old, new)?;

    if !changed.is_empty() {
        // Several files cannot change in one step, so the manifest points at copies while they do.
        commit_with_staged_programs(writer, new)?;
        for (path, file) in changed {
            files::replace(&path, &file.bytes, Durability::Synced)?;
        }
    }
    commit_synced(writer, new)?;

    let new_files = new.program_files();
    for old_file in old.dispatch.program_files() {
        if new_files.iter().all(|file| file.path != old_file.path) {
            remove_with_empty_parents(&old.folder, &old_file.path);
        }
    }
    Ok(())
}

/// The new program's files that the folder does not hold yet, with where they go.
fn changed_files<'a>(old: &Capture, new: &'a Dispatch) -> Result<Vec<(PathBuf, &'a ProgramFile)>> {
    let old_files = old.dispatch.program_files();
    let mut changed = Vec::new();
    for file in new.program_files() {
        let path = files::inside(&old.folder, &file.path)?;
        let present = files::read_inside(&old.folder, &file.path, limits::PROGRAM_BYTES);
        if present.is_ok_and(|present| present == *file.bytes) {
            continue;
        }

        let is_ours = old_files.iter().any(|old_file| unstaged(&old_file.path) == file.path);
        if !is_ours && files::is_taken(&path) {
            return Err(Error::new(path, "is in the way, and clreplay did not write it; move it and try again"));
        }
        changed.push((path, file));
    }
    Ok(changed)
}

/// Copies the edited files that the new program drops: an edit inside the capture is the user's work.
fn back_up_edits(old: &Capture, new: &Dispatch) -> Result<()> {
    let new_files = new.program_files();
    for file in old.dispatch.program_files() {
        let is_edited = old.edited.contains(&file.path);
        if !is_edited || new_files.iter().any(|new_file| new_file.blake3 == file.blake3) {
            continue;
        }

        let backup = old.folder.join(format!("{}.edited-{:.8}", unstaged(&file.path), file.blake3));
        if !backup.exists() {
            files::write_new(&backup, &file.bytes, Durability::Synced)?;
        }
    }
    Ok(())
}

fn commit_with_staged_programs(writer: &Writer, dispatch: &Dispatch) -> Result<()> {
    let staging_folder = unused_staging_name(writer.folder());
    let mut staged = dispatch.clone();
    for program in staged.programs_mut() {
        program.move_into(&staging_folder);
        writer.write_program(program)?;
    }
    commit_synced(writer, &staged)
}

fn unused_staging_name(folder: &Path) -> String {
    let mut names = (0..).map(|number| format!("{STAGING_PREFIX}{number}"));
    names.find(|name| !files::is_taken(&folder.join(name))).expect("the names do not end")
}

/// Where a file belongs that an interrupted replacement left in a staging folder.
fn unstaged(path: &str) -> &str {
    match path.split_once('/') {
        Some((folder, inner)) if folder.starts_with(STAGING_PREFIX) => inner,
        _ => path,
    }
}

fn commit_synced(writer: &Writer, dispatch: &Dispatch) -> Result<()> {
    writer.commit(dispatch)?;
    sync_folder(writer.folder());
    Ok(())
}
