//! `clreplay accept`.

use crate::flags::common::{DeviceFlag, KernelFilter, WorkerFlags};
use crate::flags::rules::{ConfigFlags, SourceFlags};
use crate::render::live::Live;
use crate::render::terminal::print_accepted;
use clreplay_engine::{AcceptOptions, Result, Status, Suite, accept};
use std::path::PathBuf;

/// Replay captures, and keep the outputs and the source that made them as the new baseline
#[derive(clap::Args)]
#[command(after_help = "Example:\n  clreplay accept captures -k blur --source kernels/blur.cl")]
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
}

pub fn run(args: Args) -> Result<Status> {
    let suite = Suite::find(&args.paths)?;
    let options = AcceptOptions {
        kernels: args.kernels.patterns,
        device: args.device.selector,
        source: args.source.rule(),
        config: args.config.choice(),
    };
    let accepted = accept(&mut args.worker.worker(), &suite, &options, &mut Live(print_accepted))?;
    Ok(accepted.status())
}
