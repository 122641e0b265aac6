//! The loop over a baseline.

use super::outcome::{AcceptOutcome, AcceptResult, Accepted};
use super::task::AcceptTask;
use super::todays_captures::{Recapturer, add, folder_for_additions};
use crate::basics::error::{Error, Result, WorkerError};
use crate::basics::progress::Progress;
use crate::basics::warning::Warning;
use crate::operations::assignment::Assignment;
use crate::operations::today::{Partner, Survey, TodaysPrograms, warning_about};
use crate::rules::book::RuleBook;
use crate::rules::options::{ArgName, ConfigChoice, RuleOptions};
use crate::rules::source::SourceRule;
use crate::suite::entry::Entry;
use crate::suite::find::Suite;
use crate::worker::client::Worker;
use std::path::Path;

#[derive(Debug, Clone, Default)]
pub struct AcceptOptions {
    /// Names or globs of the kernels to take. With none, all are taken.
    pub kernels: Vec<String>,
    pub device: Option<String>,
    /// Take today's programs. Kernels that are new, or whose signature has changed, are captured from that run too.
    pub today: Option<TodaysPrograms>,
    pub source: SourceRule,
    /// The values of the by-value arguments that kernels have gained.
    pub values: Vec<(ArgName, String)>,
    pub config: ConfigChoice,
}

/// Replays each capture, and keeps the outputs, the source that made them, and the device as its new baseline. Each
/// capture changes in one step, and none is removed.
pub fn accept(
    worker: &mut Worker,
    suite: &Suite,
    options: &AcceptOptions,
    progress: &mut dyn Progress<AcceptResult>,
) -> Result<Accepted> {
    worker.with_sources_read_once(|worker| accept_all(worker, suite, options, progress))
}

fn accept_all(
    worker: &mut Worker,
    suite: &Suite,
    options: &AcceptOptions,
    progress: &mut dyn Progress<AcceptResult>,
) -> Result<Accepted> {
    let AcceptOptions { source, values, config, .. } = options.clone();
    let rules = RuleOptions { source, values, config, ..RuleOptions::default() };
    let (book, mut warnings) = RuleBook::open_reporting_for(&rules, suite, options.today.is_some(), progress)?;
    let entries = suite.select(&options.kernels)?;
    if entries.iter().copied().any(Entry::is_in_memory) {
        return Err(Error::Usage("a dispatch in memory has no baseline to replace; save it first".into()));
    }

    let folder = folder_for_additions(suite);
    let mut survey = None;
    if let Some(today) = &options.today {
        let beside_the_first = entries[0].path().join("..");
        let taken =
            Survey::take(today, suite, &entries, &options.kernels, &book, Some(folder.unwrap_or(&beside_the_first)))?;
        warnings.extend(book.report_unless_allowed(taken.warnings().to_vec(), progress));
        refuse_a_failed_run(&warnings)?;
        survey = Some(taken);
    }
    progress.planned(entries.len());

    let mut accepted = Accepted { warnings, dispatches: Vec::new() };
    let mut recapturer = Recapturer::default();
    for (index, entry) in entries.into_iter().enumerate() {
        progress.starting(&entry.path().display().to_string());
        let assignment = Assignment { entry, device: options.device.as_deref(), book: &book };
        let partner = survey.as_ref().map(|survey| survey.partner(index));
        let mut result = accept_one(worker, &assignment, partner.as_ref())?;

        if let (Some(survey), Some(partner)) = (&survey, &partner)
            && let Some(cause) = why_inputs_do_not_suit(&result.outcome, partner)
        {
            recapturer.replace(survey, index, entry.path(), &cause, &mut result);
        }
        progress.finished(&result);
        accepted.dispatches.push(result);
    }

    if let Some(survey) = &survey {
        add_what_is_new(survey, &book, folder, &mut accepted, progress);
    }
    Ok(accepted)
}

/// A run that broke off, or whose own checks fail, is nothing to measure later ones by.
fn refuse_a_failed_run(warnings: &[Warning]) -> Result<()> {
    for warning in warnings {
        if let Warning::ApplicationFailed { status } = warning {
            return Err(Error::ApplicationFailed { status: status.clone() });
        }
    }
    Ok(())
}

fn accept_one(worker: &mut Worker, assignment: &Assignment, partner: Option<&Partner>) -> Result<AcceptResult> {
    let sent = assignment.to_sent()?;
    let mut replaced = false;
    let (context, findings) = assignment.perform(partner, |mut variant| {
        // A program that is made for other sizes may run past the stored buffers.
        variant.guard = partner.is_some_and(|partner| !partner.has_same_arguments || partner.has_other_work);
        let answer = worker.perform(&AcceptTask { assignment: sent, variant });
        replaced = answer.outcome.as_ref().is_ok_and(|change| change.replaced);
        answer.map(|change| change.findings)
    });

    let outcome = match findings.error {
        Some(error) => AcceptOutcome::Failed(error),
        None if replaced => AcceptOutcome::Replaced,
        None => AcceptOutcome::Unchanged,
    };
    let (_, warnings) = context.allowed_and_others(findings.warnings);
    Ok(AcceptResult { context, outcome, warnings, notes: findings.notes })
}

fn why_inputs_do_not_suit(outcome: &AcceptOutcome, partner: &Partner) -> Option<String> {
    let AcceptOutcome::Failed(Error::CannotReplay { cause, .. }) = outcome else { return None };
    match &**cause {
        Error::SignatureChanged { how, .. } => Some(format!("its signature has changed: {how}")),
        Error::WritesOutOfBounds | Error::Worker(WorkerError::KernelCrashed { .. }) if !partner.has_same_arguments => {
            Some("the application gives it other arguments, and today's kernel runs past the stored ones".into())
        }
        _ => None,
    }
}

fn add_what_is_new(
    survey: &Survey,
    book: &RuleBook,
    folder: Option<&Path>,
    accepted: &mut Accepted,
    progress: &mut dyn Progress<AcceptResult>,
) {
    let mut left_out = Vec::new();
    for addition in survey.additions(book) {
        let Some(folder) = folder.filter(|_| !addition.captures.is_empty()) else {
            left_out.push(addition);
            continue;
        };
        for capture in &addition.captures {
            let result = add(&addition, capture, folder);
            progress.finished(&result);
            accepted.dispatches.push(result);
        }
    }
    accepted.warnings.extend(book.report_unless_allowed(Vec::from_iter(warning_about(&left_out)), progress));
}
