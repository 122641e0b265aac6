//! `clreplay reduce`.

use crate::flags::common::parse_one_device;
use crate::flags::validation::{Request, ValidationFlags};
use crate::flags::values::parse_seconds;
use crate::render;
use clreplay_engine::{ReduceOptions, Result, Status, Suite, reduce};
use std::path::PathBuf;
use std::time::Duration;

/// Shrink a dispatch that differs, crashes, hangs or does not build to a small reproducer
#[derive(clap::Args)]
#[command(after_help = "Examples:
  clreplay reduce baseline/0004-gemm --device gpu --tolerance auto -o small
  clreplay reduce from_a_faulty_gpu --device gpu --reference cpu -o small
  clreplay export small --format c -o for_the_vendor")]
#[command(mut_arg("jobs", |arg| arg.help("Run this many candidates at once [default: one for each core]")))]
pub struct Args {
    #[command(flatten)]
    own: ReduceFlags,
    #[command(flatten, next_help_heading = None::<&str>)]
    validation: ValidationFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Reducing")]
struct ReduceFlags {
    /// The folder to write in; the reproducer gets a subfolder, and no file is overwritten
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// The device whose outputs are right, or oclgrind; the failing one stands for itself without optimization
    /// [default: one that gives the right outputs]
    #[arg(long, value_name = "SEL", value_parser = parse_one_device)]
    reference: Option<String>,
    /// Stop after this long, and keep the best so far
    #[arg(long, value_name = "SECONDS", default_value = "300", value_parser = parse_seconds)]
    budget: Duration,
}

pub fn run(Args { own, validation }: Args) -> Result<Status> {
    let Request { paths, mut worker, options, report } = validation.request();
    let ReduceFlags { output, reference, budget } = own;
    let options = ReduceOptions { validation: options, output, reference, budget, catches_interrupts: true };
    render::reduction::report(&report, |progress| reduce(&mut worker, &Suite::find(&paths)?, &options, progress))
}
