//! Operations that go on past a dispatch that fails.

use crate::basics::error::{Error, Result};
use crate::basics::progress::Progress;
use crate::basics::status::Status;
use crate::basics::warning::Warning;
use crate::suite::entry::Entry;
use crate::suite::find::Suite;

/// A result or an error for each dispatch.
#[derive(Debug)]
pub struct Batch<T> {
    /// The warnings that belong to no dispatch.
    pub warnings: Vec<Warning>,
    pub results: Vec<Result<T>>,
}

impl<T> Batch<T> {
    pub(super) fn collect(
        suite: &Suite,
        selected: &[&Entry],
        progress: &mut dyn Progress<Result<T>>,
        mut work: impl FnMut(&Entry) -> Result<T>,
    ) -> Self {
        progress.planned(selected.len());
        let mut results = Vec::new();
        for entry in selected {
            progress.starting(&entry.path().display().to_string());
            let result = work(entry);
            progress.finished(&result);
            results.push(result);
        }
        Self { warnings: suite.warnings.clone(), results }
    }

    pub fn status(&self) -> Status {
        let errors = self.results.iter().filter_map(|result| result.as_ref().err());
        Status::worst(errors.map(Error::status))
    }
}
