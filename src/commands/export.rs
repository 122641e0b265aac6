use super::KernelFilter;
use crate::exit::{Exit, Result};
use crate::export::{Exporter, Format};
use crate::load;
use crate::rules::{ConfigFlags, RuleFlags, SourceRule, TypeFlags};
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
    format: Format,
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

pub fn run(args: &Args) -> Result<Exit> {
    let all = load::find(std::slice::from_ref(&args.path))?;
    let book = RuleFlags::only(args.config.clone()).with_types(args.types.clone()).open(SourceRule::default(), &all)?;
    let mut exporter = Exporter::new(args.format, &args.output);
    let exit = load::each(&load::filter(&all, &args.kernels.patterns)?, |entry| {
        let folder = exporter.export(&load::for_copying(&entry.folder)?, &book.rules_for(entry))?;
        folder.inspect(|folder| say!("{}", folder.display()));
        Ok(())
    });
    if exit == Exit::Success { exporter.require_some().map(|()| exit) } else { Ok(exit) }
}
