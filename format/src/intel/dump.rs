//! The files in a dump's folder.

use super::fields::{self, Parsed};
use super::file_names::{DataName, Numbered, POST, PRE, is_in_layout};
use crate::error::{Error, Result};
use crate::files;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

const MOST_TEXT_BYTES: u64 = 1 << 20;
/// The longest pause between two files while a dump is written, copied or checked out.
const LONGEST_PAUSE: Duration = Duration::from_secs(10);

/// A dump's folder, with the names in it.
pub(super) struct Dump<'a> {
    pub folder: &'a Path,
    sorted_names: Vec<String>,
}

/// A file in `Pre/` or `Post/`.
pub(super) struct DataFile {
    pub path: PathBuf,
    pub size: u64,
    pub name: DataName,
}

impl<'a> Dump<'a> {
    pub(super) fn list(folder: &'a Path) -> Self {
        Self { folder, sorted_names: files::names_in(folder) }
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.sorted_names.binary_search_by(|known| known.as_str().cmp(name)).is_ok()
    }

    /// The numbers for which there is a file of this kind.
    pub(super) fn numbers(&self, kind: Numbered) -> impl Iterator<Item = usize> {
        self.sorted_names.iter().filter_map(move |name| kind.number(name))
    }

    /// Whether a file was written well after all the rest. A dump has no hashes, so nothing else shows an edit.
    pub(super) fn was_changed_later(&self, name: &str) -> bool {
        let time_of = |name: &str| self.folder.join(name).symlink_metadata().and_then(|file| file.modified()).ok();
        let others = self.sorted_names.iter().map(String::as_str).filter(|&other| other != name && is_in_layout(other));
        let newest_other = others.chain([PRE, POST]).filter_map(time_of).max();

        let (Some(time), Some(newest_other)) = (time_of(name), newest_other) else { return false };
        time.duration_since(newest_other).is_ok_and(|pause| pause > LONGEST_PAUSE)
    }

    pub(super) fn text_file(&self, name: &str) -> Result<Vec<u8>> {
        files::read_inside(self.folder, name, MOST_TEXT_BYTES)
    }

    /// Parses a text file that must be there.
    pub(super) fn required<T>(&self, name: &str, parse: fn(&[String]) -> Parsed<T>) -> Result<T> {
        let bytes = self.text_file(name)?;
        parse(&fields::lines(&bytes)).map_err(Error::at(&self.folder.join(name)))
    }

    /// Parses a text file, if it is there.
    pub(super) fn optional<T>(&self, name: &str, parse: fn(&[String]) -> Parsed<T>) -> Result<Option<T>> {
        if !self.has(name) {
            return Ok(None);
        }
        Ok(Some(self.required(name, parse)?))
    }

    /// Reads a file of at most `limit` bytes, if it is there.
    pub(super) fn optional_bytes(&self, name: &str, limit: u64) -> Result<Option<Vec<u8>>> {
        if !self.has(name) {
            return Ok(None);
        }
        Ok(Some(files::read_inside(self.folder, name, limit)?))
    }

    /// The files of `Pre/` or `Post/`, by argument.
    pub(super) fn data_files(&self, side: &str) -> Result<BTreeMap<usize, DataFile>> {
        let folder = files::inside(self.folder, side)?;
        let mut by_argument = BTreeMap::new();
        for file_name in files::names_in(&folder) {
            let Some(name) = DataName::parse(&file_name) else { continue };
            let path = folder.join(file_name);
            let (file, metadata) = files::open(&path)?;
            files::refuse_lfs_file(&path, &file)?;

            if let Some(other) = by_argument.insert(name.arg, DataFile { path, size: metadata.len(), name }) {
                let cause = format!("is one of two files for argument {}: two dumps have been mixed", other.name.arg);
                return Err(Error::new(other.path, cause));
            }
        }
        Ok(by_argument)
    }
}
