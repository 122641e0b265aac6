//! `clreplay import`.

use crate::console::{self, notice, say};
use crate::flags::common::KernelFilter;
use crate::render::live::Live;
use clreplay_engine::{Error, ImportOptions, Imported, Result, Status, Suite, import, intel_dump_folder};
use std::path::PathBuf;

/// Convert dumps of Intel's Intercept Layer into captures
#[derive(clap::Args)]
#[command(after_help = "Example:\n  clreplay import ~/CLIntercept_Dump/app -o captures/app")]
pub struct Args {
    /// An Enqueue_* folder, or any folder above some [default: the folder that Intel's layer dumps into]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    kernels: KernelFilter,
    /// An empty or new folder for the captures [default: a fresh one under captures/]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
}

pub fn run(mut args: Args) -> Result<Status> {
    if args.paths.is_empty() {
        args.paths.push(intel_dump_folder().ok_or(Error::Usage("name a folder of Intel's dumps".into()))?);
    }
    let suite = Suite::find(&args.paths)?;
    let options = ImportOptions { kernels: args.kernels.patterns, output: args.output };
    Ok(import(&suite, &options, &mut Live(print))?.status())
}

fn print(result: &Result<Imported>) {
    match result {
        Ok(imported) => {
            for note in &imported.notes {
                notice(note);
            }
            say(imported.folder.display().to_string());
        }
        Err(error) => console::error(error),
    }
}
