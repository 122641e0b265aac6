use super::KernelFilter;
use crate::exit::{Exit, Result};
use crate::launcher::OutputFolder;
use crate::load;
use clreplay_format::{Reader, Store};
use std::path::PathBuf;

/// Convert dumps of Intel's Intercept Layer into captures
#[derive(clap::Args)]
#[command(after_help = "Example:\n  clreplay import ~/CLIntercept_Dump/app -o captures/app")]
pub struct Args {
    /// An Enqueue_* folder, or any folder above some
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    kernels: KernelFilter,
    /// An empty or new folder for the captures [default: a fresh one under captures/]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<Exit> {
    let entries = load::filter(&load::find(&args.paths)?, &args.kernels.patterns)?;
    let (output, store, reader) =
        (OutputFolder::prepare(args.output.as_deref(), None)?, Store::default(), Reader::default());
    Ok(load::each(&entries, |entry| {
        let folder = store.save(&load::for_copying(&entry.folder)?, &reader, &output.path)?;
        say!("{}", folder.display());
        Ok(())
    }))
}
