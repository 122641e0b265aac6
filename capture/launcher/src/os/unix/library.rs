//! Making a library loadable, even where no folder allows code.

use rustix::fs::{MemfdFlags, SealFlags, StatVfsMountFlags};
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::symlink;
use std::path::Path;

/// A library that other processes can load while this value lives.
pub(crate) struct Library {
    _in_memory: Option<File>,
}

impl Library {
    /// Where the folder cannot hold a library, it stays in this process's memory, and `path` is a link to it.
    pub(super) fn install(path: &Path, bytes: &[u8]) -> io::Result<Self> {
        if path.parent().is_some_and(allows_libraries) && fs::write(path, bytes).is_ok() {
            return Ok(Self { _in_memory: None });
        }
        log::debug!("{} cannot hold a library, so the layer stays in memory", path.display());
        let _ = fs::remove_file(path);

        let flags = MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING;
        let mut memory = File::from(rustix::fs::memfd_create("clreplay-layer", flags)?);
        memory.write_all(bytes)?;
        rustix::fs::fcntl_add_seals(&memory, SealFlags::WRITE | SealFlags::SHRINK | SealFlags::GROW)?;

        symlink(format!("/proc/{}/fd/{}", std::process::id(), memory.as_raw_fd()), path)?;
        Ok(Self { _in_memory: Some(memory) })
    }
}

pub(super) fn allows_libraries(folder: &Path) -> bool {
    rustix::fs::statvfs(folder).is_ok_and(|mount| !mount.f_flag.contains(StatVfsMountFlags::NOEXEC))
}
