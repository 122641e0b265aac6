//! The dumps that Intel's Intercept Layer has written at clreplay's request.

use super::paths::{move_to_a_free_name, names_in};
use super::staging::Staging;
use crate::basics::error::{Error, Result};
use clreplay_format::os::rename;
use clreplay_format::{Capture, Remover};
use std::collections::BTreeSet;
use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};

/// A file which says that `--force` may remove the dumps beside it. It lists the hashes of their unedited sources.
const MARK: &str = ".clreplay-intel-dumps";
const MARK_TEXT: &str = "clreplay had Intel's Intercept Layer write the dumps in Replay/.";
/// The folder that Intel's layer makes for its dumps.
const DUMPS: &str = "Replay";

pub(super) fn is_ours(output: &Path, dump: &Path) -> bool {
    dump.parent() == Some(&output.join(DUMPS)) && output.join(MARK).exists()
}

pub(super) fn mark_text(output: &Path) -> String {
    fs::read_to_string(output.join(MARK)).unwrap_or_default()
}

/// Marks a folder for dumps, unless it has some that would then be taken for ours.
pub(super) fn mark(output: &Path, earlier: &BTreeSet<PathBuf>) -> Result<()> {
    for folder in earlier.iter().filter(|folder| !is_ours(output, folder)) {
        let is_a_dump = Capture::open_manifest(folder).is_ok_and(|capture| capture.intel_layout);
        if is_a_dump || folder.starts_with(output.join(DUMPS)) {
            return Err(Error::file(folder, "is a dump that clreplay did not make\nchoose another folder"));
        }
    }
    add_to_mark(output, BTreeSet::from([MARK_TEXT.into()]))
}

pub(super) fn record_sources(output: &Path, dumps: &[PathBuf]) -> Result<()> {
    add_to_mark(output, dumps.iter().flat_map(|dump| Remover::hashes_of_dump(dump)).collect())
}

pub(super) fn unmark_if_none_is_left(output: &Path) {
    if !output.join(DUMPS).exists() {
        let _ = fs::remove_file(output.join(MARK));
    }
}

fn add_to_mark(output: &Path, lines: BTreeSet<String>) -> Result<()> {
    let path = output.join(MARK);
    let present = mark_text(output);
    let mut file = OpenOptions::new().append(true).create(true).open(&path).map_err(Error::at(&path))?;
    for line in lines.iter().filter(|line| !present.contains(*line)) {
        writeln!(file, "{line}").map_err(Error::at(&path))?;
    }
    Ok(())
}

/// Moves new dumps in beside the earlier ones, and the layer's logs over their predecessors, as the layer would.
pub(super) fn move_in(staging: &Staging, output: &Path) -> Result<()> {
    for name in names_in(&staging.path().join(DUMPS)) {
        let dumps = output.join(DUMPS);
        fs::create_dir_all(&dumps).map_err(Error::at(&dumps))?;
        move_to_a_free_name(&staging.path().join(DUMPS).join(&name), &dumps.join(name))?;
    }

    for name in staging.names().into_iter().filter(|name| name != DUMPS) {
        let staged = staging.path().join(&name);
        let target = output.join(name);
        if staged.is_dir() {
            move_to_a_free_name(&staged, &target)?;
        } else {
            rename(staged, &target).map_err(Error::at(&target))?;
        }
    }
    Ok(())
}
