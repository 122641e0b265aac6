//! `clreplay inspect`.

use crate::console;
use crate::flags::common::KernelFilter;
use crate::flags::report::HashFlag;
use crate::flags::rules::{ConfigFlags, TypeFlags};
use crate::render::{self, live::Live};
use clreplay_engine::{InspectOptions, Inspection, Result, Status, Suite, inspect};
use std::path::PathBuf;

/// Show where captures came from, their sizes, and their arguments; needs no device
#[derive(clap::Args)]
#[command(after_help = "Example:\n  clreplay inspect captures/001 -k blur")]
pub struct Args {
    /// A dispatch's folder, or any folder above some; ours or Intel's
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    kernels: KernelFilter,
    /// Print JSON in place of text
    #[arg(long)]
    json: bool,
    /// The hash to report in JSON
    #[arg(long, value_enum, default_value_t)]
    hash: HashFlag,
    #[command(flatten)]
    types: TypeFlags,
    #[command(flatten)]
    config: ConfigFlags,
}

pub fn run(args: Args) -> Result<Status> {
    let suite = Suite::find(&args.paths)?;
    let options = InspectOptions {
        kernels: args.kernels.patterns,
        rules: args.types.options(args.config),
        hash: args.hash.into(),
    };
    let print = |result: &Result<Inspection>| match result {
        Ok(inspection) if !args.json => render::inspection::print(inspection),
        Ok(_) => {}
        Err(error) => console::error(error),
    };
    let batch = inspect(&suite, &options, &mut Live(print))?;

    if args.json {
        let mut report = serde_json::json!(batch);
        report["version"] = 1.into();
        console::json(&report);
    }
    Ok(batch.status())
}
