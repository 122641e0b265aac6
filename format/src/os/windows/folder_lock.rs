//! Locks on folders, which Windows does not have.
//!
//! A file inside would show in listings, and keep the folder from being removed. So each holder keeps a named event
//! alive, which goes with its process. Only the processes of one machine see it.

use super::paths::real_path;
use crate::portable::without_case;
use std::fs::TryLockError;
use std::os::windows::io::{FromRawHandle, OwnedHandle};
use std::path::Path;
use std::time::Duration;
use std::{io, ptr, thread};
use windows_sys::Win32::Foundation::{ERROR_ACCESS_DENIED, ERROR_ALREADY_EXISTS, GetLastError};
use windows_sys::Win32::System::Threading::{CreateEventW, OpenEventW, SYNCHRONIZATION_SYNCHRONIZE};

const SOLE: &str = "sole";
const SHARED: &str = "shared";
const BETWEEN_ATTEMPTS: Duration = Duration::from_millis(10);

/// A lock on a folder. Once it is taken, it lasts until the value is dropped or the process ends.
pub struct FolderLock {
    key: blake3::Hash,
    event: Option<OwnedHandle>,
}

impl FolderLock {
    pub fn open(folder: &Path) -> io::Result<Self> {
        let name = without_case(&real_path(folder)?.to_string_lossy());
        Ok(Self { key: blake3::hash(name.as_bytes()), event: None })
    }

    pub fn lock(&mut self) -> io::Result<()> {
        loop {
            match self.try_lock() {
                Err(TryLockError::WouldBlock) => thread::sleep(BETWEEN_ATTEMPTS),
                outcome => return outcome.map_err(io::Error::from),
            }
        }
    }

    pub fn try_lock(&mut self) -> Result<(), TryLockError> {
        // Each side makes its own event before it looks for the other's, so two can never both succeed.
        let (event, was_there) = self.create(SOLE)?;
        if was_there || self.exists(SHARED) {
            return Err(TryLockError::WouldBlock);
        }
        self.event = Some(event);
        Ok(())
    }

    pub fn try_lock_shared(&mut self) -> Result<(), TryLockError> {
        let (event, _) = self.create(SHARED)?;
        if self.exists(SOLE) {
            return Err(TryLockError::WouldBlock);
        }
        self.event = Some(event);
        Ok(())
    }

    fn name(&self, kind: &str) -> Vec<u16> {
        format!("Global\\clreplay-{kind}-{}\0", self.key).encode_utf16().collect()
    }

    /// The event of a kind, and whether it was there already.
    fn create(&self, kind: &str) -> Result<(OwnedHandle, bool), TryLockError> {
        let name = self.name(kind);
        // SAFETY: a name that ends in a zero.
        let (event, status) = unsafe { (CreateEventW(ptr::null(), 0, 0, name.as_ptr()), GetLastError()) };
        if !event.is_null() {
            // SAFETY: a new handle, which nothing else owns.
            return Ok((unsafe { OwnedHandle::from_raw_handle(event) }, status == ERROR_ALREADY_EXISTS));
        }
        // It is another user's.
        if status == ERROR_ACCESS_DENIED {
            return Err(TryLockError::WouldBlock);
        }
        Err(TryLockError::Error(io::Error::from_raw_os_error(status as i32)))
    }

    fn exists(&self, kind: &str) -> bool {
        let name = self.name(kind);
        // SAFETY: a name that ends in a zero.
        let (event, status) = unsafe { (OpenEventW(SYNCHRONIZATION_SYNCHRONIZE, 0, name.as_ptr()), GetLastError()) };
        if event.is_null() {
            return status == ERROR_ACCESS_DENIED;
        }
        // SAFETY: a new handle, which nothing else owns.
        drop(unsafe { OwnedHandle::from_raw_handle(event) });
        true
    }
}
