//! The command line: one file for each subcommand.

mod accept;
mod bench;
mod capture;
mod completions;
mod devices;
mod diff;
mod export;
mod import;
mod inspect;
mod profile;
mod run;
mod timing;
mod tune;
mod validate;

use crate::exit::{Exit, Result};
use crate::{launcher, worker};
use clap::{Parser, Subcommand};
use std::ffi::OsString;
use std::path::PathBuf;

/// Capture an OpenCL kernel dispatch from any application, replay it alone, and check its outputs
#[derive(Parser)]
#[command(name = "clreplay", version, max_term_width = 120, after_help = OVERVIEW)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const OVERVIEW: &str = "Example:
  clreplay capture -k blur -o blur -- ./app
  clreplay validate blur --ulp 4

Exit status:
  0  identical, or within tolerance
  1  an output differs
  2  bad usage, a damaged or incomplete capture, or a failure of the layer
  3  could not replay
  4  nothing was captured, or nothing was found
  5  capture --validate: the application failed

Replaying a capture compiles and runs its code, on a CPU device with your rights.";

#[derive(Subcommand)]
enum Command {
    Capture(capture::Args),
    Validate(validate::Args),
    Accept(accept::Args),
    Diff(diff::Args),
    Inspect(inspect::Args),
    Export(export::Args),
    Import(import::Args),
    Devices(devices::Args),
    Profile(profile::Args),
    Bench(bench::Args),
    Tune(tune::Args),
    Run(run::Args),
    Completions(completions::Args),
    /// Write the man pages into a folder
    #[command(hide = true)]
    Manual {
        folder: PathBuf,
    },
    /// Replay on behalf of another clreplay
    #[command(hide = true)]
    Worker {
        scratch: PathBuf,
    },
}

#[derive(Debug, Clone, Default, clap::Args)]
struct KernelFilter {
    /// Only the kernels with this name or pattern
    #[arg(short = 'k', long = "kernel", value_name = "NAME|GLOB")]
    patterns: Vec<String>,
}

#[derive(Debug, Clone, Default, clap::Args)]
struct DeviceFlag {
    /// An index from `clreplay devices`, cpu, gpu, or a part of a name [default: the capture's own, else the first]
    #[arg(long, value_name = "SEL", value_parser = one_device)]
    device: Option<String>,
}

fn one_device(selector: &str) -> std::result::Result<String, &'static str> {
    if selector.is_empty() || selector.eq_ignore_ascii_case("all") {
        Err("name one device")
    } else {
        Ok(selector.into())
    }
}

pub fn run(words: Vec<OsString>) -> Result<Exit> {
    match Cli::parse_from(launcher::intel::rewrite_rest_of_line(words)).command {
        Command::Capture(args) => capture::run(args),
        Command::Validate(args) => validate::run(&args),
        Command::Accept(args) => accept::run(&args),
        Command::Diff(args) => diff::run(&args),
        Command::Inspect(args) => inspect::run(&args),
        Command::Export(args) => export::run(&args),
        Command::Import(args) => import::run(&args),
        Command::Devices(args) => devices::run(&args),
        Command::Profile(args) => profile::run(&args),
        Command::Bench(args) => bench::run(&args),
        Command::Tune(args) => tune::run(&args),
        Command::Run(args) => run::run(args),
        Command::Completions(args) => completions::run(&args),
        Command::Manual { folder } => completions::write_manual(&folder),
        Command::Worker { scratch } => worker::serve(scratch),
    }
}
