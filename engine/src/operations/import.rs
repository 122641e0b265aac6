//! Converts dumps of Intel's Intercept Layer into captures.

use super::batch::Batch;
use crate::basics::error::Result;
use crate::basics::progress::Progress;
use crate::os;
use crate::run::prepared::edit_notes_with_paths;
use crate::suite::find::Suite;
use crate::suite::output_folder::{IfNotEmpty, OutputFolder, Staging};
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

/// The folder into which Intel's layer dumps unless it is told otherwise. None if the user has no home.
pub fn intel_dump_folder() -> Option<PathBuf> {
    Some(os::intel_dumps_parent()?.join("CLIntercept_Dump"))
}

/// Writes each dispatch as a capture in our own format, whether it is one of Intel's dumps, ours, or in memory.
/// The captures get their places at the end, so each is whole or absent, and an interrupted import can be repeated.
pub fn import(
    suite: &Suite,
    options: &ImportOptions,
    progress: &mut dyn Progress<Result<Imported>>,
) -> Result<Batch<Imported>> {
    suite.report_warnings(progress);
    let entries = suite.select(&options.kernels)?;
    let resumes = options.output.as_deref().is_some_and(Staging::was_interrupted);
    let if_not_empty = if resumes { IfNotEmpty::Add } else { IfNotEmpty::Refuse };
    let output = OutputFolder::prepare(options.output.as_deref(), if_not_empty)?;
    let mut staging = Staging::under(output.path())?;
    let store = Store::default();
    let reader = Reader::default();

    let batch = Batch::collect(suite.warnings.clone(), &entries, progress, |entry| {
        let capture = entry.open()?;
        let staged = store.save(&capture, &reader, staging.path()).map_err(|error| staging.failed(error.into()))?;
        Ok(Imported { folder: staging.final_path(&staged), notes: edit_notes_with_paths(&capture) })
    });

    // None moves earlier, since later captures link to its chunks.
    for name in staging.names() {
        staging.publish(&name)?;
    }
    Ok(batch)
}
