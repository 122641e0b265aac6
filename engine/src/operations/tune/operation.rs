//! The course of a search, and what it returns.

use super::candidates::{Candidate, alternatives, combinations, local_sizes};
use super::search::{Search, Trial, Winner};
use crate::basics::error::{Error, Result};
use crate::basics::progress::Progress;
use crate::basics::status::Status;
use crate::basics::warning::{Warning, texts_and_names};
use crate::operations::assignment::Assignment;
use crate::operations::measure::Measured;
use crate::results::dispatch::DispatchResult;
use crate::results::verdict::Verdict;
use crate::rules::book::RuleBook;
use crate::rules::options::RuleOptions;
use crate::run::variant::check_local_size;
use crate::suite::find::Suite;
use crate::worker::client::Worker;
use crate::worker::time_limits::TimeLimits;
use clreplay_format::WorkSizes;
use serde::{Serialize, Serializer};
use std::time::{Duration, Instant};

#[derive(Debug, Clone)]
pub struct TuneOptions {
    /// Names or globs that leave just one dispatch of the suite.
    pub kernels: Vec<String>,
    pub device: Option<String>,
    /// How to check the outputs, and which source to tune. Each of its macros lists values to try: `TILE=8,16,32`.
    pub rules: RuleOptions,
    /// The local sizes to try; an empty one is the driver's choice. With none, those that divide the global size.
    pub locals: Vec<Vec<u64>>,
    /// How long to search.
    pub budget: Duration,
}

impl Default for TuneOptions {
    fn default() -> Self {
        let budget = Duration::from_secs(60);
        Self { kernels: Vec::new(), device: None, rules: RuleOptions::default(), locals: Vec::new(), budget }
    }
}

/// How [`tune`] ended.
#[derive(Debug)]
pub enum Tuned {
    /// The dispatch does not validate as it is, so nothing was tried.
    NotValid(Box<DispatchResult>),
    Searched(Box<Tuning>),
}

impl Tuned {
    /// Why there is no winner, if there is none.
    pub fn error(&self) -> Option<Error> {
        let Self::Searched(tuning) = self else { return Some(Error::NotValidToTune) };
        if tuning.winner.is_some() {
            return None;
        }
        let has_changed_source = tuning.trials.iter().any(|trial| trial.candidate.changed_source);
        let mut tuned = tuning.trials.iter().filter(|trial| trial.candidate.changed_source == has_changed_source);
        let nothing_ran = tuned.all(|trial| trial.verdict == Verdict::Error);
        match &tuning.original.error {
            Some(error) if nothing_ran => Some(error.clone()),
            _ => Some(Error::NoRightCandidate),
        }
    }

    pub fn status(&self) -> Status {
        match self {
            Self::NotValid(result) => result.status(false),
            Self::Searched(_) => self.error().map_or(Status::Success, |error| error.status()),
        }
    }
}

/// What a search found. It serializes to the JSON that the command prints.
#[derive(Debug)]
#[non_exhaustive]
pub struct Tuning {
    /// How the dispatch validates before any tuning, with the source that was asked for.
    pub original: DispatchResult,
    /// The warnings about the run, and then those about the original and the winner.
    pub warnings: Vec<Warning>,
    /// The fastest first, and the dropped last.
    pub trials: Vec<Trial>,
    pub winner: Option<Winner>,
    /// Whether the budget lasted for every candidate.
    pub finished: bool,
    /// Whether the kernel's source fixes its local size.
    pub fixed_local: bool,
}

impl Serialize for Tuning {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let context = &self.original.context;
        let mut json =
            texts_and_names(&self.warnings, serde_json::value::Serializer).map_err(serde::ser::Error::custom)?;
        json["version"] = 1.into();
        json["path"] = serde_json::json!(context.path);
        json["kernel"] = serde_json::json!(context.kernel);
        json["device"] = serde_json::json!(context.device);
        json["finished"] = self.finished.into();
        json["best"] = serde_json::json!(self.winner.as_ref().map(|winner| &winner.trial));
        json["original"] = serde_json::json!(self.winner.as_ref().and_then(|winner| winner.original));
        json["candidates"] = serde_json::json!(self.trials);
        json.serialize(serializer)
    }
}

/// Tries every combination of the macros' values, and then the local sizes, until the budget is spent. Candidates
/// that do not build, crash, hang or give wrong outputs are dropped.
pub fn tune(
    worker: &mut Worker,
    suite: &Suite,
    options: &TuneOptions,
    progress: &mut dyn Progress<Trial>,
) -> Result<Tuned> {
    let deadline = Instant::now().checked_add(options.budget);
    let mut rules = options.rules.clone();
    let macros: Vec<_> = rules.source.define.drain(..).map(|define| alternatives(&define)).collect();
    let (book, mut warnings) = RuleBook::open_reporting(&rules, suite, progress)?;

    let entry = suite.select_one(&options.kernels)?;
    let work = entry.manifest()?.launch.work;
    for local in &options.locals {
        check_local_size(&work, local)?;
    }
    let assignment = Assignment { entry, device: options.device.as_deref(), book: &book };
    let source = assignment.source();
    let mut search = Search { worker, progress, assignment: assignment.to_sent()?, source, trials: Vec::new() };

    let untuned = search.candidate(Vec::new(), None);
    let answer = search.measure_briefly(&untuned);
    search.trials.push(Trial::new(untuned, answer.outcome.as_ref()));
    let measured = answer.outcome.as_ref().ok().cloned();
    let (context, findings) = assignment.conclude(&search.source, answer.map(|measured| measured.findings));
    let original = DispatchResult::new(context, findings);
    if !is_worth_tuning(&original, &macros) {
        return Ok(Tuned::NotValid(Box::new(original)));
    }
    for warning in &original.warnings {
        search.progress.warning(warning);
        warnings.push(warning.clone());
    }

    search.try_the_original();

    let callers_limits = search.worker.limits;
    let timeout = callers_limits.timeout.min(patience(&search.trials[0], options.budget));
    search.worker.limits = TimeLimits { timeout, deadline };
    let finished = explore(&mut search, &macros, &locals_to_try(options, &work, measured.as_ref()));
    search.worker.limits.deadline = None;
    let winner = if finished.is_ok() { search.confirm_winner() } else { None };
    search.worker.limits = callers_limits;
    let finished = finished?;

    for warning in winner.iter().flat_map(|winner| &winner.trial.warnings) {
        if !warnings.contains(warning) {
            search.progress.warning(warning);
            warnings.push(warning.clone());
        }
    }

    let fixed_local = measured.is_some_and(|measured| measured.fixed_local);
    Ok(Tuned::Searched(Box::new(Tuning { original, warnings, trials: search.trials, winner, finished, fixed_local })))
}

fn is_worth_tuning(original: &DispatchResult, macros: &[Vec<String>]) -> bool {
    // Today's source may need one of the macros that are being tuned.
    let may_lack_a_macro =
        !macros.is_empty() && original.context.source.is_some() && original.status(false) != Status::BadInput;
    original.verdict.passes() || may_lack_a_macro
}

/// How long one run may take. One endless candidate must not eat the budget.
fn patience(untuned: &Trial, budget: Duration) -> Duration {
    let generous = match untuned.times {
        Some(times) => Duration::from_nanos(times.max_ns as u64 * 100),
        None => budget / 4,
    };
    generous.max(Duration::from_secs(5))
}

/// The local sizes of the candidates. There is at least one.
fn locals_to_try(options: &TuneOptions, work: &WorkSizes, original: Option<&Measured>) -> Vec<Option<Vec<u64>>> {
    if !options.locals.is_empty() {
        return options.locals.iter().cloned().map(Some).collect();
    }
    let mut locals = vec![None];
    if let Some(Measured { fixed_local: false, limits, .. }) = original {
        let others = local_sizes(work, limits.max_work_group_size, &limits.max_work_item_sizes);
        locals.extend(others.into_iter().map(Some));
    }
    locals
}

/// Tries the macros first, and then the local sizes, beginning with the macros that did best. Returns whether the
/// budget lasted.
fn explore(search: &mut Search, macros: &[Vec<String>], locals: &[Option<Vec<u64>>]) -> Result<bool> {
    let first = search.candidate(Vec::new(), locals[0].clone());
    let mut finished = search.try_all(combinations(macros).map(|defines| Candidate { defines, ..first.clone() }))?;
    search.rank();

    let ran = search.tuned_trials().filter(|trial| trial.verdict != Verdict::Error);
    let mut worthwhile: Vec<_> = ran.map(|trial| trial.candidate.defines.clone()).collect();
    worthwhile.retain(|defines| defines.len() == macros.len());

    for defines in worthwhile {
        let candidates = locals[1..].iter().map(|local| Candidate {
            defines: defines.clone(),
            local: local.clone(),
            ..first.clone()
        });
        finished &= search.try_all(candidates)?;
    }
    Ok(finished)
}
