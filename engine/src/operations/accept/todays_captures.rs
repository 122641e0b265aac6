//! Takes captures of today's run into a baseline, where its stored inputs cannot serve.

use super::outcome::{AcceptOutcome, AcceptResult};
use crate::basics::error::{Error, Result};
use crate::operations::today::{Addition, Survey};
use crate::results::dispatch::Context;
use crate::suite::find::Suite;
use crate::suite::output_folder::{Staging, add_capture, put_in_place_of};
use clreplay_format::{Capture, Reader, Store};
use std::collections::HashSet;
use std::path::{Path, PathBuf};

/// The folder that new captures go to: the first of the suite's paths that is not itself a dispatch.
pub(super) fn folder_for_additions(suite: &Suite) -> Option<&Path> {
    let mut paths = suite.paths.iter().map(PathBuf::as_path);
    paths.find(|path| suite.entries.iter().all(|entry| entry.path() != *path))
}

/// Gives dispatches a capture of today's in their place, and no two the same.
#[derive(Default)]
pub(super) struct Recapturer {
    used: HashSet<PathBuf>,
}

impl Recapturer {
    /// `result` is that of the entry of this index, which cannot be replayed with today's program for `cause`.
    pub(super) fn replace(
        &mut self,
        survey: &Survey,
        index: usize,
        old: &Path,
        cause: &str,
        result: &mut AcceptResult,
    ) {
        let Some(capture) = survey.captures_for(index).into_iter().find(|&capture| self.used.insert(capture.into()))
        else {
            result
                .notes
                .push("no capture of today's run is left to take its place, as it has fewer than the baseline".into());
            return;
        };

        result.notes = vec![cause.into()];
        result.warnings.clear();
        result.outcome = match put_in_place_of(capture, old) {
            Ok(backups) => {
                result
                    .notes
                    .extend(backups.iter().map(|backup| format!("an edited file stays as {}", backup.display())));
                AcceptOutcome::CapturedAgain
            }
            Err(error) => AcceptOutcome::Failed(error),
        };
    }
}

/// Adds a capture of something that the baseline in `folder` lacks.
pub(super) fn add(addition: &Addition, capture: &Path, folder: &Path) -> AcceptResult {
    let (path, outcome) = match copy_into(capture, folder) {
        Ok(added) => (added, AcceptOutcome::Added),
        Err(error) => (folder.into(), AcceptOutcome::Failed(error)),
    };
    let context =
        Context { path: path.display().to_string(), kernel: Some(addition.kernel.into()), ..Context::default() };
    AcceptResult { context, outcome, warnings: Vec::new(), notes: Vec::new() }
}

/// Another run's captures are the user's, so they are never moved.
fn copy_into(capture: &Path, folder: &Path) -> Result<PathBuf> {
    let capture = Capture::open(capture)?;
    if capture.intel_layout {
        return Err(Error::file(&capture.folder, "is in Intel's layout\nconvert it first: clreplay import"));
    }
    let staging = Staging::under(folder)?;
    let copy = Store::default().save(&capture, &Reader::default(), staging.path())?;
    add_capture(&copy, folder)
}
