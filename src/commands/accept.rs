use super::{DeviceFlag, KernelFilter, validate};
use crate::console::{Colour, Stream};
use crate::exit::{Exit, Result};
use crate::jobs::{Accept, Subject};
use crate::load;
use crate::report::{Verdict, terminal};
use crate::rules::{ConfigFlags, RuleFlags, SourceFlags};
use crate::worker::{Worker, WorkerFlags};
use std::path::PathBuf;

/// Replay captures, and keep the outputs and the source that made them as the new baseline
#[derive(clap::Args)]
#[command(after_help = "Example:\n  clreplay accept captures -k blur --source kernels/blur.cl")]
pub struct Args {
    /// A dispatch's folder, or any folder above some
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    kernels: KernelFilter,
    #[command(flatten)]
    device: DeviceFlag,
    #[command(flatten)]
    worker: WorkerFlags,
    #[command(flatten)]
    config: ConfigFlags,
    #[command(flatten)]
    source: SourceFlags,
}

pub fn run(args: &Args) -> Result<Exit> {
    let all = load::find(&args.paths)?;
    let book = RuleFlags::only(args.config.clone()).open(args.source.rule(), &all)?;
    book.warnings.iter().for_each(|warning| crate::console::warning(warning));
    let (mut worker, mut exit) = (Worker::new(&args.worker), Exit::Success);
    for entry in load::filter(&all, &args.kernels.patterns)? {
        let job = Accept(Subject::new(&entry, args.device.device.as_deref(), &book)?);
        let result = validate::labelled(worker.run(&job), &worker, &entry, &job.0);
        let (colour, word) = match result.verdict {
            Verdict::Error => (Colour::Red, "error    "),
            Verdict::Identical => (Colour::Green, "unchanged"),
            _ => (Colour::Yellow, "accepted "),
        };
        let lines = [terminal::title(&result)].into_iter().chain(terminal::explanation(&result));
        Stream::Out.labelled(colour, word, &lines.collect::<Vec<_>>().join("\n"));
        exit = exit.max(result.error_kind.unwrap_or_default());
    }
    Ok(exit)
}
