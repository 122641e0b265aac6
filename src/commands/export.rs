//! `clreplay export`.

use crate::console::{self, notice, say};
use crate::flags::common::{KernelFilter, WorkerFlags, parse_one_device};
use crate::flags::rules::RuleFlags;
use crate::render::live::Live;
use clreplay_engine::{
    Error, ExportFormat, ExportOptions, Exported, Result, RuleOptions, SourceRule, Status, Suite, Tolerance,
    export_with,
};
use std::path::PathBuf;

/// Write captures in a form that other tools read
#[derive(clap::Args)]
#[command(after_help = "Examples:
  clreplay export blur --format npy -o arrays
  clreplay export blur --format png --type 'dst=float[480][640]' -o pictures
  clreplay export blur --format c --rtol 1e-6 --device gpu -o reproducer")]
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
    worker: WorkerFlags,
    /// For c: run it on this device, and put what that gives into the README
    #[arg(long, value_name = "SEL", value_parser = parse_one_device)]
    device: Option<String>,
    #[command(flatten)]
    rules: RuleFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum FormatFlag {
    /// The bytes of each memory argument, before and after
    Raw,
    /// The same as numpy arrays
    Npy,
    /// Pictures of images and shaped buffers
    Png,
    /// A C program that replays the dispatch and checks itself, with a README for a bug report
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
        rules: args.rules.options(SourceRule::default()),
    };
    if options.format != ExportFormat::C && (args.device.is_some() || says_how_to_compare(&options.rules)) {
        return Err(Error::Usage("only --format c compares, so only that takes a tolerance or a device".into()));
    }
    Ok(export_with(&mut args.worker.worker(), args.device.as_deref(), &suite, &options, &mut Live(print))?.status())
}

fn says_how_to_compare(rules: &RuleOptions) -> bool {
    let has_tolerance =
        rules.tolerance != Tolerance::default() || rules.mode.is_some() || rules.peak_tolerance.is_some();
    has_tolerance || !rules.ignore.is_empty() || !rules.unordered.is_empty()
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
