//! `clreplay diff`.

use crate::console::Stream;
use crate::flags::common::KernelFilter;
use crate::flags::report::ReportFlags;
use crate::flags::rules::RuleFlags;
use crate::render::reporter::report;
use clreplay_engine::{DiffOptions, Result, SourceRule, Status, Suite, diff};
use std::path::PathBuf;

/// Compare two captured runs, and find the first dispatch at which they diverge; needs no device
#[derive(clap::Args)]
#[command(after_help = "Example:\n  clreplay diff run-on-cpu run-on-gpu --ulp 4")]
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
    rules: RuleFlags,
    #[command(flatten)]
    report: ReportFlags,
}

pub fn run(args: Args) -> Result<Status> {
    let options = DiffOptions {
        kernels: args.kernels.patterns,
        strict: args.report.strict,
        rules: args.rules.options(SourceRule::default()),
        reporting: args.report.reporting(),
    };
    report(&args.report, Stream::Out, |reporter| {
        let expected = Suite::find(&[args.expected])?;
        let actual = Suite::find(&[args.actual])?;
        diff(&expected, &actual, &options, reporter)
    })
}
