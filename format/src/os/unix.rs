//! What is particular to Linux.

use std::ffi::OsStr;
use std::fs::{File, Metadata, OpenOptions, TryLockError};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

pub use std::fs::{canonicalize as real_path, remove_dir as remove_folder_unless_held, remove_file, rename};

/// Whether every name is that of a file of its own, whatever its case and its characters.
pub const HOLDS_ANY_NAME: bool = true;

/// Opens for reading, without following a link or waiting on a pipe.
pub(crate) fn open_without_following(path: &Path) -> io::Result<File> {
    OpenOptions::new().read(true).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK).open(path)
}

/// Whether [`open_without_following`] failed because the file is a link.
pub(crate) fn is_refused_link(error: &io::Error) -> bool {
    error.raw_os_error() == Some(libc::ELOOP)
}

pub(crate) fn read_exact_at(file: &File, out: &mut [u8], offset: u64) -> io::Result<()> {
    file.read_exact_at(out, offset)
}

/// One state of one inode: any write changes it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct FileId([u64; 5]);

impl FileId {
    pub(crate) fn of(_file: &File, metadata: &Metadata) -> io::Result<Self> {
        Ok(Self::in_metadata(metadata))
    }

    pub(crate) fn at(path: &Path) -> io::Result<Self> {
        Ok(Self::in_metadata(&path.symlink_metadata()?))
    }

    fn in_metadata(file: &Metadata) -> Self {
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
        let path = if alias.exists() { alias } else { folder.to_owned() };
        Ok(Self { _folder: file, path })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

/// A lock on a folder. Once it is taken, it lasts until the value is dropped or the process ends.
pub struct FolderLock(File);

impl FolderLock {
    pub fn open(folder: &Path) -> io::Result<Self> {
        File::open(folder).map(Self)
    }

    pub fn lock(&mut self) -> io::Result<()> {
        self.0.lock()
    }

    pub fn try_lock(&mut self) -> Result<(), TryLockError> {
        self.0.try_lock()
    }

    pub fn try_lock_shared(&mut self) -> Result<(), TryLockError> {
        self.0.try_lock_shared()
    }
}
