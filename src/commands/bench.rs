//! `clreplay bench`.

use crate::console;
use crate::flags::common::{DeviceFlag, KernelFilter, WorkerFlags};
use crate::flags::rules::{RuleFlags, SourceFlags, ValueFlags};
use crate::flags::values::Sizes;
use crate::render::{self, live::Live};
use clreplay_engine::{BenchOptions, Result, RuleOptions, Status, Suite, TimedDispatch, bench, parse_non_negative};
use std::path::PathBuf;

/// Time dispatches on the device, alone or in turn with a variant
#[derive(clap::Args)]
#[command(after_help = "Examples:
  clreplay bench blur
  clreplay bench blur --source edited.cl --tolerance auto
  clreplay bench blur --json > base.json
  clreplay bench blur --baseline base.json --max-slowdown 10")]
pub struct Args {
    /// A dispatch's folder, or any folder above some
    path: PathBuf,
    #[command(flatten)]
    kernels: KernelFilter,
    #[command(flatten)]
    device: DeviceFlag,
    /// Give the variant this local size, such as 16,16 or auto
    #[arg(long, value_name = "SIZES")]
    local: Option<Sizes>,
    /// Time this many runs [default: 10 to 200, as many as fit into a second]
    #[arg(long, alias = "repeat", value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    runs: Option<u32>,
    /// Run this often before timing
    #[arg(long, value_name = "N", default_value_t = 2)]
    warmup: u32,
    /// Print JSON in place of text; save it to use it as a baseline
    #[arg(long)]
    json: bool,
    /// Fail if a dispatch has become slower than in this earlier result
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// The slowdown that --baseline allows beyond the noise, in percent
    #[arg(long, value_name = "PCT", default_value = "10", requires = "baseline", value_parser = parse_percent)]
    max_slowdown: f64,
    #[command(flatten)]
    worker: WorkerFlags,
    #[command(flatten)]
    rules: RuleFlags,
    #[command(flatten)]
    source: SourceFlags,
    #[command(flatten)]
    values: ValueFlags,
}

fn parse_percent(text: &str) -> std::result::Result<f64, String> {
    parse_non_negative(text.trim_end_matches('%'))
}

pub fn run(args: Args) -> Result<Status> {
    let suite = Suite::find(&[args.path])?;
    let options = BenchOptions {
        kernels: args.kernels.patterns,
        device: args.device.selector,
        rules: RuleOptions { values: args.values.values, ..args.rules.options(args.source.rule()) },
        local: args.local.map(|sizes| sizes.0),
        runs: args.runs,
        warmup: args.warmup,
        baseline: args.baseline,
        max_slowdown: args.max_slowdown,
    };
    let print = |timed: &TimedDispatch| {
        if !args.json {
            render::bench::print(timed, args.max_slowdown);
        }
    };
    let benchmark = bench(&mut args.worker.worker(), &suite, &options, &mut Live(print))?;

    if args.json {
        console::json(&benchmark);
    }
    Ok(benchmark.status())
}
