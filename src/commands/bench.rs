use super::timing::{Sizes, Times};
use super::{DeviceFlag, KernelFilter, validate};
use crate::console::{self, Stream};
use crate::exit::{Exit, Result, at, bad_input};
use crate::jobs::{Measure, Subject, Variant};
use crate::load::{self, Entry};
use crate::report::{DispatchResult, Verdict, terminal};
use crate::rules::{RuleBook, RuleFlags, SourceFlags, SourceRule, non_negative};
use crate::worker::{Worker, WorkerFlags};
use clreplay_format::{Capture, limits, read_limited, text};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Time dispatches on the device, alone or in turn with a variant
#[derive(clap::Args)]
#[command(after_help = "Examples:
  clreplay bench blur
  clreplay bench blur --source edited.cl --ulp 2
  clreplay bench blur --json > base.json
  clreplay bench blur --baseline base.json --max-slowdown 10")]
pub struct Args {
    /// A dispatch's folder, or any folder above some
    path: PathBuf,
    #[command(flatten)]
    kernels: KernelFilter,
    #[command(flatten)]
    device: DeviceFlag,
    /// Give the variant this local size, such as 16,16 or auto
    #[arg(long, value_name = "SIZES")]
    local: Option<Sizes>,
    /// Time this many runs [default: 10 to 200, as many as fit into a second]
    #[arg(long, alias = "repeat", value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    runs: Option<u32>,
    /// Run this often before timing
    #[arg(long, value_name = "N", default_value_t = 2)]
    warmup: u32,
    /// Print JSON in place of text; save it to use it as a baseline
    #[arg(long)]
    json: bool,
    /// Fail if a dispatch has become slower than in this earlier result
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// The slowdown that --baseline allows beyond the noise, in percent
    #[arg(long, value_name = "PCT", default_value = "10", requires = "baseline", value_parser = |text: &str| non_negative(text.trim_end_matches('%')))]
    max_slowdown: f64,
    #[command(flatten)]
    worker: WorkerFlags,
    #[command(flatten)]
    rules: RuleFlags,
    #[command(flatten)]
    source: SourceFlags,
}

#[derive(Serialize, Deserialize)]
struct Results {
    version: u32,
    dispatches: Vec<Timed>,
}

/// The original, with its variant if there is one.
#[derive(Serialize, Deserialize)]
struct Timed {
    #[serde(flatten)]
    original: Checked,
    variant: Option<Checked>,
    /// None for a variant that is wrong.
    speedup: Option<f64>,
    baseline: Option<Times>,
    too_slow: bool,
}

#[derive(Serialize, Deserialize)]
struct Checked {
    #[serde(flatten)]
    result: DispatchResult,
    #[serde(flatten)]
    times: Option<Times>,
}

impl Timed {
    /// The times that a gate looks at: today's kernel is the variant, if there is one.
    fn gated(&self) -> Option<Times> {
        self.variant.as_ref().unwrap_or(&self.original).times
    }

    fn exit(&self) -> Exit {
        let verdicts = [&self.original].into_iter().chain(&self.variant).map(|checked| checked.result.exit(false));
        verdicts.fold(if self.too_slow { Exit::Different } else { Exit::Success }, Exit::max)
    }
}

pub fn run(args: &Args) -> Result<Exit> {
    let all = load::find(std::slice::from_ref(&args.path))?;
    args.source.rule().check_files()?;
    let book = args.rules.open(SourceRule::default(), &all)?;
    book.warnings.iter().for_each(|warning| console::warning(warning));
    let baseline =
        args.baseline.as_deref().map(|path| read_baseline(path).map(|results| (path, results))).transpose()?;
    let (mut worker, mut results) = (Worker::new(&args.worker), Results { version: 1, dispatches: Vec::new() });
    for entry in load::filter(&all, &args.kernels.patterns)? {
        let mut timed = measure(args, &mut worker, &book, &entry)?;
        if let Some(((path, earlier), now)) = baseline.as_ref().zip(timed.gated()) {
            match find_in_baseline(earlier, &timed.original.result) {
                Ok(then) => {
                    (timed.baseline, timed.too_slow) = (Some(then), now.is_slower_than(&then, args.max_slowdown))
                }
                Err(cause) => timed.original.result.fail(at(path)(cause)),
            }
        }
        if !args.json {
            print(&timed, args.max_slowdown);
        }
        results.dispatches.push(timed);
    }
    if args.json {
        console::json(&results);
    }
    Ok(results.dispatches.iter().map(Timed::exit).max().unwrap_or_default())
}

fn measure(args: &Args, worker: &mut Worker, book: &RuleBook, entry: &Entry) -> Result<Timed> {
    if let Some((local, capture)) = args.local.as_ref().zip(Capture::open_manifest(&entry.folder).ok()) {
        local.check_fits(&capture.dispatch.launch.work)?;
    }
    let (subject, change) = (Subject::new(entry, args.device.device.as_deref(), book)?, args.source.rule().absolute());
    let configured = &subject.rules.source;
    // A source on the command line is set against the captured one, and any other change against today's.
    let original =
        Variant { source: if change.file.is_some() { SourceRule::default() } else { configured.clone() }, local: None };
    let has_variant = !change.is_empty() || args.local.is_some();
    let variant =
        has_variant.then(|| Variant { source: change.or(configured), local: args.local.clone().map(|sizes| sizes.0) });
    let job = Measure {
        subject: subject.clone(),
        variants: [original].into_iter().chain(variant).collect(),
        warmup: args.warmup,
        least_runs: args.runs.unwrap_or(10),
        most_runs: args.runs.unwrap_or(200),
        enough: Duration::from_secs(1),
        time_wrong: true,
    };
    let outcomes = match worker.run(&job) {
        Ok(all) => all.into_iter().map(Ok).collect(),
        Err(failure) if !has_variant => vec![Err(failure)],
        // If the original runs alone, the variant is to blame.
        Err(failure) => match worker.run(&Measure { variants: job.variants[..1].into(), ..job.clone() }) {
            Ok(mut alone) => vec![Ok(alone.remove(0)), Err(failure)],
            Err(own) => vec![Err(own)],
        },
    };
    let mut checked = outcomes.into_iter().zip(&job.variants).map(|(outcome, variant)| {
        let times = outcome.as_ref().ok().and_then(|measured| Times::of(&measured.nanoseconds));
        let mut subject = subject.clone();
        subject.rules.source = variant.source.clone();
        Checked { result: validate::labelled(outcome.map(|measured| measured.result), worker, entry, &subject), times }
    });
    let (original, variant) = (checked.next().expect("the original has an outcome"), checked.next());
    let right = variant.as_ref().filter(|variant| variant.result.verdict.passes()).and_then(|variant| variant.times);
    let speedup = right.zip(original.times).map(|(variant, original)| variant.speedup_over(&original));
    Ok(Timed { original, variant, speedup, baseline: None, too_slow: false })
}

fn read_baseline(path: &Path) -> Result<Results> {
    let text = text::decode(&read_limited(path, 8 * limits::MANIFEST_BYTES)?);
    serde_json::from_str(&text).map_err(|error| {
        bad_input(format_args!("{}: is no result of `clreplay bench --json`: {error}", path.display()))
    })
}

/// By its path, or else by as much of the path's end as is the same, since checkouts move.
fn find_in_baseline(baseline: &Results, now: &DispatchResult) -> std::result::Result<Times, String> {
    let shared = |then: &Timed| {
        Path::new(&then.original.result.path)
            .iter()
            .rev()
            .zip(Path::new(&now.path).iter().rev())
            .take_while(|(a, b)| a == b)
            .count()
    };
    let same_kernel: Vec<_> =
        baseline.dispatches.iter().filter(|then| then.original.result.kernel == now.kernel).collect();
    let found =
        same_kernel.iter().filter(|then| shared(then) > 0 || same_kernel.len() == 1).max_by_key(|then| shared(then));
    match found.and_then(|then| Some((then.gated()?, &then.original.result.device))) {
        None => Err(format!("has no time for {}", now.path)),
        Some((_, device)) if *device != now.device => {
            Err(format!("was measured on \"{}\", so its times mean nothing here", device.as_deref().unwrap_or("?")))
        }
        Some((times, _)) => Ok(times),
    }
}

fn print(timed: &Timed, max_slowdown: f64) {
    let first = &timed.original.result;
    say!(
        "{}{}",
        terminal::title(first),
        first.device.as_ref().map(|device| format!("  on {device}")).unwrap_or_default()
    );
    for (name, Checked { result, times }) in
        [("original", &timed.original)].into_iter().chain(timed.variant.iter().map(|v| ("variant ", v)))
    {
        let times = times.map(|times| format!("{times}: ")).unwrap_or_default();
        let lines = [format!("{times}{}", result.verdict.words())].into_iter().chain(terminal::explanation(result));
        Stream::Out.labelled(
            terminal::colour(result.verdict),
            &format!("  {name}"),
            &lines.collect::<Vec<_>>().join("\n  "),
        );
    }
    match (timed.variant.as_ref().and_then(|variant| variant.times), timed.original.times) {
        (Some(variant), Some(original)) if timed.speedup.is_some() => {
            say!("  speed-up {}", variant.describe_speedup(&original))
        }
        (Some(_), _) => say!("  rejected: the variant's outputs are wrong, so its time does not count"),
        _ => {}
    }
    if let Some((then, now)) = timed.baseline.zip(timed.gated()).filter(|_| first.verdict != Verdict::Error) {
        let verdict = if timed.too_slow { "TOO SLOW: the slowdown is beyond" } else { "within" };
        say!(
            "  baseline {then}; now {:+.1}%, {verdict} {max_slowdown}% and the noise",
            100.0 * (then.speedup_over(&now) - 1.0)
        );
    }
}
