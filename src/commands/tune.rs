use super::timing::{Sizes, Times};
use super::{DeviceFlag, KernelFilter, validate};
use crate::console::{self, Stream, shell_word};
use crate::exit::{Exit, Result};
use crate::jobs::{Measure, Measured, Subject, Variant};
use crate::load;
use crate::report::{Verdict, terminal};
use crate::rules::{RuleFlags, SourceFlags, SourceRule};
use crate::worker::{Worker, WorkerFlags, seconds};
use clreplay_format::{Capture, WorkSizes};
use serde::Serialize;
use std::path::PathBuf;
use std::time::{Duration, Instant};

const ROWS_SHOWN: usize = 10;

/// Search local sizes and macro values for the fastest variant that is still right
#[derive(clap::Args)]
#[command(after_help = "Examples:
  clreplay tune blur
  clreplay tune gemm --source gemm.cl -D TILE=8,16,32 -D UNROLL=1,4 --budget 300 --ulp 8")]
#[command(mut_arg("define", |arg| arg.value_name("NAME=A,B,C").help("Try each of these values for a macro")))]
pub struct Args {
    /// One dispatch's folder, or a folder above it
    path: PathBuf,
    #[command(flatten)]
    kernels: KernelFilter,
    #[command(flatten)]
    device: DeviceFlag,
    /// Try only this local size, such as 16,16 or auto; may be repeated [default: those that divide the global size]
    #[arg(long = "local", value_name = "SIZES")]
    locals: Vec<Sizes>,
    /// Stop searching after this long
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    budget: Duration,
    /// Print JSON in place of text
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    worker: WorkerFlags,
    #[command(flatten)]
    rules: RuleFlags,
    #[command(flatten)]
    source: SourceFlags,
}

#[derive(Clone, Default, PartialEq, Serialize)]
struct Candidate {
    defines: Vec<String>,
    /// None keeps the captured size, and an empty one is the driver's choice.
    local: Option<Vec<u64>>,
}

impl Candidate {
    /// As `bench` takes them.
    fn flags(&self) -> String {
        let defines = self.defines.iter().map(|define| format!("-D {}", shell_word(define)));
        let flags: Vec<_> =
            defines.chain(self.local.clone().map(|local| format!("--local {}", Sizes(local)))).collect();
        if flags.is_empty() { "the original".into() } else { flags.join(" ") }
    }
}

#[derive(Clone, Serialize)]
struct Trial {
    #[serde(flatten)]
    candidate: Candidate,
    verdict: Verdict,
    /// Why it was dropped.
    dropped: Option<String>,
    #[serde(flatten)]
    times: Option<Times>,
}

struct Search {
    worker: Worker,
    subject: Subject,
    trials: Vec<Trial>,
    progress: indicatif::ProgressBar,
}

impl Search {
    fn measure(
        &mut self,
        candidates: &[&Candidate],
        [least_runs, most_runs]: [u32; 2],
        enough: Duration,
    ) -> Result<Vec<Measured>> {
        let variant = |candidate: &&Candidate| {
            let source = SourceRule { define: candidate.defines.clone(), ..SourceRule::default() }
                .or(&self.subject.rules.source);
            Variant { source, local: candidate.local.clone() }
        };
        let (subject, variants) = (self.subject.clone(), candidates.iter().map(variant).collect());
        self.worker.run(&Measure { subject, variants, warmup: 1, least_runs, most_runs, enough, time_wrong: false })
    }

    fn briefly(&mut self, candidate: &Candidate) -> Result<Measured> {
        Ok(self.measure(&[candidate], [3, 25], Duration::from_millis(100))?.remove(0))
    }

    /// False once the budget is spent.
    fn attempt(&mut self, candidate: Candidate) -> bool {
        let in_time = |worker: &Worker| worker.deadline.is_none_or(|deadline| Instant::now() < deadline);
        if in_time(&self.worker) && self.trials.iter().all(|trial| trial.candidate != candidate) {
            self.progress.set_message(candidate.flags());
            self.progress.inc(1);
            let outcome = self.briefly(&candidate);
            self.trials.push(Trial::new(candidate, outcome.as_ref().map_err(|failure| &*failure.message)));
        }
        in_time(&self.worker)
    }

    /// The fastest first, and the dropped last.
    fn rank(&mut self) {
        let key = |trial: &Trial| trial.times.map_or(f64::INFINITY, |times| times.median_ns);
        self.trials.sort_by(|a, b| key(a).total_cmp(&key(b)));
    }
}

impl Trial {
    fn new(candidate: Candidate, outcome: std::result::Result<&Measured, &str>) -> Self {
        let (verdict, dropped) = match outcome {
            Ok(measured) => {
                (measured.result.verdict, (!measured.result.verdict.passes()).then(|| "wrong outputs".into()))
            }
            Err(message) => (Verdict::Error, message.lines().next().map(String::from)),
        };
        let times = outcome.ok().filter(|_| dropped.is_none()).and_then(|measured| Times::of(&measured.nanoseconds));
        Self { candidate, verdict, dropped, times }
    }
}

pub fn run(args: &Args) -> Result<Exit> {
    let (start, entry) = (Instant::now(), load::single(&args.path, &args.kernels.patterns)?);
    let work = Capture::open_manifest(&entry.folder)?.dispatch.launch.work;
    args.locals.iter().try_for_each(|local| local.check_fits(&work))?;
    let mut source = args.source.rule();
    let choices: Vec<Vec<String>> =
        std::mem::take(&mut source.define).iter().map(|define| alternatives(define)).collect();
    let book = args.rules.open(source, &load::find(std::slice::from_ref(&args.path))?)?;
    let subject = Subject::new(&entry, args.device.device.as_deref(), &book)?;
    let mut search = Search {
        worker: Worker::new(&args.worker),
        subject,
        trials: Vec::new(),
        progress: indicatif::ProgressBar::new_spinner(),
    };
    let outcome = search.briefly(&Candidate::default());
    let result =
        validate::labelled(outcome.clone().map(|measured| measured.result), &search.worker, &entry, &search.subject);
    // A source may need one of the macros that are being tuned.
    if !result.verdict.passes()
        && (choices.is_empty() || result.error_kind == Some(Exit::BadInput) || result.source.is_none())
    {
        terminal::print_dispatch(Stream::Err, &result);
        return Err(result
            .exit(false)
            .because("the dispatch must validate before it can be tuned; give a tolerance, or accept it"));
    }
    result.warnings.iter().chain(&book.warnings).for_each(|warning| console::warning(warning));
    search.trials.push(Trial::new(Candidate::default(), outcome.as_ref().map_err(|failure| &*failure.message)));
    // One endless candidate must not eat the budget.
    let patience =
        search.trials[0].times.map_or(args.budget / 4, |times| Duration::from_nanos(times.max_ns as u64 * 100));
    (search.worker.timeout, search.worker.deadline) =
        (args.worker.timeout.min(patience.max(Duration::from_secs(5))), Some(start + args.budget));
    let locals: Vec<Option<Vec<u64>>> = match outcome.as_ref().ok() {
        _ if !args.locals.is_empty() => args.locals.iter().map(|sizes| Some(sizes.0.clone())).collect(),
        Some(measured) if !measured.fixed_local => {
            [None].into_iter().chain(local_sizes(&work, measured).into_iter().map(Some)).collect()
        }
        _ => vec![None],
    };
    // The macros first, and then the local sizes, beginning with the macros that did best.
    let mut finished =
        combinations(&choices).all(|defines| search.attempt(Candidate { defines, local: locals[0].clone() }));
    search.rank();
    let worthwhile: Vec<_> = search
        .trials
        .iter()
        .filter(|trial| trial.verdict != Verdict::Error)
        .map(|trial| trial.candidate.defines.clone())
        .collect();
    for defines in worthwhile.iter().filter(|defines| defines.len() == choices.len()) {
        finished &= locals[1..]
            .iter()
            .all(|local| search.attempt(Candidate { defines: defines.clone(), local: local.clone() }));
    }
    search.worker.deadline = None;
    let best = confirm(&mut search);
    search.progress.finish_and_clear();
    match args.json {
        true => console::json(&serde_json::json!({
            "version": 1, "path": result.path, "kernel": result.kernel, "device": result.device, "finished": finished,
            "best": best.as_ref().map(|(trial, _)| trial), "original": best.as_ref().and_then(|(_, original)| *original), "candidates": search.trials,
        })),
        false => print(&search.trials, best.as_ref(), finished, outcome.is_ok_and(|measured| measured.fixed_local)),
    }
    match (best, result.error) {
        (Some(_), _) => Ok(Exit::Success),
        (None, Some(error)) if search.trials.iter().all(|trial| trial.verdict == Verdict::Error) => {
            Err(Exit::CannotReplay.because(error))
        }
        (None, _) => Err(Exit::Different.because("no candidate gave the right outputs")),
    }
}

/// The fastest of many short trials has had some luck, so it is measured again, in turn with the original.
fn confirm(search: &mut Search) -> Option<(Trial, Option<Times>)> {
    let original =
        search.trials.iter().find(|trial| trial.candidate == Candidate::default() && trial.times.is_some()).cloned();
    loop {
        search.rank();
        let leader = search.trials.first().filter(|trial| trial.times.is_some())?.candidate.clone();
        let rivals: Vec<_> = [&leader]
            .into_iter()
            .chain(original.iter().map(|trial| &trial.candidate).filter(|c| **c != leader))
            .collect();
        let outcome = search.measure(&rivals, [5, 100], Duration::from_millis(500));
        search.trials[0] = Trial::new(leader, outcome.as_ref().map(|all| &all[0]).map_err(|failure| &*failure.message));
        let Some(times) = search.trials[0].times else { continue };
        let rival = outcome.ok().filter(|_| original.is_some()).and_then(|all| Times::of(&all.last()?.nanoseconds));
        return match (rival, original) {
            (Some(rival), Some(original)) if rival.median_ns < times.median_ns => {
                Some((Trial { times: Some(rival), ..original }, Some(rival)))
            }
            _ => Some((search.trials[0].clone(), rival)),
        };
    }
}

/// `N=1,2` gives `N=1` and `N=2`. Commas inside brackets belong to the value.
fn alternatives(define: &str) -> Vec<String> {
    let Some((name, values)) = define.split_once('=') else { return vec![define.into()] };
    let mut depth = 0;
    let values = values.split(|character| {
        depth += i32::from("([{".contains(character)) - i32::from(")]}".contains(character));
        character == ',' && depth == 0
    });
    values.map(|value| format!("{name}={}", value.trim())).collect()
}

fn combinations(choices: &[Vec<String>]) -> impl Iterator<Item = Vec<String>> {
    let count = choices.iter().fold(1usize, |count, values| count.saturating_mul(values.len()));
    (0..count).map(move |mut index| {
        let pick = |values: &Vec<String>| {
            let value = values[index % values.len()].clone();
            index /= values.len();
            value
        };
        choices.iter().map(pick).collect()
    })
}

/// The driver's choice, and then the sizes that divide the global size, the likeliest first.
fn local_sizes(work: &WorkSizes, limits: &Measured) -> Vec<Vec<u64>> {
    const USUAL_GROUP: f64 = 128.0;
    let mut sizes = vec![Vec::new()];
    for (&global, &most) in work.global.iter().zip(&limits.max_work_item_sizes) {
        let extend = |start: &Vec<u64>| {
            let room = most.min(limits.max_work_group_size / start.iter().product::<u64>());
            (1..=room.min(global))
                .filter(|size| global.is_multiple_of(*size))
                .map(|size| [&start[..], &[size]].concat())
                .collect::<Vec<_>>()
        };
        sizes = sizes.iter().flat_map(extend).collect();
    }
    sizes.sort_by_cached_key(|size| {
        let distance = (size.iter().product::<u64>() as f64 / USUAL_GROUP).log2().abs();
        (!size.iter().all(|extent| extent.is_power_of_two()), distance.round() as u32, std::cmp::Reverse(size[0]))
    });
    sizes.insert(0, Vec::new());
    sizes.retain(|size| *size != work.local.clone().unwrap_or_default());
    sizes
}

fn print(trials: &[Trial], best: Option<&(Trial, Option<Times>)>, finished: bool, fixed_local: bool) {
    let (kept, dropped): (Vec<_>, Vec<_>) = trials.iter().partition(|trial| trial.times.is_some());
    let row = |trial: &&Trial| {
        let outcome = trial.times.map_or(format!("dropped: {}", trial.dropped.as_deref().unwrap_or_default()), |t| {
            console::duration(t.median_ns)
        });
        vec![trial.candidate.flags(), outcome]
    };
    let rows = kept.iter().take(ROWS_SHOWN).chain(dropped.iter().take(ROWS_SHOWN)).map(row);
    say!(
        "{}\n",
        console::table(&[vec!["candidate".into(), "median".into()]].into_iter().chain(rows).collect::<Vec<_>>())
    );
    let budget = if finished { "" } else { ", and the budget ended the search" };
    say!("tried {}, dropped {}{budget}", console::count(trials.len(), "candidate"), dropped.len());
    if fixed_local {
        say!("the kernel fixes its local size with reqd_work_group_size, so no other was tried");
    }
    if let Some((Trial { candidate, times: Some(times), .. }, original)) = best {
        say!("best: {}\n  {times}", candidate.flags());
        original
            .filter(|_| *candidate != Candidate::default())
            .inspect(|original| say!("  speed-up {}", times.describe_speedup(original)));
    }
}
