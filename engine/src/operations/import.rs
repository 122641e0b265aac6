//! Converts dumps of Intel's Intercept Layer into captures.

use super::batch::Batch;
use crate::basics::error::Result;
use crate::basics::progress::Progress;
use crate::run::prepared::edit_notes_with_paths;
use crate::suite::find::Suite;
use crate::suite::output_folder::{IfNotEmpty, OutputFolder};
use clreplay_format::{Reader, Store};
use std::path::PathBuf;

#[derive(Debug, Clone, Default)]
pub struct ImportOptions {
    /// Names or globs of the kernels to take. With none, all are taken.
    pub kernels: Vec<String>,
    /// An empty or new folder. The default is a fresh one under `captures/`.
    pub output: Option<PathBuf>,
}

/// One new capture.
#[derive(Debug)]
#[non_exhaustive]
pub struct Imported {
    pub folder: PathBuf,
    pub notes: Vec<String>,
}

/// Writes each dispatch as a capture in our own format, whether it is one of Intel's dumps, ours, or in memory.
pub fn import(
    suite: &Suite,
    options: &ImportOptions,
    progress: &mut dyn Progress<Result<Imported>>,
) -> Result<Batch<Imported>> {
    suite.report_warnings(progress);
    let entries = suite.select(&options.kernels)?;
    let output = OutputFolder::prepare(options.output.as_deref(), IfNotEmpty::Refuse)?;
    let store = Store::default();
    let reader = Reader::default();

    Ok(Batch::collect(suite.warnings.clone(), &entries, progress, |entry| {
        let capture = entry.open()?;
        let folder = store.save(&capture, &reader, output.path())?;
        Ok(Imported { folder, notes: edit_notes_with_paths(&capture) })
    }))
}
