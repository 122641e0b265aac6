//! A report replaces an earlier report, but not a file that the user named by mistake.

use clreplay_engine::{Error, Result};
use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

/// How far into a report its mark is.
const MARK_WITHIN: u64 = 512;

/// Refuses a path that holds anything but a report with this mark.
pub(super) fn check_replaceable(path: &Path, mark: &str) -> Result<()> {
    let mut start = Vec::new();
    if path.is_file() {
        let file = File::open(path).map_err(Error::at(path))?;
        file.take(MARK_WITHIN).read_to_end(&mut start).map_err(Error::at(path))?;
    }
    let is_empty_or_ours = start.is_empty() || String::from_utf8_lossy(&start).contains(mark);
    if path.is_dir() || !is_empty_or_ours {
        return Err(Error::file(path, "exists and is no report of clreplay's, so it is not overwritten"));
    }
    Ok(())
}

pub(super) fn write(path: &Path, text: &str) -> Result<()> {
    fs::create_dir_all(path.with_file_name("")).map_err(Error::at(path))?;
    fs::write(path, text).map_err(Error::at(path))
}
