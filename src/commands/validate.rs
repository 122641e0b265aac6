//! `clreplay validate`.

use crate::console::Stream;
use crate::flags::report::ReportFlags;
use crate::flags::validation::{Request, ValidationFlags};
use crate::render::reporter::report;
use clreplay_engine::{Result, Status, Suite, ValidateOptions, Worker, validate};

/// Replay captures, and compare all their memory with what was recorded
#[derive(clap::Args)]
#[command(after_help = "Examples:
  clreplay validate captures
  clreplay validate baseline --strict --tolerance auto --app python3 tests.py
  clreplay validate captures --device all --tolerance auto --html report.html
  clreplay validate captures --device gpu --explain
  clreplay validate captures -k blur --source kernels/blur.cl --strict")]
pub struct Args {
    #[command(flatten)]
    validation: ValidationFlags,
}

pub fn run(args: Args) -> Result<Status> {
    let Request { paths, mut worker, options, report: flags } = args.validation.request();
    report(&flags, Stream::Out, |reporter| validate(&mut worker, &Suite::find(&paths)?, &options, reporter))
}

pub fn validate_and_report(
    worker: &mut Worker,
    suite: &Suite,
    options: &ValidateOptions,
    flags: &ReportFlags,
    stream: Stream,
) -> Result<Status> {
    report(flags, stream, |reporter| validate(worker, suite, options, reporter))
}
