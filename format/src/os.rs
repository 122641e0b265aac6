//! Everything in this crate that is specific to the operating system.

use std::ffi::OsStr;
use std::fs::{File, Metadata, OpenOptions};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

/// Opens for reading, without following a link or waiting on a pipe.
pub(crate) fn open_unlinked(path: &Path) -> io::Result<File> {
    let opened = OpenOptions::new().read(true).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK).open(path);
    opened.map_err(|error| match error.raw_os_error() {
        Some(libc::ELOOP) => io::Error::other(crate::files::LINK_REFUSED),
        _ => error,
    })
}

pub(crate) fn read_exact_at(file: &File, out: &mut [u8], offset: u64) -> io::Result<()> {
    file.read_exact_at(out, offset)
}

/// Names one state of one inode: any write changes it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct FileId([u64; 5]);

impl FileId {
    pub(crate) fn of(file: &Metadata) -> Self {
        Self([file.dev(), file.ino(), file.len(), file.ctime() as u64, file.ctime_nsec() as u64])
    }
}

pub fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes).into()
}

/// A short name for a folder, free of spaces and quotes, that holds in this process while the value lives.
pub struct ShortPath {
    _folder: File,
    path: PathBuf,
}

impl ShortPath {
    pub fn new(folder: &Path) -> io::Result<Self> {
        let file = File::open(folder)?;
        let alias = PathBuf::from(format!("/proc/self/fd/{}", file.as_raw_fd()));
        Ok(Self { path: if alias.exists() { alias } else { folder.to_owned() }, _folder: file })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}
