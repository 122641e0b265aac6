//! What keeps other users out of a temporary folder.

use clreplay_format::os::{real_path, wide};
use clreplay_protocol::injection::LAYER_FILE;
use std::fs::{Metadata, OpenOptions};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::{env, ptr};
use windows_sys::Win32::Foundation::LocalFree;
use windows_sys::Win32::Security::Authorization::{
    ConvertStringSecurityDescriptorToSecurityDescriptorW, SDDL_REVISION_1,
};
use windows_sys::Win32::Security::SECURITY_ATTRIBUTES;
use windows_sys::Win32::Storage::FileSystem::CreateDirectoryW;
use windows_sys::core::{PCWSTR, w};

/// All rights for the system, the administrators and the owner, and none from the folder above.
const RIGHTS: PCWSTR = w!("D:P(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)(A;OICI;FA;;;OW)");

/// Makes a folder that only this user can enter.
pub(crate) fn create_private(path: &Path) -> io::Result<()> {
    let name = wide(path);
    let mut rights = SECURITY_ATTRIBUTES { nLength: size_of::<SECURITY_ATTRIBUTES>() as u32, ..Default::default() };
    let descriptor = &raw mut rights.lpSecurityDescriptor;

    // SAFETY: texts that end in a zero. The descriptor is freed after its one use, and may be null then.
    unsafe {
        let is_made =
            ConvertStringSecurityDescriptorToSecurityDescriptorW(RIGHTS, SDDL_REVISION_1, descriptor, ptr::null_mut())
                != 0
                && CreateDirectoryW(name.as_ptr(), &rights) != 0;
        let outcome = if is_made { Ok(()) } else { Err(io::Error::last_os_error()) };
        LocalFree(rights.lpSecurityDescriptor);
        outcome
    }
}

/// Always true, since another user's folder cannot be looked into.
pub(crate) fn is_this_users(_folder: &Metadata) -> bool {
    true
}

/// Whether a process still has the folder's layer loaded, which then cannot be written to.
pub(crate) fn has_users(folder: &Path) -> bool {
    let opened = OpenOptions::new().write(true).open(folder.join(LAYER_FILE));
    opened.is_err_and(|error| error.kind() != ErrorKind::NotFound)
}

/// The folders to make one in, the best first.
pub(crate) fn safe_parents() -> Vec<PathBuf> {
    let in_profile = env::var_os("LOCALAPPDATA").map(|folder| Path::new(&folder).join("Temp"));
    let named = [env::temp_dir()].into_iter().chain(in_profile);

    let mut parents: Vec<_> = named.filter_map(|parent| real_path(parent).ok()).collect();
    // That would split the loader's list of layers.
    parents.retain(|parent| !parent.to_string_lossy().contains(';'));
    parents
}

pub(crate) fn why_no_parent() -> String {
    format!("{} is missing, or has a `;` in its path; set TMP", env::temp_dir().display())
}
