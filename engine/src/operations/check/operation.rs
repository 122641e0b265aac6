//! Checks each dispatch of a suite.

use super::checker::Checker;
use crate::basics::error::Result;
use crate::basics::progress::Progress;
use crate::operations::assignment::Assignment;
use crate::results::check::Check;
use crate::results::dispatch::{Context, DispatchResult, Findings};
use crate::results::report::Report;
use crate::rules::book::RuleBook;
use crate::rules::options::RuleOptions;
use crate::suite::find::Suite;
use crate::worker::client::Worker;
use std::time::Instant;

/// What to check, and how. The default is what `clreplay check` does with no flag.
#[derive(Debug, Clone, Default)]
pub struct CheckOptions {
    /// Names or globs of the kernels to take. With none, all are taken.
    pub kernels: Vec<String>,
    /// An index, `cpu`, `gpu`, or a part of a name. With none, each dispatch runs on its own device, or else the first.
    pub device: Option<String>,
    /// With none, all are run.
    pub checks: Vec<Check>,
    /// Fail on warnings too.
    pub strict: bool,
    pub rules: RuleOptions,
}

/// Looks for faults in the kernel of each dispatch of a suite. The recorded outputs play no part.
pub fn check(
    worker: &mut Worker,
    suite: &Suite,
    options: &CheckOptions,
    progress: &mut dyn Progress<DispatchResult>,
) -> Result<Report> {
    let (book, warnings) = RuleBook::open_reporting_for(&options.rules, suite, false, progress)?;
    let entries = suite.select(&options.kernels)?;
    progress.planned(entries.len());

    let mut checker = Checker::new(&options.checks);
    let mut results = Vec::new();
    for entry in entries {
        progress.starting(&entry.path().display().to_string());
        let assignment = Assignment { entry, device: options.device.as_deref(), book: &book };
        let (context, findings) = check_one(worker, &mut checker, &assignment)?;
        let result = DispatchResult::new(context, findings);
        progress.finished(&result);
        results.push(result);
    }
    Ok(Report::new("check", options.strict, warnings, results))
}

pub(in crate::operations) fn check_one(
    worker: &mut Worker,
    checker: &mut Checker,
    assignment: &Assignment,
) -> Result<(Context, Findings)> {
    log::debug!("checking {}", assignment.entry.path().display());
    let start = Instant::now();
    let sent = assignment.to_sent()?;
    let (context, findings) = assignment.perform(None, |variant| checker.check(worker, &sent, &variant));
    Ok((Context { seconds: start.elapsed().as_secs_f64(), ..context }, findings))
}
