//! The whole command line.

use crate::commands::{
    accept, bench, bridge, capture, check, completions, coverage, devices, diff, export, import, inspect, misuse,
    profile, reduce, run, tune, validate,
};
use crate::console;
use crate::flags::intel_script;
use clap::{CommandFactory, Parser, Subcommand};
use clreplay_engine::{LOG_VARIABLE, Result, Status, WORKER_ARGUMENT, serve_worker};
use std::ffi::OsString;
use std::path::PathBuf;

/// Capture an OpenCL kernel dispatch from any application, replay it alone, and check its outputs
#[derive(Parser)]
#[command(name = "clreplay", version, max_term_width = 120, after_help = OVERVIEW)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Write a diagnostic log to standard error, of the layer and the worker too
    #[arg(short, long, global = true, help_heading = "Diagnostics")]
    verbose: bool,
}

const OVERVIEW: &str = "Example:
  clreplay capture -k blur -o blur -- ./app
  clreplay validate blur --tolerance auto --explain
  clreplay check -- ./app

Exit status:
  0  identical, or within tolerance
  1  an output differs, check found a fault, or coverage is below a minimum
  2  bad usage, a damaged or incomplete capture, a failure of the layer, or a result that cannot be written
  3  could not replay
  4  nothing was captured, nothing was found, or there is no failure to reduce
  5  --app or capture --validate: the application failed

Replaying a capture compiles and runs its code, on a CPU device with your rights.";

#[derive(Subcommand)]
enum Command {
    Capture(capture::Args),
    Validate(validate::Args),
    Check(check::Args),
    Coverage(coverage::Args),
    Reduce(reduce::Args),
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
    /// Answer a request of the Python package
    #[command(hide = true)]
    Bridge(bridge::Args),
    /// Replay on behalf of another clreplay
    #[command(hide = true, name = WORKER_ARGUMENT)]
    Worker,
}

pub fn run(words: Vec<OsString>) -> Result<Status> {
    let words = intel_script::rewrite_rest_of_line(words);
    let cli = match Cli::try_parse_from(&words) {
        Ok(cli) => cli,
        Err(error) => return Ok(misuse::answer(&error, &words)),
    };
    if cli.verbose || std::env::var_os(LOG_VARIABLE).is_some() {
        console::start_log();
    }
    match cli.command {
        Command::Capture(args) => capture::run(args),
        Command::Validate(args) => validate::run(args),
        Command::Check(args) => check::run(args),
        Command::Coverage(args) => coverage::run(args),
        Command::Reduce(args) => reduce::run(args),
        Command::Accept(args) => accept::run(args),
        Command::Diff(args) => diff::run(args),
        Command::Inspect(args) => inspect::run(args),
        Command::Export(args) => export::run(args),
        Command::Import(args) => import::run(args),
        Command::Devices(args) => devices::run(args),
        Command::Profile(args) => profile::run(args),
        Command::Bench(args) => bench::run(args),
        Command::Tune(args) => tune::run(args),
        Command::Run(args) => run::run(args),
        Command::Completions(args) => completions::run(args, Cli::command()),
        Command::Manual { folder } => completions::write_manual(&folder, Cli::command()),
        Command::Bridge(args) => bridge::run(args),
        Command::Worker => match serve_worker()? {},
    }
}
