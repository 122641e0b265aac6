//! `clreplay validate`.

use crate::console::Stream;
use crate::flags::common::{KernelFilter, WorkerFlags};
use crate::flags::report::ReportFlags;
use crate::flags::rules::{RuleFlags, SourceFlags, ValueFlags};
use crate::flags::today::TodayFlags;
use crate::flags::values::Sizes;
use crate::render::reporter::report;
use clreplay_engine::{Result, RuleOptions, Shard, Status, Suite, ValidateOptions, Worker, validate};
use std::path::PathBuf;

/// Replay captures, and compare all their memory with what was recorded
#[derive(clap::Args)]
#[command(after_help = "Examples:
  clreplay validate captures
  clreplay validate baseline --strict --tolerance auto --app python3 tests.py
  clreplay validate captures --device all --tolerance auto --html report.html
  clreplay validate captures --device gpu --explain
  clreplay validate captures -k blur --source kernels/blur.cl --strict")]
pub struct Args {
    /// A dispatch's folder, or any folder above some; ours or Intel's
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    kernels: KernelFilter,
    /// An index from `clreplay devices`, cpu, gpu, a part of a name, or all [default: the capture's own, else the first]
    #[arg(long = "device", value_name = "SEL", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    devices: Vec<String>,
    /// Run each dispatch this often, and fail if the runs disagree
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    repeat: Option<u32>,
    /// Surround buffers with guard zones, and fail on writes into them
    #[arg(long)]
    guard: bool,
    /// Find the cause of each failure, by experiment
    #[arg(long)]
    explain: bool,
    /// Run with this local size, such as 16,16, or auto for the driver's choice
    #[arg(long, value_name = "SIZES")]
    local: Option<Sizes>,
    /// Take only the I-th of N equal parts of the dispatches, counting from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    worker: WorkerFlags,
    #[command(flatten)]
    rules: RuleFlags,
    #[command(flatten)]
    source: SourceFlags,
    #[command(flatten)]
    values: ValueFlags,
    #[command(flatten)]
    today: TodayFlags,
    #[command(flatten)]
    report: ReportFlags,
}

pub fn run(args: Args) -> Result<Status> {
    let options = ValidateOptions {
        kernels: args.kernels.patterns,
        shard: args.shard,
        devices: args.devices,
        today: args.today.programs(),
        repeat: args.repeat,
        guard: args.guard,
        local: args.local.map(|sizes| sizes.0),
        explain: args.explain,
        strict: args.report.strict,
        rules: RuleOptions { values: args.values.values, ..args.rules.options(args.source.rule()) },
        reporting: args.report.reporting(),
    };
    report(&args.report, Stream::Out, |reporter| {
        let suite = Suite::find(&args.paths)?;
        validate(&mut args.worker.worker(), &suite, &options, reporter)
    })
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
