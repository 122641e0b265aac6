//! Temporary folders that other users cannot reach into.

use crate::os::folder_safety::{create_private, has_users, is_this_users, safe_parents, why_no_parent};
use clreplay_format::os::{FolderLock, remove_file};
use std::fs::{self, DirEntry};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

/// Starts each folder's name, and is the name of the file that marks it as ours.
const PREFIX: &str = "clreplay-run-";

/// A folder that only this user can enter. It goes when it is dropped, or else with the next one that is made.
pub struct PrivateFolder {
    path: PathBuf,
    is_left_behind: bool,
    _in_use: FolderLock,
}

impl PrivateFolder {
    /// Makes one in the first safe place, and prefers a place from which libraries can be loaded.
    pub fn new() -> io::Result<Self> {
        Self::announced(&|_| {})
    }

    /// Like [`Self::new`], but `announce` gets each path before it is made. Another process can then remove the
    /// folder whenever this one is killed.
    pub fn announced(announce: &dyn Fn(&Path)) -> io::Result<Self> {
        let mut first_error = None;
        for parent in safe_parents() {
            match Self::under(&parent, announce) {
                Ok(folder) => return Ok(folder),
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        Err(first_error.unwrap_or_else(|| io::Error::other(why_no_parent())))
    }

    fn under(parent: &Path, announce: &dyn Fn(&Path)) -> io::Result<Self> {
        remove_abandoned(parent);
        let make = |path: &Path| {
            // A name that is taken is never announced, or someone else's folder might be removed.
            if path.exists() {
                return Err(ErrorKind::AlreadyExists.into());
            }
            announce(path);
            create_private(path)
        };
        let made = tempfile::Builder::new().prefix(PREFIX).disable_cleanup(true).make_in(parent, make)?;
        let path = made.path().to_owned();

        let in_use = lock_and_mark(&path).inspect_err(|_| Self::remove(&path))?;
        Ok(Self { path, is_left_behind: false, _in_use: in_use })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Keeps the folder for the processes that still use it. A later one clears it away once they have ended.
    pub(crate) fn leave_behind(&mut self) {
        self.is_left_behind = true;
    }

    /// Removes such a folder on behalf of the thread or process that made it. Any other path is left alone.
    pub fn remove(path: &Path) {
        const ATTEMPTS: usize = 100;
        if !has_our_name(path) {
            return;
        }
        // Its owner may still be adding files.
        for _ in 0..ATTEMPTS {
            // Windows keeps what is in use. The mark then stays too.
            if !remove_all_but_the_mark(path) {
                return;
            }
            match fs::remove_dir_all(path) {
                Err(error) if error.kind() == ErrorKind::DirectoryNotEmpty => {}
                _ => return,
            }
        }
    }
}

impl Drop for PrivateFolder {
    fn drop(&mut self) {
        if !self.is_left_behind {
            Self::remove(&self.path);
        }
    }
}

fn lock_and_mark(folder: &Path) -> io::Result<FolderLock> {
    let mut in_use = FolderLock::open(folder)?;
    // The mark comes after the lock, so a folder that has it and is not locked has lost its owner.
    if in_use.lock().is_ok() {
        fs::write(folder.join(PREFIX), "in use while it is locked\n")?;
    }
    Ok(in_use)
}

/// The mark goes last, so that a later folder finishes a removal that was killed. False if something has to stay.
fn remove_all_but_the_mark(folder: &Path) -> bool {
    if folder.is_symlink() {
        return true;
    }
    let Ok(entries) = fs::read_dir(folder) else { return true };

    let mut can_be_emptied = true;
    for entry in entries.flatten().filter(|entry| entry.file_name() != PREFIX) {
        let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
        let removed = if is_folder { fs::remove_dir_all(entry.path()) } else { remove_file(entry.path()) };
        if removed.is_err_and(|error| !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::DirectoryNotEmpty)) {
            can_be_emptied = false;
        }
    }
    can_be_emptied
}

fn has_our_name(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(PREFIX.as_bytes()))
}

fn remove_abandoned(parent: &Path) {
    let Ok(entries) = fs::read_dir(parent) else { return };
    for entry in entries.flatten() {
        if is_abandoned(&entry) {
            PrivateFolder::remove(&entry.path());
        }
    }
}

fn is_abandoned(entry: &DirEntry) -> bool {
    let path = entry.path();
    has_our_name(&path)
        && entry.metadata().is_ok_and(|found| found.is_dir() && is_this_users(&found))
        && path.join(PREFIX).exists()
        && FolderLock::open(&path).is_ok_and(|mut folder| folder.try_lock().is_ok())
        && !has_users(&path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_folder_clears_away_only_those_that_lost_their_owner() {
        let parent = tempfile::tempdir().unwrap();
        let in_use = PrivateFolder::under(parent.path(), &|_| {}).unwrap();
        let abandoned = parent.path().join("clreplay-run-abandoned");
        fs::create_dir(&abandoned).unwrap();
        fs::write(abandoned.join(PREFIX), "").unwrap();
        let unmarked = parent.path().join("clreplay-run-of-the-user");
        fs::create_dir(&unmarked).unwrap();

        PrivateFolder::under(parent.path(), &|_| {}).unwrap();

        assert!(in_use.path().exists());
        assert!(unmarked.exists());
        assert!(!abandoned.exists());
    }

    #[test]
    fn a_removal_that_was_cut_short_is_finished_by_the_next_folder() {
        let parent = tempfile::tempdir().unwrap();
        let abandoned = parent.path().join("clreplay-run-abandoned");
        fs::create_dir_all(abandoned.join("inner")).unwrap();
        for name in [PREFIX, "library", "inner/file"] {
            fs::write(abandoned.join(name), "").unwrap();
        }

        remove_all_but_the_mark(&abandoned);
        assert_eq!(fs::read_dir(&abandoned).unwrap().count(), 1);

        drop(PrivateFolder::under(parent.path(), &|_| {}).unwrap());
        assert_eq!(fs::read_dir(parent.path()).unwrap().count(), 0);
    }

    #[test]
    fn a_folder_is_announced_before_it_is_made() {
        let parent = tempfile::tempdir().unwrap();
        let heard = std::cell::RefCell::new(Vec::new());
        let announce = |path: &Path| heard.borrow_mut().push((path.to_owned(), path.exists()));

        let folder = PrivateFolder::under(parent.path(), &announce).unwrap();

        assert_eq!(*heard.borrow(), [(folder.path().to_owned(), false)]);
    }

    #[test]
    fn a_folder_of_another_name_is_never_removed() {
        let folder = tempfile::tempdir().unwrap();
        PrivateFolder::remove(folder.path());
        assert!(folder.path().exists());
    }
}
