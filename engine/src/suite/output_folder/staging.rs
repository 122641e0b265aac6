//! A hidden folder in which results are written, so that each is whole or absent under its own name.
//!
//! One that is left behind says that a run did not finish. The next run may then meet its own results again.

use super::paths::{MadeFolders, create_first_free, is_taken, names_in};
use crate::basics::error::{Error, Result};
use clreplay_format::os::{FolderLock, rename};
use std::fs::{self, File};
use std::io;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

const PREFIX: &str = ".clreplay-unfinished-";
/// A file that is made once the folder is locked. A folder that has it and is not locked has lost its owner.
const MARK: &str = ".clreplay-in-use-while-locked";

pub(crate) struct Staging {
    output: PathBuf,
    path: PathBuf,
    _in_use: FolderLock,
    /// Whether an earlier run into this folder did not finish.
    resumes: bool,
    has_published: bool,
    has_failed: bool,
    _made: MadeFolders,
}

impl Staging {
    pub(crate) fn under(output: &Path) -> Result<Self> {
        Self::create(output).map_err(Error::at(output))
    }

    fn create(output: &Path) -> io::Result<Self> {
        let made = MadeFolders::up_to(output)?;
        let abandoned = abandoned_under(output);
        // They may be what has filled the disk.
        for folder in &abandoned {
            empty(folder);
        }

        let path = create_first_free((0_u64..).map(|number| output.join(format!("{PREFIX}{number}"))))?;
        let mut in_use = FolderLock::open(&path)?;
        // Some network file systems have no locks.
        let _ = in_use.lock();
        let resumes = !abandoned.is_empty();
        let staging = Self {
            output: output.into(),
            path,
            _in_use: in_use,
            resumes,
            has_published: false,
            has_failed: false,
            _made: made,
        };
        File::create(staging.path.join(MARK))?;

        for folder in abandoned {
            let _ = fs::remove_dir_all(folder);
        }
        Ok(staging)
    }

    /// Whether a run into this folder did not finish.
    pub(crate) fn was_interrupted(output: &Path) -> bool {
        !abandoned_under(output).is_empty()
    }

    pub(super) fn has_its_name(name: &str) -> bool {
        name.starts_with(PREFIX)
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// The names of the results that have not been published.
    pub(crate) fn names(&self) -> Vec<String> {
        names_in(&self.path).into_iter().filter(|name| name != MARK).collect()
    }

    /// Where a path in the staging folder will be.
    pub(crate) fn final_path(&self, staged: &Path) -> PathBuf {
        staged.iter().filter(|&name| Some(name) != self.path.file_name()).collect()
    }

    /// A note that names results by where they will be.
    pub(crate) fn with_final_paths(&self, note: &str) -> String {
        let name = self.path.file_name().unwrap_or_default();
        note.replace(&format!("{}{MAIN_SEPARATOR}", name.display()), "")
    }

    /// Refuses a name that [`Self::publish`] would, before anything is written for it.
    pub(crate) fn check_free(&self, name: &str) -> Result<()> {
        let target = self.output.join(name);
        if is_taken(&target) && !self.resumes { Err(already_exists(&target)) } else { Ok(()) }
    }

    /// Notes that a result could not be written, and makes the error name it by where it would have been.
    pub(crate) fn failed(&mut self, error: Error) -> Error {
        self.has_failed = true;
        match error {
            Error::File { path, cause } => Error::File { path: self.final_path(&path), cause },
            other => other,
        }
    }

    /// Moves a whole file or folder to its place.
    pub(crate) fn publish(&mut self, name: &str) -> Result<PathBuf> {
        let staged = self.path.join(name);
        let target = self.output.join(name);
        if !is_taken(&target) {
            rename(&staged, &target).map_err(|error| self.failed(Error::file(&target, error)))?;
            self.has_published = true;
        } else if !self.resumes || !is_same(&staged, &target) {
            return Err(already_exists(&target));
        }
        Ok(target)
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        let is_half_done = self.has_failed && (self.has_published || self.resumes);
        if is_half_done {
            empty(&self.path);
        } else {
            let _ = fs::remove_dir_all(&self.path);
        }
    }
}

fn already_exists(target: &Path) -> Error {
    Error::file(target, "already exists, and clreplay overwrites nothing\nchoose another folder")
}

fn abandoned_under(output: &Path) -> Vec<PathBuf> {
    let ours = names_in(output).into_iter().filter(|name| Staging::has_its_name(name));
    ours.map(|name| output.join(name)).filter(|folder| is_abandoned(folder)).collect()
}

fn is_abandoned(folder: &Path) -> bool {
    !folder.is_symlink()
        && folder.join(MARK).exists()
        && FolderLock::open(folder).is_ok_and(|mut opened| opened.try_lock_shared().is_ok())
}

/// Removes all but the mark from a staging folder.
fn empty(folder: &Path) {
    for name in names_in(folder).into_iter().filter(|name| name != MARK) {
        let path = folder.join(name);
        let _ = if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
    }
}

/// Whether two files have the same bytes, or two folders the same files.
fn is_same(staged: &Path, found: &Path) -> bool {
    if staged.is_dir() {
        let names = names_in(staged);
        return names == names_in(found) && names.iter().all(|name| is_same(&staged.join(name), &found.join(name)));
    }
    found.is_file() && matches!((hash(staged), hash(found)), (Ok(ours), Ok(theirs)) if ours == theirs)
}

fn hash(path: &Path) -> io::Result<blake3::Hash> {
    Ok(blake3::Hasher::new().update_reader(File::open(path)?)?.finalize())
}
