use super::KernelFilter;
use crate::console::Stream;
use crate::exit::{Exit, Result};
use crate::jobs::{ListDevices, Subject, Validate};
use crate::load::{self, Entry};
use crate::report::{DispatchResult, ReportFlags, Reporter};
use crate::rules::{RuleFlags, SourceFlags};
use crate::worker::{Worker, WorkerFlags};
use std::path::PathBuf;
use std::time::Instant;

/// Replay captures, and compare all their memory with what was recorded
#[derive(Default, clap::Args)]
#[command(after_help = "Examples:
  clreplay validate captures
  clreplay validate captures --device all --ulp 4 --html report.html
  clreplay validate captures -k blur --source kernels/blur.cl --strict")]
pub struct Args {
    /// A dispatch's folder, or any folder above some; ours or Intel's
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    kernels: KernelFilter,
    /// An index from `clreplay devices`, cpu, gpu, a part of a name, or all [default: the capture's own, else the first]
    #[arg(long = "device", value_name = "SEL", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    devices: Vec<String>,
    /// Run each dispatch this often, and fail if the runs disagree
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    repeat: Option<u32>,
    /// Surround buffers with guard zones, and fail on writes into them
    #[arg(long)]
    guard: bool,
    /// Take only the I-th of N equal parts of the dispatches, counting from 1
    #[arg(long, value_name = "I/N", value_parser = shard)]
    shard: Option<(usize, usize)>,
    #[command(flatten)]
    worker: WorkerFlags,
    #[command(flatten)]
    rules: RuleFlags,
    #[command(flatten)]
    source: SourceFlags,
    #[command(flatten)]
    report: ReportFlags,
}

fn shard(text: &str) -> std::result::Result<(usize, usize), &'static str> {
    let parsed = text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
    parsed.filter(|(index, count)| (1..=*count).contains(index)).ok_or("write I/N, with I from 1 to N")
}

pub fn run(args: &Args) -> Result<Exit> {
    validate(args, &load::find(&args.paths)?, Stream::Out)
}

/// Standard output is the application's alone.
pub fn after_capture(folders: &[PathBuf]) -> Result<Exit> {
    validate(&Args::default(), &folders.iter().cloned().map(Entry::new).collect::<Vec<_>>(), Stream::Err)
}

fn validate(args: &Args, all: &[Entry], stream: Stream) -> Result<Exit> {
    let book = args.rules.open(args.source.rule(), all)?;
    let (index, count) = args.shard.unwrap_or((1, 1));
    let entries: Vec<_> =
        load::filter(all, &args.kernels.patterns)?.into_iter().skip(index - 1).step_by(count).collect();
    let mut worker = Worker::new(&args.worker);
    let selectors = selectors(&args.devices, &mut worker);
    let mut reporter =
        Reporter::new(&args.report, stream, "validate", entries.len() * selectors.len(), book.warnings.clone())?;
    for selector in &selectors {
        for entry in &entries {
            reporter.starting(&entry.folder);
            let (subject, start) = (Subject::new(entry, selector.as_deref(), &book)?, Instant::now());
            let job =
                Validate { subject, wanted: reporter.wanted(), repeat: args.repeat.unwrap_or(1), guard: args.guard };
            let outcome = worker.run(&job);
            reporter.add(DispatchResult {
                seconds: start.elapsed().as_secs_f64(),
                ..labelled(outcome, &worker, entry, &job.subject)
            });
        }
    }
    reporter.finish()
}

/// None stands for the default device of each capture.
fn selectors(given: &[String], worker: &mut Worker) -> Vec<Option<String>> {
    let mut selectors = Vec::new();
    for selector in given {
        // If there is no device at all, each dispatch gets that error.
        let count =
            selector.eq_ignore_ascii_case("all").then(|| worker.run(&ListDevices).map_or(1, |devices| devices.len()));
        for one in count.map_or(vec![selector.clone()], |count| (0..count).map(|index| index.to_string()).collect()) {
            selectors.extend((!selectors.contains(&Some(one.clone()))).then_some(Some(one)));
        }
    }
    if selectors.is_empty() { vec![None] } else { selectors }
}

/// A job's result or failure, with what only the parent knows of it.
pub fn labelled(outcome: Result<DispatchResult>, worker: &Worker, entry: &Entry, subject: &Subject) -> DispatchResult {
    let mut result = outcome.unwrap_or_else(|failure| {
        let mut failed = DispatchResult::default();
        failed.fail(worker.about(entry.kernel.as_deref(), subject.prefer_damage(failure)));
        failed
    });
    if let Some(chosen) = worker.chosen.clone() {
        result.warnings.extend(chosen.fallback);
        (result.device, result.device_index, result.device_choice) =
            (Some(chosen.name), Some(chosen.index), Some(chosen.why));
    }
    let here = std::env::current_dir().unwrap_or_default();
    let source =
        subject.rules.source.file.as_ref().map(|file| file.strip_prefix(&here).unwrap_or(file).display().to_string());
    DispatchResult {
        path: entry.folder.display().to_string(),
        kernel: entry.kernel.clone(),
        source,
        config: subject.rules.config.clone(),
        ..result
    }
}
