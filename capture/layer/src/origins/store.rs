//! Keeps origins on the disk, for the later runs that take their binaries from the application's cache.
//!
//! Each binary has a folder, named by its hash, with an entry for each program that has made it. No entry ever gets
//! other content, so processes need no lock.

use super::origin::Origin;
use super::{entry, trim};
use crate::boundary::host_memory;
use crate::os::private_files;
use clreplay_format::{FORMAT_VERSION, Hash, Program};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A process trims the store at its first entry, and again whenever it has added one in this many of the store's bytes.
const SHARE_BETWEEN_TRIMS: u64 = 16;

pub struct Store {
    folder: PathBuf,
    most_bytes: u64,
    /// What this process may add before it has to trim.
    room: AtomicU64,
}

impl Store {
    /// A store in a subfolder of its own, since `parent` may hold anything. Nothing is created before the first entry.
    pub fn inside(parent: &Path, most_bytes: u64) -> Self {
        Self { folder: parent.join(format!("sources-{FORMAT_VERSION}")), most_bytes, room: AtomicU64::new(0) }
    }

    pub fn add(&self, binary: &Hash, program: &Program) -> io::Result<()> {
        let file_bytes = program.files().iter().map(|file| file.bytes.len()).sum();
        host_memory::require(file_bytes).map_err(|_| ErrorKind::OutOfMemory)?;
        let packed = program.to_packed();

        private_files::create_folder(&self.folder)?;
        self.make_room(trim::charge_for(packed.len() as u64))?;

        let folder = self.folder_of(binary);
        private_files::create_folder(&folder)?;
        entry::write(&folder, binary, &packed)
    }

    pub fn get(&self, binary: &Hash) -> io::Result<Origin> {
        let folder = self.folder_of(binary);
        if !folder.try_exists()? {
            return Ok(Origin::Unknown);
        }
        private_files::check_folder(&self.folder)?;

        let mut names = entry::names_in(&folder)?;
        names.retain(|name| entry::is_hash(name));
        match &names[..] {
            [] => Ok(Origin::Unknown),
            [name] => Ok(Origin::One(entry::read(&folder, name, binary)?)),
            _ => Ok(Origin::Several),
        }
    }

    fn folder_of(&self, binary: &Hash) -> PathBuf {
        self.folder.join(binary.to_string())
    }

    fn make_room(&self, bytes: u64) -> io::Result<()> {
        if self.room.fetch_update(Relaxed, Relaxed, |room| room.checked_sub(bytes)).is_ok() {
            return Ok(());
        }

        let room = self.most_bytes / SHARE_BETWEEN_TRIMS;
        let for_others = self.most_bytes.checked_sub(room + bytes).ok_or(ErrorKind::FileTooLarge)?;
        trim::down_to(for_others, &self.folder)?;
        self.room.store(room, Relaxed);
        Ok(())
    }
}
