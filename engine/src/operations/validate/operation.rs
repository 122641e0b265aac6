//! Follows a plan, and gathers the results.

use super::options::ValidateOptions;
use super::plan::{Plan, Validated};
use crate::basics::error::Result;
use crate::basics::progress::Progress;
use crate::results::dispatch::DispatchResult;
use crate::results::report::Report;
use crate::suite::find::Suite;
use crate::worker::client::Worker;

/// Replays each dispatch of a suite on each device, and compares all its memory with what was recorded.
///
/// A dispatch that cannot be replayed has that as its verdict. An error means that the options or a `clreplay.toml`
/// are at fault, or that today's programs cannot be had, and that nothing was replayed.
pub fn validate(
    worker: &mut Worker,
    suite: &Suite,
    options: &ValidateOptions,
    progress: &mut dyn Progress<DispatchResult>,
) -> Result<Report> {
    report_on(&Plan::make(worker, suite, options, progress)?, worker, progress)
}

pub(super) fn report_on(
    plan: &Plan,
    worker: &mut Worker,
    progress: &mut dyn Progress<DispatchResult>,
) -> Result<Report> {
    // How it ran holds a copy of today's program, and a result may have long to wait for its turn.
    let forget_the_run = |_: &mut Worker, _, one: &mut Validated| one.ran = None;
    let conclude = |one: Validated, ()| Ok(DispatchResult::new(one.context, one.findings));
    let results = plan.follow(worker, progress, forget_the_run, conclude)?;
    Ok(Report::new("validate", plan.options.strict, plan.warnings.clone(), results))
}
