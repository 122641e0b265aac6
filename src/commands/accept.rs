//! `clreplay accept`.

use crate::flags::common::{DeviceFlag, KernelFilter, WorkerFlags};
use crate::flags::rules::{ConfigFlags, SourceFlags, ValueFlags};
use crate::flags::today::TodayFlags;
use crate::render::live::Live;
use crate::render::{acceptance, warnings::WarningTally};
use clreplay_engine::{AcceptOptions, AcceptResult, Result, Status, Suite, accept};
use std::path::PathBuf;

/// Replay captures, and keep the outputs and the source that made them as the new baseline
#[derive(clap::Args)]
#[command(after_help = "Examples:
  clreplay accept baseline --app python3 tests.py
  clreplay accept captures -k blur --source kernels/blur.cl")]
pub struct Args {
    /// A dispatch's folder, or any folder above some
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    kernels: KernelFilter,
    #[command(flatten)]
    device: DeviceFlag,
    #[command(flatten)]
    worker: WorkerFlags,
    #[command(flatten)]
    config: ConfigFlags,
    #[command(flatten)]
    source: SourceFlags,
    #[command(flatten)]
    values: ValueFlags,
    #[command(flatten)]
    today: TodayFlags,
}

pub fn run(args: Args) -> Result<Status> {
    let suite = Suite::find(&args.paths)?;
    let options = AcceptOptions {
        kernels: args.kernels.patterns,
        device: args.device.selector,
        today: args.today.programs(),
        source: args.source.rule(),
        values: args.values.values,
        config: args.config.choice(),
    };
    let mut tally = WarningTally::default();
    let print = |result: &AcceptResult| acceptance::print(result, &mut tally);
    let accepted = accept(&mut args.worker.worker(), &suite, &options, &mut Live(print))?;

    acceptance::print_summary(&accepted, &tally);
    Ok(accepted.status())
}
