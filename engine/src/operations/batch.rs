//! Operations that go on past a dispatch that fails.

use crate::basics::error::{Error, Result};
use crate::basics::progress::Progress;
use crate::basics::status::Status;
use crate::basics::warning::{Warning, texts_and_names};
use crate::suite::entry::Entry;
use serde::{Serialize, Serializer};

/// A result or an error for each dispatch.
#[derive(Debug, Serialize)]
#[serde(bound = "T: Serialize")]
pub struct Batch<T> {
    /// The warnings that belong to no dispatch.
    #[serde(flatten, serialize_with = "texts_and_names")]
    pub warnings: Vec<Warning>,
    /// Only the successes are serialized.
    #[serde(rename = "dispatches", serialize_with = "successes")]
    pub results: Vec<Result<T>>,
}

impl<T> Batch<T> {
    pub(super) fn collect(
        warnings: Vec<Warning>,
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
        Self { warnings, results }
    }

    pub fn status(&self) -> Status {
        let errors = self.results.iter().filter_map(|result| result.as_ref().err());
        Status::worst(errors.map(Error::status))
    }
}

fn successes<T: Serialize, S: Serializer>(
    results: &[Result<T>],
    serializer: S,
) -> std::result::Result<S::Ok, S::Error> {
    serializer.collect_seq(results.iter().flatten())
}
