//! `clreplay tune`.

use crate::console::{self, Stream};
use crate::flags::common::{DeviceFlag, KernelFilter, WorkerFlags};
use crate::flags::rules::{RuleFlags, SourceFlags, ValueFlags};
use crate::flags::values::{Sizes, parse_seconds};
use crate::render;
use clreplay_engine::{Progress, Result, RuleOptions, Status, Suite, Trial, TuneOptions, Tuned, Warning, tune};
use indicatif::ProgressBar;
use std::path::PathBuf;
use std::time::Duration;

/// Search local sizes and macro values for the fastest variant that is still right
#[derive(clap::Args)]
#[command(after_help = "Examples:
  clreplay tune blur
  clreplay tune gemm --source gemm.cl -D TILE=8,16,32 -D UNROLL=1,4 --budget 300 --tolerance auto")]
#[command(mut_arg("define", |arg| arg.value_name("NAME=A,B,C").help("Try each of these values for a macro")))]
pub struct Args {
    /// One dispatch's folder, or a folder above it
    path: PathBuf,
    #[command(flatten)]
    kernels: KernelFilter,
    #[command(flatten)]
    device: DeviceFlag,
    /// Try only this local size, such as 16,16 or auto; may be repeated [default: those that divide the global size]
    #[arg(long = "local", value_name = "SIZES")]
    locals: Vec<Sizes>,
    /// Stop searching after this long
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = parse_seconds)]
    budget: Duration,
    /// Print JSON in place of text
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    worker: WorkerFlags,
    #[command(flatten)]
    rules: RuleFlags,
    #[command(flatten)]
    source: SourceFlags,
    #[command(flatten)]
    values: ValueFlags,
}

pub fn run(args: Args) -> Result<Status> {
    let suite = Suite::find(&[args.path])?;
    let options = TuneOptions {
        kernels: args.kernels.patterns,
        device: args.device.selector,
        rules: RuleOptions { values: args.values.values, ..args.rules.options(args.source.rule()) },
        locals: args.locals.into_iter().map(|sizes| sizes.0).collect(),
        budget: args.budget,
    };
    let mut spinner = Spinner(ProgressBar::new_spinner());
    let tuned = tune(&mut args.worker.worker(), &suite, &options, &mut spinner)?;
    spinner.0.finish_and_clear();

    match &tuned {
        Tuned::NotValid(result) => render::terminal::print_dispatch(Stream::Err, result),
        Tuned::Searched(tuning) if args.json => console::json(tuning),
        Tuned::Searched(tuning) => render::tuning::print(tuning),
    }
    if let Some(error) = tuned.error() {
        console::error(&error);
    }
    Ok(tuned.status())
}

/// Shows the candidate that is being tried.
struct Spinner(ProgressBar);

impl Progress<Trial> for Spinner {
    fn starting(&mut self, candidate: &str) {
        self.0.set_message(candidate.to_owned());
        self.0.inc(1);
    }

    fn warning(&mut self, warning: &Warning) {
        console::warning(warning);
    }
}
