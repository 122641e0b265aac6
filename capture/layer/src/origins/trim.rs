//! Keeps the store within its size. It removes only what has the name of an entry, in a folder with that of a binary.

use super::entry;
use crate::os::private_files;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};
use std::{fs, io};

/// What even the smallest entry counts for. This bounds their number, and with it the time that a trim takes.
const LEAST_CHARGE: u64 = 32 << 10;

/// The entries of one binary. They go together, since the last of several would pass for the only one.
struct BinaryFolder {
    path: PathBuf,
    entries: Vec<PathBuf>,
    charge: u64,
    last_use: SystemTime,
}

pub fn charge_for(size: u64) -> u64 {
    size.max(LEAST_CHARGE)
}

/// Removes the binaries that have been unused for longest, until the others fit in `most_bytes`.
pub fn down_to(most_bytes: u64, store: &Path) -> io::Result<()> {
    let mut folders = Vec::new();
    for name in entry::names_in(store)? {
        // Another process may be removing it.
        if entry::is_hash(&name)
            && let Ok(folder) = BinaryFolder::read(store.join(name))
        {
            folders.push(folder);
        }
    }
    folders.sort_by_key(|folder| folder.last_use);

    let mut kept: u64 = 0;
    for folder in folders.iter().rev() {
        kept = kept.saturating_add(folder.charge);
        if kept > most_bytes {
            folder.remove();
        }
    }
    Ok(())
}

impl BinaryFolder {
    fn read(path: PathBuf) -> io::Result<Self> {
        private_files::check_folder(&path)?;

        let mut entries = Vec::new();
        let mut size: u64 = 0;
        let mut last_use = UNIX_EPOCH;
        for name in entry::names_in(&path)? {
            if entry::is_ours(&name) {
                let entry = path.join(name);
                let metadata = entry.symlink_metadata()?;
                size = size.saturating_add(metadata.len());
                last_use = last_use.max(metadata.modified()?);
                entries.push(entry);
            }
        }

        // An empty folder may be about to get its first entry.
        if entries.is_empty() {
            last_use = path.metadata()?.modified()?;
        }
        Ok(Self { path, entries, charge: charge_for(size), last_use })
    }

    fn remove(&self) {
        for entry in &self.entries {
            let _ = fs::remove_file(entry);
        }
        // This fails, as it should, if anything else is in there.
        let _ = fs::remove_dir(&self.path);
    }
}
