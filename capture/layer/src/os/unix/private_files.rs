//! Files and folders that no other user can read or write.

use std::fs::{DirBuilder, File, Metadata, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::Path;

const ROOT: u32 = 0;
const RIGHTS_OF_OTHERS: u32 = 0o077;

fn this_user() -> u32 {
    // SAFETY: it has no conditions.
    unsafe { libc::geteuid() }
}

fn is_private(metadata: &Metadata) -> bool {
    metadata.uid() == this_user() && metadata.mode() & RIGHTS_OF_OTHERS == 0
}

/// Fails unless this is a private folder, and no link to one.
pub fn check_folder(path: &Path) -> io::Result<()> {
    let metadata = path.symlink_metadata()?;
    if !metadata.is_dir() || !is_private(&metadata) {
        return Err(io::Error::other(format!("{} is not a folder of this user alone", path.display())));
    }
    Ok(())
}

/// Makes a folder and its parents, where they are missing.
pub fn create_folder(path: &Path) -> io::Result<()> {
    // Under `sudo`, the home may still be that of a user who would then be locked out of their own caches.
    let nearest = path.ancestors().find_map(|ancestor| ancestor.metadata().ok());
    if nearest.is_some_and(|folder| folder.uid() != this_user() && folder.uid() != ROOT) {
        return Err(io::Error::other(format!("{} is in another user's folder", path.display())));
    }

    DirBuilder::new().recursive(true).mode(0o700).create(path)?;
    check_folder(path)
}

/// Opens a private file for reading, without following a link or waiting on a pipe.
pub fn open(path: &Path) -> io::Result<File> {
    let file = OpenOptions::new().read(true).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK).open(path)?;
    let metadata = file.metadata()?;
    if !metadata.is_file() || !is_private(&metadata) {
        return Err(io::Error::other(format!("{} is not a file of this user alone", path.display())));
    }
    Ok(file)
}

pub fn write_new(path: &Path, bytes: &[u8]) -> io::Result<()> {
    check_size(bytes.len() as u64)?;
    OpenOptions::new().write(true).create_new(true).mode(0o600).open(path)?.write_all(bytes)
}

pub fn append(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = OpenOptions::new().append(true).create(true).mode(0o600).open(path)?;
    check_size(file.metadata()?.len() + bytes.len() as u64)?;
    file.write_all(bytes)
}

/// Refuses a size past `ulimit -f`, where a write would kill the application.
fn check_size(size: u64) -> io::Result<()> {
    if size as libc::rlim_t > largest_file() {
        return Err(ErrorKind::FileTooLarge.into());
    }
    Ok(())
}

fn largest_file() -> libc::rlim_t {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: a place for the answer.
    unsafe { libc::getrlimit(libc::RLIMIT_FSIZE, &mut limit) };
    limit.rlim_cur
}
