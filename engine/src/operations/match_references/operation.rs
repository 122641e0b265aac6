//! The caller's side.

use super::task::MatchTask;
use crate::basics::error::{Error, Result};
use crate::operations::assignment::explain;
use crate::results::dispatch::{Context, DispatchResult};
use crate::results::report::Report;
use crate::rules::bookmark::Bookmark;
use crate::rules::options::RuleOptions;
use crate::worker::client::Worker;
use std::path::Path;

#[derive(Debug, Clone, Default)]
pub struct MatchOptions {
    /// Each argument's name or index, and what it should hold, as `clreplay run --arg` takes it.
    pub references: Vec<(String, String)>,
    /// Rules that outrank the bookmark's. Where neither has a tolerance, it is `auto`.
    pub rules: RuleOptions,
    /// The device to measure the rounding noise on. The default is the capture's own, or else the first.
    pub device: Option<String>,
    /// Fail on warnings too.
    pub strict: bool,
}

/// Compares some of a dispatch's recorded outputs with references, which count as the expected side.
///
/// A reference must have its argument's type and shape. It is compared even if a rule ignores that argument. What
/// [`run_from`](crate::run_from) has made with another program is also held to the captured one, if that matches the
/// references too: to its rounding noise, and to its stores into memory that nobody wrote.
pub fn match_references(worker: &mut Worker, bookmark: &Bookmark, options: &MatchOptions) -> Result<Report> {
    if options.references.is_empty() {
        return Err(Error::Usage("no reference is given, so nothing would be compared".into()));
    }
    let bookmark = bookmark.under(&options.rules)?;
    let entry = bookmark.entry()?;
    let answer = worker.perform(&MatchTask {
        bookmark: bookmark.clone(),
        references: options.references.clone(),
        device: options.device.clone(),
        working_folder: std::env::current_dir().map_err(Error::at(Path::new(".")))?,
    });
    let findings = answer.outcome.map_err(|error| explain(error, &entry, answer.device.as_ref()))?;

    let context = Context {
        path: entry.path().display().to_string(),
        kernel: entry.kernel().map(String::from),
        number: entry.number(),
        config: bookmark.config,
        allow: bookmark.allow,
        ..Context::default()
    };
    let result = DispatchResult::new(context.on(answer.device.as_ref()), findings);
    Ok(Report::new("match", options.strict, Vec::new(), vec![result]))
}
