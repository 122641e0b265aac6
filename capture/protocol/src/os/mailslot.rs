//! The mailbox on Windows: a mailslot that is named after the session's folder.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Write};
use std::os::windows::io::FromRawHandle;
use std::path::Path;
use std::ptr;
use windows_sys::Win32::Foundation::INVALID_HANDLE_VALUE;
use windows_sys::Win32::System::Mailslots::CreateMailslotW;
use windows_sys::Win32::System::SystemServices::MAILSLOT_WAIT_FOREVER;

/// Receives whole messages from any number of processes. It needs no disk space, so a full disk can be reported.
pub(crate) struct Mailbox(File);

impl Mailbox {
    /// A larger message fails as it is posted.
    pub(crate) fn create(folder: &Path, largest_message: usize) -> io::Result<Self> {
        let name: Vec<u16> = address_of(folder).encode_utf16().chain([0]).collect();
        // SAFETY: a name that ends in a zero.
        let slot =
            unsafe { CreateMailslotW(name.as_ptr(), largest_message as u32, MAILSLOT_WAIT_FOREVER, ptr::null()) };
        if slot == INVALID_HANDLE_VALUE {
            return Err(io::Error::last_os_error());
        }
        // SAFETY: a new handle, which nothing else owns.
        Ok(Self(unsafe { File::from_raw_handle(slot) }))
    }

    pub(crate) fn receive(&self, buffer: &mut [u8]) -> io::Result<usize> {
        (&self.0).read(buffer)
    }

    /// Does nothing: a mailslot outlives its folder, so the message that ends the session always arrives.
    pub(crate) fn close(&self) {}

    pub(crate) fn post(folder: &Path, message: &[u8]) -> io::Result<()> {
        OpenOptions::new().write(true).open(address_of(folder))?.write_all(message)
    }
}

fn address_of(folder: &Path) -> String {
    format!(r"\\.\mailslot\{}", folder.file_name().unwrap_or_default().display())
}
