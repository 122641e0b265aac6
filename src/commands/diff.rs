//! `clreplay diff`.

use crate::console::Stream;
use crate::flags::common::{DeviceFlag, KernelFilter, WorkerFlags};
use crate::flags::report::ReportFlags;
use crate::flags::rules::RuleFlags;
use crate::render::reporter::report;
use clreplay_engine::{DiffOptions, Result, SourceRule, Status, Suite, diff};
use std::path::PathBuf;

/// Compare two captured runs, and find the first dispatch at which they diverge; only --tolerance auto needs a device
#[derive(clap::Args)]
#[command(after_help = "Example:\n  clreplay diff run-on-cpu run-on-gpu --tolerance auto")]
#[command(mut_arg("selector", |arg| arg.help("The device that measures rounding noise [default: that of A, else the first]")))]
pub struct Args {
    /// The run whose outputs are expected
    #[arg(value_name = "A")]
    expected: PathBuf,
    /// The other run
    #[arg(value_name = "B")]
    actual: PathBuf,
    #[command(flatten)]
    kernels: KernelFilter,
    #[command(flatten)]
    device: DeviceFlag,
    #[command(flatten)]
    worker: WorkerFlags,
    #[command(flatten)]
    rules: RuleFlags,
    #[command(flatten)]
    report: ReportFlags,
}

pub fn run(args: Args) -> Result<Status> {
    let options = DiffOptions {
        kernels: args.kernels.patterns,
        device: args.device.selector,
        strict: args.report.strict,
        rules: args.rules.options(SourceRule::default()),
        reporting: args.report.reporting(),
    };
    report(&args.report, Stream::Out, |reporter| {
        let expected = Suite::find(&[args.expected])?;
        let actual = Suite::find(&[args.actual])?;
        diff(&mut args.worker.worker(), &expected, &actual, &options, reporter)
    })
}
