//! Replacing and removing captures, without touching anything else in their folders.

use crate::chunk::DATA_FOLDER;
use crate::writer::{GIT_ATTRIBUTES, GIT_ATTRIBUTES_TEXT};
use crate::{Capture, ChunkName, Dispatch, Error, MANIFEST, Result, Source, Store, Writer, files, limits};
use std::collections::HashSet;
use std::fs::{self, File};
use std::path::Path;

/// Starts the names of folders that hold a program while it is being replaced.
const STAGING: &str = ".clreplay-staging-";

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
    let writer = Writer::new(&store, folder, true);
    let replaced = make(&writer).and_then(|new| Ok(install(&writer, old, &new)?));
    if let Ok(current) = Capture::open_manifest(folder) {
        sweep(folder, Some(&current.dispatch));
    }
    replaced
}

fn install(writer: &Writer, old: &Capture, new: &Dispatch) -> Result<()> {
    let folder = &old.folder;
    let commit = |dispatch: &Dispatch| {
        let sync = |path: &Path| drop(File::open(path).and_then(|folder| folder.sync_all()));
        sync(&folder.join(DATA_FOLDER));
        writer.commit(dispatch).map(|()| sync(folder))
    };
    let old_files: Vec<_> = old.dispatch.programs().flat_map(|program| program.files()).collect();
    let new_files: Vec<_> = new.programs().flat_map(|program| program.files()).collect();
    let mut changed = Vec::new();
    for file in &new_files {
        let path = files::inside(folder, &file.path)?;
        let ours = old_files.iter().any(|old| unstaged(&old.path) == file.path);
        match files::read_inside(folder, &file.path, limits::PROGRAM_BYTES) {
            Ok(present) if present == *file.bytes => {}
            _ if ours || path.symlink_metadata().is_err() => changed.push((path, file)),
            _ => return Err(Error::new(path, "is in the way, and clreplay did not write it; move it and try again")),
        }
    }
    // An edit inside the capture is the user's work.
    for edited in old_files.iter().filter(|file| old.edited.contains(&file.path)) {
        if !new_files.iter().any(|file| file.blake3 == edited.blake3) {
            let backup = folder.join(format!("{}.edited-{:.8}", unstaged(&edited.path), edited.blake3));
            if !backup.exists() {
                files::write_new(&backup, &edited.bytes, true)?;
            }
        }
    }
    if !changed.is_empty() {
        // Several files cannot change in one step, so the manifest points at copies while they do.
        let mut staged = new.clone();
        let unused = (0..).map(|n| format!("{STAGING}{n}")).find(|name| folder.join(name).symlink_metadata().is_err());
        for program in [&mut staged.program].into_iter().chain(&mut staged.alternatives) {
            program.move_into(unused.as_deref().unwrap_or_default());
            writer.write_program(program)?;
        }
        commit(&staged)?;
        changed.iter().try_for_each(|(path, file)| files::replace(path, &file.bytes, true))?;
    }
    commit(new)?;
    for dropped in old_files.iter().filter(|old| new_files.iter().all(|new| new.path != old.path)) {
        remove_with_empty_parents(folder, &dropped.path);
    }
    Ok(())
}

/// Where a file belongs that an interrupted replacement left in a staging folder.
fn unstaged(path: &str) -> &str {
    path.strip_prefix(STAGING).and_then(|rest| rest.split_once('/')).map_or(path, |(_, inner)| inner)
}

/// Removes the chunks and the unfinished files that `kept` does not use.
fn sweep(folder: &Path, kept: Option<&Dispatch>) {
    let used: HashSet<_> = kept.iter().flat_map(|kept| kept.data()).flat_map(|(data, _)| data.chunks()).collect();
    if let Ok(data) = files::inside(folder, DATA_FOLDER) {
        for name in files::names_in(&data) {
            if name.parse().is_ok_and(|chunk: ChunkName| !used.contains(&chunk)) {
                let _ = fs::remove_file(data.join(name));
            }
        }
    }
    let program_files: Vec<_> = kept.iter().flat_map(|kept| kept.programs()).flat_map(|p| p.files()).collect();
    for name in files::names_in(folder) {
        if name.ends_with(files::PARTIAL) {
            let _ = fs::remove_file(folder.join(name));
        } else if name.starts_with(STAGING) && !program_files.iter().any(|file| file.path.starts_with(&name)) {
            let _ = fs::remove_dir_all(folder.join(name));
        }
    }
}

fn remove_with_empty_parents(folder: &Path, relative: &str) {
    let Ok(path) = files::inside(folder, relative) else { return };
    let _ = fs::remove_file(&path);
    let _ = path.ancestors().skip(1).take_while(|parent| *parent != folder).try_for_each(fs::remove_dir);
}

pub(crate) fn has_our_mark(folder: &Path) -> bool {
    let text = files::read_inside(folder, GIT_ATTRIBUTES, 4096).unwrap_or_default();
    String::from_utf8_lossy(&text).lines().eq(GIT_ATTRIBUTES_TEXT.lines())
}

/// Removes what clreplay wrote in one dispatch's folder, and the folder if that empties it.
pub fn remove_capture(folder: &Path) -> Result<()> {
    let marked = has_our_mark(folder);
    let program_files: Vec<String> = match Capture::open_manifest(folder) {
        Ok(capture) if !capture.intel_layout => {
            capture.dispatch.programs().flat_map(|program| program.files()).map(|file| file.path.clone()).collect()
        }
        _ if marked => vec![Source::FILE.into(), "kernel.spv".into(), "kernel.bin".into()],
        _ => return Ok(()),
    };
    // An edit is the user's work. It moves up a level, so that the folder's name is free again.
    if let Some((capture, name)) = Capture::open(folder).ok().zip(folder.file_name()) {
        for file in capture.dispatch.program.files().into_iter().filter(|file| capture.edited.contains(&file.path)) {
            let backup = format!("{}.{}.edited-{:.8}", name.display(), file.path.replace('/', "."), file.blake3);
            files::replace(&folder.with_file_name(backup), &file.bytes, false)?;
        }
    }
    let manifest = folder.join(MANIFEST);
    if manifest.exists() {
        fs::remove_file(&manifest).map_err(Error::at(&manifest))?;
    }
    program_files.iter().for_each(|path| remove_with_empty_parents(folder, path));
    sweep(folder, None);
    let _ = fs::remove_dir(folder.join(DATA_FOLDER));
    if marked {
        let _ = fs::remove_file(folder.join(GIT_ATTRIBUTES));
    }
    let _ = fs::remove_dir(folder);
    Ok(())
}
