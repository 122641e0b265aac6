//! The flags of a validation, which `coverage` and `reduce` take too.

use super::common::{KernelFilter, PoolFlags};
use super::report::ReportFlags;
use super::rules::{RuleFlags, SourceFlags, ValueFlags};
use super::today::TodayFlags;
use super::values::Sizes;
use clreplay_engine::{RuleOptions, Shard, ValidateOptions, Worker};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct ValidationFlags {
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
    /// What --shard deals out in turn; with program, no two shards build the same one
    #[arg(long, value_name = "UNIT", value_enum, default_value_t, requires = "shard")]
    shard_by: ShardUnit,
    #[command(flatten)]
    worker: PoolFlags,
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

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum ShardUnit {
    #[default]
    Dispatch,
    Program,
}

/// What those flags ask for.
pub struct Request {
    pub paths: Vec<PathBuf>,
    pub worker: Worker,
    pub options: ValidateOptions,
    pub report: ReportFlags,
}

impl ValidationFlags {
    pub fn request(self) -> Request {
        let shard = match self.shard_by {
            ShardUnit::Dispatch => self.shard,
            ShardUnit::Program => self.shard.map(Shard::by_program),
        };
        let options = ValidateOptions {
            kernels: self.kernels.patterns,
            shard,
            devices: self.devices,
            today: self.today.programs(),
            repeat: self.repeat,
            guard: self.guard,
            local: self.local.map(|sizes| sizes.0),
            explain: self.explain,
            strict: self.report.strict,
            rules: RuleOptions { values: self.values.values, ..self.rules.options(self.source.rule()) },
            reporting: self.report.reporting(),
        };
        Request { paths: self.paths, worker: self.worker.worker(), options, report: self.report }
    }
}
