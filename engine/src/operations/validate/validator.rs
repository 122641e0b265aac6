//! A validation that goes through its dispatches on demand, as a test runner asks for them.

use super::operation::report_on;
use super::options::ValidateOptions;
use super::plan::Plan;
use super::shard::own_share;
use crate::basics::error::{Error, Result};
use crate::results::report::Report;
use crate::rules::book::RuleBook;
use crate::suite::entry::Entry;
use crate::suite::find::Suite;
use crate::worker::client::Worker;
use std::path::Path;

/// [`validate`](crate::validate), one dispatch at a time. The rules are checked against the whole suite, an application
/// runs once, and the worker keeps what it has built.
pub struct Validator<'a> {
    plan: Plan<'a>,
    entries: Vec<(usize, &'a Entry)>,
}

impl<'a> Validator<'a> {
    /// The dispatches that the options select. It checks the rules, and runs nothing.
    pub fn entries(suite: &'a Suite, options: &ValidateOptions) -> Result<Vec<&'a Entry>> {
        RuleBook::open_reporting_for::<()>(&options.rules, suite, options.today.is_some(), &mut ())?;
        let share = own_share(suite.select(&options.kernels)?, options.shard);
        Ok(share.into_iter().map(|(_, entry)| entry).collect())
    }

    pub fn new(worker: &mut Worker, suite: &'a Suite, options: &'a ValidateOptions) -> Result<Self> {
        let plan = Plan::make(worker, suite, options, &mut ())?;
        Ok(Self { entries: plan.entries.clone(), plan })
    }

    /// Validates the entry of this path on each device. Every report has the warnings about the whole run.
    pub fn validate(&mut self, worker: &mut Worker, path: &Path) -> Result<Report> {
        let Some(&chosen) = self.entries.iter().find(|(_, entry)| entry.path() == path) else {
            return Err(Error::NoCapture { path: path.display().to_string(), hints: Vec::new() });
        };
        self.plan.entries = vec![chosen];
        report_on(&self.plan, worker, &mut ())
    }
}
