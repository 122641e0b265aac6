//! `clreplay check`.

use crate::console::Stream;
use crate::flags::common::{DeviceFlag, KernelFilter, PoolFlags};
use crate::flags::launch::LaunchFlags;
use crate::flags::report::ReportFlags;
use crate::flags::rules::{ScopeFlags, SourceFlags};
use crate::render::reporter::report;
use clreplay_engine::{Check, CheckOptions, CheckRunOptions, Result, Status, Suite, check, check_run};
use std::ffi::OsString;
use std::path::PathBuf;

/// Find faults in captured kernels or in a whole run, even where the outputs look right
#[derive(clap::Args)]
#[command(after_help = "Examples:
  clreplay check captures
  clreplay check captures/0000-blur --source kernels/blur.cl --only bounds,nan
  clreplay check -o faults -- ./app")]
pub struct Args {
    /// A dispatch's folder, or any folder above some; ours or Intel's
    #[arg(value_name = "PATH", required_unless_present = "application", conflicts_with = "application")]
    paths: Vec<PathBuf>,
    /// An application to watch, with its arguments
    #[arg(last = true, value_name = "APP")]
    application: Vec<OsString>,
    /// The folder for the application's dispatches at fault [default: a fresh one under captures/]
    #[arg(short, long, value_name = "DIR", conflicts_with = "paths")]
    output: Option<PathBuf>,
    /// Remove the captures and builds that are in the folder, once the application has run; other files stay
    #[arg(long, requires = "output")]
    force: bool,
    /// Run only these: bounds, nan, uninitialized, races, barriers
    #[arg(long, value_name = "CHECKS", value_delimiter = ',')]
    only: Vec<Check>,
    #[command(flatten)]
    kernels: KernelFilter,
    #[command(flatten)]
    device: DeviceFlag,
    #[command(flatten)]
    worker: PoolFlags,
    #[command(flatten)]
    launch: LaunchFlags,
    #[command(flatten)]
    rules: ScopeFlags,
    #[command(flatten)]
    source: SourceFlags,
    #[command(flatten)]
    report: ReportFlags,
}

pub fn run(args: Args) -> Result<Status> {
    let options = CheckOptions {
        kernels: args.kernels.patterns,
        device: args.device.selector,
        checks: args.only,
        strict: args.report.strict,
        rules: args.rules.options(args.source.rule()),
    };
    let mut worker = args.worker.worker();
    report(&args.report, Stream::Out, |reporter| {
        if args.application.is_empty() {
            return check(&mut worker, &Suite::find(&args.paths)?, &options, reporter);
        }
        let options =
            CheckRunOptions { check: options, launch: args.launch.options(), output: args.output, force: args.force };
        check_run(&mut worker, &args.application, &options, reporter)
    })
}
