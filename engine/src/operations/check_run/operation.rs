//! Runs the application, and checks what it has launched.

use super::case::{Position, position_of};
use super::cases::Cases;
use super::experiment::Bench;
use super::judge::{Judge, asks_for};
use super::queue_races;
use super::watched::{Watched, Watcher};
use crate::basics::error::{Error, Result};
use crate::basics::progress::Progress;
use crate::basics::warning::Warning;
use crate::operations::check::CheckOptions;
use crate::results::check::Check;
use crate::results::dispatch::DispatchResult;
use crate::results::report::Report;
use crate::rules::book::RuleBook;
use crate::suite::entry::Entry;
use crate::suite::find::Suite;
use crate::suite::output_folder::{IfNotEmpty, OutputFolder, Staging};
use crate::worker::client::Worker;
use clreplay_launcher::{self as launcher, LaunchOptions};
use clreplay_protocol::{Gap, Observation, Rank};
use std::ffi::OsString;
use std::path::PathBuf;

/// How to watch an application.
#[derive(Debug, Clone, Default)]
pub struct CheckRunOptions {
    pub check: CheckOptions,
    pub launch: LaunchOptions,
    /// The folder for the dispatches at fault. The default is a fresh one under `captures/`.
    pub output: Option<PathBuf>,
    /// Remove the captures and builds in a folder that is not empty, once the application has run. Other files stay.
    pub force: bool,
}

/// Runs a program with its arguments, and checks its kernels and the run itself. A kernel that takes longer than the
/// worker's time-out ends its process. The application's standard output goes to standard error.
pub fn check_run(
    worker: &mut Worker,
    application: &[OsString],
    options: &CheckRunOptions,
    progress: &mut dyn Progress<DispatchResult>,
) -> Result<Report> {
    let command = launcher::command(application)?;
    options.check.rules.source.check_files()?;
    let if_not_empty = IfNotEmpty::with_force(options.force);
    let output = OutputFolder::prepare_as(Rank::of_this_process(), options.output.as_deref(), if_not_empty)?;
    let staging = Staging::under(output.path())?;

    let watcher = Watcher { kernels: &options.check.kernels, launch: options.launch, timeout: worker.limits.timeout };
    let watched = watcher.watch(command, staging.path())?;
    if watched.ended.exit.is_interrupted() {
        // Nothing is dropped if this process dies of the signal.
        drop((staging, output));
        watched.ended.exit.pass_on_interruption();
        return Err(Error::ApplicationFailed { status: watched.status() });
    }
    examine(worker, &watched, &options.check, &output, progress)
}

fn examine(
    worker: &mut Worker,
    watched: &Watched,
    options: &CheckOptions,
    output: &OutputFolder,
    progress: &mut dyn Progress<DispatchResult>,
) -> Result<Report> {
    let mut doubts = watched.warnings.clone();
    let mut cases = Cases::new(watched, worker.limits.timeout);
    let mut bench = Bench { worker, device: options.device.as_deref() };
    if asks_for(options, Check::Uninitialized) {
        cases.add_untouched_memory(&mut bench)?;
        cases.add_unwritten_reads();
    }
    if asks_for(options, Check::Races) {
        let (races, undecided) = queue_races::find(watched, &mut bench);
        doubts.extend(undecided);
        for race in races {
            cases.add_race(race);
        }
    }

    // The application's own programs are the ones to check, unless a flag names others.
    let has_own_programs = options.rules.source.files.is_empty();
    let suite = Suite::of(cases.entries());
    let (book, mut warnings) = RuleBook::open_reporting_for(&options.rules, &suite, has_own_programs, progress)?;
    doubts.extend(
        cases.add_mishaps(|warning| book.report_unless_allowed::<()>(vec![warning.clone()], &mut ()).is_empty()),
    );

    let cases = cases.in_order();
    if !cases.is_empty() {
        output.remove_earlier(&watched.ended.ranks)?;
    }
    progress.planned(cases.len());
    let mut judge = Judge::new(options, &book, output);
    judge.check_samples(worker, &cases, progress)?;
    let mut results = Vec::new();
    for case in cases {
        progress.starting(case.entry().and_then(Entry::kernel).unwrap_or_default());
        if let Some(result) = judge.judge(worker, case)? {
            progress.finished(&result);
            results.push(result);
        }
    }

    doubts.extend(gaps(watched, options, judge.first_nan.as_ref()));
    let fails_anyway = !watched.has_succeeded() || results.iter().any(|result| !result.faults.is_empty());
    if fails_anyway {
        doubts.extend(watched.errors.iter().filter_map(as_doubt));
    }
    warnings.extend(book.report_unless_allowed(doubts, progress));

    match watched.errors.first() {
        Some(error) if !fails_anyway => Err(error.clone()),
        _ => Ok(Report::new("check", options.strict, warnings, results)),
    }
}

/// That no kernel ran needs no mention beside a failure, which is its likely cause.
fn as_doubt(error: &Error) -> Option<Warning> {
    if matches!(error, Error::Missed(_)) {
        return None;
    }
    Some(Warning::NotWatched { what: format!("some of the run: {}", error.to_string().replace('\n', ": ")) })
}

/// A warning for each kind of thing that the layer has let go, unless it cannot matter.
fn gaps(watched: &Watched, options: &CheckOptions, first_nan: Option<&Position>) -> Vec<Warning> {
    let mut warnings = Vec::new();
    for observation in &watched.ended.observations {
        let Observation::Gap { moment, gap } = observation else { continue };
        let may_hide_the_first_nan = first_nan.is_none_or(|first| position_of(moment) <= *first);
        let what = match gap {
            Gap::Nans { kernel } if asks_for(options, Check::Nan) && may_hide_the_first_nan => {
                format!("where the NaNs come from that `{kernel}` wrote in further dispatches")
            }
            Gap::Unwritten { kernel } if asks_for(options, Check::Uninitialized) => {
                format!("whether further dispatches of `{kernel}` read the unwritten memory that they were given")
            }
            Gap::Order if asks_for(options, Check::Races) => {
                "the order of some commands: too many were under way, or an extension's came between them".into()
            }
            Gap::Room => {
                format!("the kernels from dispatch {} on, for lack of room; choose some with -k", moment.dispatch)
            }
            _ => continue,
        };

        let warning = Warning::NotWatched { what };
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }
    warnings
}
