//! Temporary folders that other users cannot reach into.

use super::library::allows_libraries;
use super::processes::Process;
use rustix::process::{getegid, geteuid};
use std::fs::{self, DirEntry, File, Metadata};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

/// Starts each folder's name, and is the name of the file that marks it as ours.
const PREFIX: &str = "clreplay-run-";

/// A folder that only this user can enter. It goes when it is dropped, or else with the next one that is made.
pub struct PrivateFolder {
    path: PathBuf,
    is_left_behind: bool,
    _in_use: File,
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
        Err(first_error.unwrap_or_else(|| io::Error::other("no place is safe from other users; set TMPDIR")))
    }

    fn under(parent: &Path, announce: &dyn Fn(&Path)) -> io::Result<Self> {
        remove_abandoned(parent);
        let make = |path: &Path| {
            // A name that is taken is never announced, or someone else's folder might be removed.
            if path.exists() {
                return Err(ErrorKind::AlreadyExists.into());
            }
            announce(path);
            let name = path.file_name().unwrap_or_default();
            let owner_only = PermissionsExt::from_mode(0o700);
            tempfile::Builder::new().prefix(name).rand_bytes(0).permissions(owner_only).tempdir_in(parent)
        };
        let folder = tempfile::Builder::new().prefix(PREFIX).disable_cleanup(true).make_in(parent, make)?.into_file();

        let in_use = File::open(folder.path())?;
        // The mark comes after the lock, so a folder that has it and is not locked has lost its owner.
        if in_use.lock().is_ok() {
            fs::write(folder.path().join(PREFIX), "in use while it is locked\n")?;
        }
        Ok(Self { path: folder.keep(), is_left_behind: false, _in_use: in_use })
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
            remove_all_but_the_mark(path);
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

/// The mark goes last, so that a later folder finishes a removal that was killed.
fn remove_all_but_the_mark(folder: &Path) {
    if folder.is_symlink() {
        return;
    }
    let Ok(entries) = fs::read_dir(folder) else { return };
    for entry in entries.flatten().filter(|entry| entry.file_name() != PREFIX) {
        let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
        let _ = if is_folder { fs::remove_dir_all(entry.path()) } else { fs::remove_file(entry.path()) };
    }
}

fn has_our_name(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(PREFIX.as_bytes()))
}

/// The folders to make one in, the best first.
fn safe_parents() -> Vec<PathBuf> {
    let named = ["TMPDIR", "XDG_RUNTIME_DIR"].into_iter().filter_map(std::env::var_os).map(PathBuf::from);
    let usual = ["/tmp", "/var/tmp", "/dev/shm", "."].map(PathBuf::from);

    let mut parents: Vec<_> = named.chain(usual).filter_map(|parent| parent.canonicalize().ok()).collect();
    parents.retain(|parent| fits_search_paths(parent) && is_safe_from_others(parent));
    parents.sort_by_key(|parent| !allows_libraries(parent));
    parents
}

/// Whether the dynamic linker's lists can hold this path.
fn fits_search_paths(folder: &Path) -> bool {
    !folder.to_string_lossy().contains(|c: char| c.is_whitespace() || ":;$".contains(c))
}

/// Whether no other user can rename the way to this folder.
fn is_safe_from_others(folder: &Path) -> bool {
    folder.ancestors().all(|step| step.metadata().is_ok_and(|step| protects_its_entries(&step)))
}

fn protects_its_entries(folder: &Metadata) -> bool {
    // In a user namespace, root's folders belong to this user.
    const OVERFLOW_USER: u32 = 65534;
    let trusted_owner = [0, OVERFLOW_USER, geteuid().as_raw()].contains(&folder.uid());

    let sticky = folder.mode() & 0o1000 != 0;
    let open_to_all = folder.mode() & 0o002 != 0;
    let open_to_another_group = folder.mode() & 0o020 != 0 && folder.gid() != getegid().as_raw();
    trusted_owner && (sticky || !(open_to_all || open_to_another_group))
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
        && entry.metadata().is_ok_and(|found| found.is_dir() && found.uid() == geteuid().as_raw())
        && path.join(PREFIX).exists()
        && File::open(&path).is_ok_and(|folder| folder.try_lock().is_ok())
        && Process::using(&path).is_empty()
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
    fn what_a_link_leads_to_is_never_removed() {
        let parent = tempfile::tempdir().unwrap();
        let theirs = tempfile::tempdir().unwrap();
        fs::write(theirs.path().join("file"), "").unwrap();
        let folder = PrivateFolder::under(parent.path(), &|_| {}).unwrap();
        let link = parent.path().join("clreplay-run-link");
        std::os::unix::fs::symlink(theirs.path(), &link).unwrap();
        std::os::unix::fs::symlink(theirs.path(), folder.path().join("link")).unwrap();

        PrivateFolder::remove(&link);
        drop(folder);

        assert!(theirs.path().join("file").exists());
    }

    #[test]
    fn a_folder_is_announced_before_it_is_made() {
        let parent = tempfile::tempdir().unwrap();
        let heard = std::cell::RefCell::new(Vec::new());
        let announce = |path: &Path| heard.borrow_mut().push((path.to_owned(), path.exists()));

        let folder = PrivateFolder::under(parent.path(), &announce).unwrap();

        assert_eq!(*heard.borrow(), [(folder.path().to_owned(), false)]);
        assert_eq!(folder.path().metadata().unwrap().mode() & 0o777, 0o700);
    }

    #[test]
    fn a_folder_of_another_name_is_never_removed() {
        let folder = tempfile::tempdir().unwrap();
        PrivateFolder::remove(folder.path());
        assert!(folder.path().exists());
    }
}
