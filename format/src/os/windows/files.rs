//! Opening, reading and renaming files.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, ErrorKind};
use std::os::windows::fs::{FileExt, OpenOptionsExt};
use std::os::windows::io::AsRawHandle;
use std::path::Path;
use std::thread;
use std::time::Duration;
use windows_sys::Win32::Foundation::{ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION, ERROR_STOPPED_ON_SYMLINK};
use windows_sys::Win32::Storage::FileSystem::{
    BY_HANDLE_FILE_INFORMATION, FILE_BASIC_INFO, FILE_FLAG_BACKUP_SEMANTICS, FileBasicInfo, GetFileInformationByHandle,
    GetFileInformationByHandleEx,
};

/// Opens for reading, without following a link. A placeholder of a cloud drive is no link.
pub(crate) fn open_without_following(path: &Path) -> io::Result<File> {
    if path.is_symlink() {
        return Err(io::Error::from_raw_os_error(ERROR_STOPPED_ON_SYMLINK as i32));
    }
    // The flag lets a folder be opened, so that the caller can say what it is.
    OpenOptions::new().read(true).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(path)
}

/// Whether [`open_without_following`] failed because the file is a link.
pub(crate) fn is_refused_link(error: &io::Error) -> bool {
    error.raw_os_error() == Some(ERROR_STOPPED_ON_SYMLINK as i32)
}

pub(crate) fn read_exact_at(file: &File, out: &mut [u8], offset: u64) -> io::Result<()> {
    let mut filled = 0;
    while filled < out.len() {
        let count = file.seek_read(&mut out[filled..], offset + filled as u64)?;
        if count == 0 {
            return Err(ErrorKind::UnexpectedEof.into());
        }
        filled += count;
    }
    Ok(())
}

/// Renames in one step.
pub fn rename(from: impl AsRef<Path>, to: impl AsRef<Path>) -> io::Result<()> {
    patiently(|| fs::rename(&from, &to))
}

pub fn remove_file(path: impl AsRef<Path>) -> io::Result<()> {
    patiently(|| fs::remove_file(&path))
}

/// Removes an empty folder. One that another program holds, as a shell does that stands in it, stays.
pub fn remove_folder_unless_held(path: impl AsRef<Path>) -> io::Result<()> {
    match patiently(|| fs::remove_dir(&path)) {
        Err(error) if may_be_held(&error) => Ok(()),
        outcome => outcome,
    }
}

/// A virus scanner or an indexer holds a new file for a moment, which this waits out.
fn patiently(change: impl Fn() -> io::Result<()>) -> io::Result<()> {
    const PAUSES: [u64; 7] = [5, 10, 20, 50, 100, 250, 500];
    for pause in PAUSES {
        match change() {
            Err(error) if may_be_held(&error) => thread::sleep(Duration::from_millis(pause)),
            outcome => return outcome,
        }
    }
    change()
}

fn may_be_held(error: &io::Error) -> bool {
    error.raw_os_error().is_some_and(|code| [ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION].contains(&(code as u32)))
}

/// One state of one file, under all its names: any write changes it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct FileId([u64; 5]);

impl FileId {
    pub(crate) fn of(file: &File, metadata: &Metadata) -> io::Result<Self> {
        let mut place = BY_HANDLE_FILE_INFORMATION::default();
        let mut times = FILE_BASIC_INFO::default();
        let room = size_of_val(&times) as u32;
        // SAFETY: an open file, and places for the answers.
        let answered = unsafe {
            GetFileInformationByHandle(file.as_raw_handle(), &mut place) != 0
                && GetFileInformationByHandleEx(file.as_raw_handle(), FileBasicInfo, (&raw mut times).cast(), room) != 0
        };
        if !answered {
            return Err(io::Error::last_os_error());
        }

        let volume = place.dwVolumeSerialNumber.into();
        let index = u64::from(place.nFileIndexHigh) << 32 | u64::from(place.nFileIndexLow);
        Ok(Self([volume, index, metadata.len(), times.ChangeTime as u64, times.LastWriteTime as u64]))
    }

    pub(crate) fn at(path: &Path) -> io::Result<Self> {
        let file = open_without_following(path)?;
        Self::of(&file, &file.metadata()?)
    }
}
