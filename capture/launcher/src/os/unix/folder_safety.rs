//! What keeps other users out of a temporary folder.

use super::library::allows_libraries;
use super::processes::Process;
use clreplay_format::os::real_path;
use rustix::process::{getegid, geteuid};
use std::fs::{DirBuilder, Metadata};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

const PARENT_VARIABLE: &str = "TMPDIR";

/// Makes a folder that only this user can enter.
pub(crate) fn create_private(path: &Path) -> io::Result<()> {
    DirBuilder::new().mode(0o700).create(path)
}

pub(crate) fn is_this_users(folder: &Metadata) -> bool {
    folder.uid() == geteuid().as_raw()
}

/// Whether a process that was started with this folder still runs.
pub(crate) fn has_users(folder: &Path) -> bool {
    !Process::using(folder).is_empty()
}

/// The folders to make one in, the best first.
pub(crate) fn safe_parents() -> Vec<PathBuf> {
    let named = [PARENT_VARIABLE, "XDG_RUNTIME_DIR"].into_iter().filter_map(std::env::var_os).map(PathBuf::from);
    let usual = ["/tmp", "/var/tmp", "/dev/shm", "."].map(PathBuf::from);

    let mut parents: Vec<_> = named.chain(usual).filter_map(|parent| real_path(parent).ok()).collect();
    parents.retain(|parent| fits_search_paths(parent) && is_safe_from_others(parent));
    parents.sort_by_key(|parent| !allows_libraries(parent));
    parents
}

pub(crate) fn why_no_parent() -> String {
    format!("no place is safe from other users; set {PARENT_VARIABLE}")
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::PrivateFolder;
    use std::fs;
    use std::os::unix::fs::symlink;

    #[test]
    fn only_the_owner_can_enter_a_private_folder() {
        let folder = PrivateFolder::new().unwrap();
        assert_eq!(folder.path().metadata().unwrap().mode() & 0o777, 0o700);
    }

    #[test]
    fn what_a_link_leads_to_is_never_removed() {
        let parent = tempfile::tempdir().unwrap();
        let theirs = tempfile::tempdir().unwrap();
        fs::write(theirs.path().join("file"), "").unwrap();
        let folder = PrivateFolder::new().unwrap();
        let link = parent.path().join("clreplay-run-link");
        symlink(theirs.path(), &link).unwrap();
        symlink(theirs.path(), folder.path().join("link")).unwrap();

        PrivateFolder::remove(&link);
        drop(folder);

        assert!(theirs.path().join("file").exists());
    }
}
