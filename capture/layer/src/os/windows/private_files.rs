//! Files and folders that no other user can read or write. They inherit those rights from the user's profile.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::os::windows::fs::OpenOptionsExt;
use std::path::Path;
use windows_sys::Win32::Storage::FileSystem::{FILE_GENERIC_READ, FILE_WRITE_ATTRIBUTES};

/// Fails unless this is a folder, and no link to one.
pub fn check_folder(path: &Path) -> io::Result<()> {
    if !path.symlink_metadata()?.is_dir() {
        return Err(io::Error::other(format!("{} is not a plain folder", path.display())));
    }
    Ok(())
}

/// Makes a folder and its parents, where they are missing.
pub fn create_folder(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)?;
    check_folder(path)
}

/// Opens a file for reading, without following a link.
pub fn open(path: &Path) -> io::Result<File> {
    if !path.symlink_metadata()?.is_file() {
        return Err(io::Error::other(format!("{} is not a plain file", path.display())));
    }
    // Its time tells when it was last used.
    OpenOptions::new().read(true).access_mode(FILE_GENERIC_READ | FILE_WRITE_ATTRIBUTES).open(path)
}

pub fn write_new(path: &Path, bytes: &[u8]) -> io::Result<()> {
    File::create_new(path)?.write_all(bytes)
}

pub fn append(path: &Path, bytes: &[u8]) -> io::Result<()> {
    OpenOptions::new().append(true).create(true).open(path)?.write_all(bytes)
}
