//! Holds a dispatch's recorded outputs against those of a reference, such as numpy.

use super::assignment::explain;
use super::rounding::Rounding;
use crate::basics::error::{Error, Result};
use crate::basics::path_bytes;
use crate::compare::comparison::Reporting;
use crate::results::dispatch::{Context, DispatchResult, Findings};
use crate::results::report::Report;
use crate::results::verdict::Verdict;
use crate::rules::allowance::ToleranceMode;
use crate::rules::bookmark::Bookmark;
use crate::rules::criteria::Criteria;
use crate::rules::options::RuleOptions;
use crate::run::outputs::{Outputs, require_outputs};
use crate::worker::client::Worker;
use crate::worker::devices::Devices;
use crate::worker::task::Task;
use clreplay_format::{DeviceRecord, Side};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::sync::Arc;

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
/// A reference must have its argument's type and shape. It is compared even if a rule ignores that argument.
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

#[derive(Serialize, Deserialize)]
pub(super) struct MatchTask {
    bookmark: Bookmark,
    references: Vec<(String, String)>,
    device: Option<String>,
    #[serde(with = "path_bytes")]
    working_folder: PathBuf,
}

impl Task for MatchTask {
    const NAME: &str = "match";
    type Output = Findings;

    fn perform(self, devices: &mut Devices) -> Result<Findings> {
        let stored = self.bookmark.entry()?.to_sent()?.open()?;
        require_outputs(&stored)?;
        let device = devices.open(self.device.as_deref(), &stored.dispatch.device)?;
        let recorded = if stored.intel_layout { device.fit_dump(&stored)? } else { stored.clone() };

        // All that has no reference stays equal, so no rule needs to hide it.
        let rules = self.bookmark.rules.overruled_by(Criteria { ignore: Some(false), ..Criteria::default() });
        let rules = rules.falling_back_on(ToleranceMode::Auto);
        let mut with_references = recorded.clone();
        let replacer = device.replacer(&self.working_folder);
        let names = replacer.replace_outputs(&mut with_references, &rules, &self.references)?;

        let reader = device.replayer.reader();
        let actual = Outputs::recorded(&recorded, reader)?;
        let expected = Outputs::stored(&with_references, Side::After, reader, Arc::clone(&actual.dispatch))?;
        // A reference has its own built-in functions, as another device would.
        let rounding =
            Rounding { device, stored: &stored, rules: &rules, other_device: Some(&DeviceRecord::default()) };
        let mut comparison = rounding.compare(&expected, &actual, Reporting::default())?;

        comparison.args.retain(|arg| names.contains(&arg.name) || arg.verdict != Verdict::Identical);
        Ok(Findings {
            args: comparison.args,
            warnings: comparison.warnings,
            notes: comparison.notes,
            ..Findings::default()
        })
    }
}
