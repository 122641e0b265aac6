//! `clreplay export`.

use crate::console::{self, notice, say};
use crate::flags::common::KernelFilter;
use crate::flags::rules::{ConfigFlags, TypeFlags};
use crate::render::live::Live;
use clreplay_engine::{ExportFormat, ExportOptions, Exported, Result, Status, Suite, export};
use std::path::PathBuf;

/// Write captures in a form that other tools read
#[derive(clap::Args)]
#[command(after_help = "Examples:
  clreplay export blur --format npy -o arrays
  clreplay export blur --format png --type 'dst=float[480][640]' -o pictures
  clreplay export blur --format c -o reproducer")]
pub struct Args {
    /// A dispatch's folder, or any folder above some
    path: PathBuf,
    #[arg(short, long, value_enum)]
    format: FormatFlag,
    /// The folder to write in; each dispatch gets a subfolder, and no file is overwritten
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    kernels: KernelFilter,
    #[command(flatten)]
    types: TypeFlags,
    #[command(flatten)]
    config: ConfigFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum FormatFlag {
    /// The bytes of each memory argument, before and after
    Raw,
    /// The same as numpy arrays
    Npy,
    /// Pictures of images and shaped buffers
    Png,
    /// A C program that replays the dispatch and checks itself
    C,
    /// The layout of Intel's Intercept Layer
    Intel,
    /// A .sim file for oclgrind-kernel
    Oclgrind,
}

impl From<FormatFlag> for ExportFormat {
    fn from(flag: FormatFlag) -> Self {
        match flag {
            FormatFlag::Raw => Self::Raw,
            FormatFlag::Npy => Self::Npy,
            FormatFlag::Png => Self::Png,
            FormatFlag::C => Self::C,
            FormatFlag::Intel => Self::Intel,
            FormatFlag::Oclgrind => Self::Oclgrind,
        }
    }
}

pub fn run(args: Args) -> Result<Status> {
    let suite = Suite::find(&[args.path])?;
    let options = ExportOptions {
        format: args.format.into(),
        output: args.output,
        kernels: args.kernels.patterns,
        rules: args.types.options(args.config),
    };
    Ok(export(&suite, &options, &mut Live(print))?.status())
}

fn print(result: &Result<Exported>) {
    let exported = match result {
        Ok(exported) => exported,
        Err(error) => return console::error(error),
    };
    for warning in &exported.warnings {
        console::warning(warning);
    }
    for note in &exported.notes {
        notice(note);
    }
    if let Some(folder) = &exported.folder {
        say(folder.display().to_string());
    }
}
