//! Checks the cases of a run in its order, and keeps those that are at fault.

use super::case::{Case, Position, Subject, position_of};
use crate::basics::error::{Error, Result};
use crate::basics::progress::Progress;
use crate::basics::status::Status;
use crate::basics::warning::Warning;
use crate::basics::wording::count;
use crate::operations::assignment::{Assignment, context_of};
use crate::operations::check::{CheckOptions, Checker, Checking, check_one};
use crate::pool::work_through;
use crate::results::check::Check;
use crate::results::dispatch::{Context, DispatchResult, Findings};
use crate::results::fault::{Fault, FaultKind};
use crate::rules::book::RuleBook;
use crate::run::source_line::SourceLine;
use crate::suite::entry::Entry;
use crate::suite::output_folder::OutputFolder;
use crate::suite::own_copy::own_copy_of;
use crate::worker::client::Worker;
use clreplay_protocol::{Interest, NewNans};
use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

/// What tells a kernel's fault from its others: the kind, the line with its text, and the argument.
type Likeness = (Option<String>, FaultKind, Option<usize>, Option<String>, Option<String>);

pub(super) struct Judge<'a> {
    options: &'a CheckOptions,
    book: &'a RuleBook,
    output: &'a OutputFolder,
    checker: Checker,
    /// What the checks of the samples have found, by their folders.
    sampled: HashMap<PathBuf, (Context, Findings)>,
    reported: BTreeSet<Likeness>,
    /// The dispatch that has made the first NaN.
    pub first_nan: Option<Position>,
}

pub(super) fn asks_for(options: &CheckOptions, check: Check) -> bool {
    options.checks.is_empty() || options.checks.contains(&check)
}

impl<'a> Judge<'a> {
    pub(super) fn new(options: &'a CheckOptions, book: &'a RuleBook, output: &'a OutputFolder) -> Self {
        let checker = Checker::new(&options.checks);
        Self { options, book, output, checker, sampled: HashMap::new(), reported: BTreeSet::new(), first_nan: None }
    }

    /// Checks the samples, all at once. Whether any other case needs checks depends on those before it.
    pub(super) fn check_samples(
        &mut self,
        worker: &mut Worker,
        cases: &[Case],
        progress: &mut dyn Progress<DispatchResult>,
    ) -> Result<()> {
        let samples = cases.iter().filter(|case| case.interest.as_ref().is_some_and(|interest| interest.is_sample));
        let entries = samples.filter_map(Case::entry).collect();
        let checking = Checking { entries, options: self.options, book: self.book };

        let mut folders = checking.entries.iter().map(|entry| entry.path().to_owned());
        work_through(worker, &checking.jobs(), &checking, progress, &mut |done, _| {
            self.sampled.insert(folders.next().expect("each job has an entry"), Checking::conclude(done)?);
            Ok(())
        })
    }

    /// None if the case has nothing to add to those before it.
    pub(super) fn judge(&mut self, worker: &mut Worker, case: Case) -> Result<Option<DispatchResult>> {
        let mut findings = Findings { checks: Some(Vec::new()), ..Findings::default() };
        let mut context = match &case.subject {
            Subject::Dispatch(entry) => context_of(entry, self.book),
            Subject::Build(_) => Context::default(),
            Subject::Call { kernel } => Context { kernel: kernel.clone(), ..Context::default() },
        };

        let interest = case.interest.as_ref().filter(|interest| self.needs_checks(interest, &context));
        if let Some((entry, interest)) = case.entry().zip(interest) {
            (context, findings) = self.check(worker, entry, interest, !case.faults.is_empty())?;
            let had_faults = !findings.faults.is_empty();
            self.leave_out_repeats(&context, &mut findings, case.faults.is_empty());
            if had_faults && findings.faults.is_empty() {
                return Ok(None);
            }
        } else if case.faults.is_empty() {
            return Ok(None);
        }

        if findings.faults.iter().any(|fault| fault.kind == FaultKind::Nan) {
            self.first_nan.get_or_insert(position_of(&case.moment));
        }
        // A crash of the replay is the same one again.
        findings.faults.retain(|found| !case.faults.iter().any(|seen| seen.kind == found.kind));
        findings.faults.extend(case.faults);
        findings.warnings.extend(case.warnings);

        let kept = if findings.faults.is_empty() { None } else { self.keep(&case.subject, &mut findings.faults)? };
        context.path = kept.map(|path| path.display().to_string()).unwrap_or_default();
        Ok(Some(DispatchResult::new(context, findings)))
    }

    /// Once a NaN has been traced, those that may stem from it are of no interest.
    fn needs_checks(&self, interest: &Interest, context: &Context) -> bool {
        if interest.is_sample {
            return true;
        }
        let Some(nans) = &interest.nans else { return false };
        let is_inherited = self.first_nan.is_some() && nans.may_be_inherited;
        let is_reported = self.reported.iter().any(|like| like.0 == context.kernel && like.1 == FaultKind::Nan);
        asks_for(self.options, Check::Nan) && !is_inherited && !is_reported
    }

    fn check(
        &mut self,
        worker: &mut Worker,
        entry: &Entry,
        interest: &Interest,
        is_at_fault: bool,
    ) -> Result<(Context, Findings)> {
        let assignment = Assignment { entry, device: self.options.device.as_deref(), book: self.book };
        let (context, mut findings) = match self.sampled.remove(entry.path()) {
            Some(checked) => checked,
            None => check_one(worker, &mut self.checker, &assignment)?,
        };
        if let Some(nans) = interest.nans.as_ref().filter(|_| asks_for(self.options, Check::Nan)) {
            add_untraced(entry, nans, &mut findings);
        }

        // A dispatch that no capture can hold is nobody's mistake, and a fault says more than a failed replay.
        let is_unsupported = entry.manifest().is_ok_and(|dispatch| !dispatch.unsupported.is_empty());
        let is_excused = is_unsupported || is_at_fault || !findings.faults.is_empty();
        if let Some(error) = findings.error.take_if(|error| is_excused && error.status() == Status::CannotReplay) {
            let checks = Check::ALL.into_iter().filter(|&check| asks_for(self.options, check));
            let checks = checks.map(|check| check.name().into()).collect();
            findings.warnings.push(Warning::NotChecked { checks, cause: cause_of(&error) });
            findings.checks.get_or_insert_default();
        }
        Ok((context, findings))
    }

    /// Takes note of the faults, and if `may_drop`, drops those that an earlier dispatch of the kernel has had.
    fn leave_out_repeats(&mut self, context: &Context, findings: &mut Findings, may_drop: bool) {
        let likeness = |fault: &Fault| {
            (context.kernel.clone(), fault.kind, fault.at.line, fault.at.quote.clone(), fault.argument.clone())
        };
        if may_drop {
            findings.faults.retain(|fault| !self.reported.contains(&likeness(fault)));
        }
        self.reported.extend(findings.faults.iter().map(likeness));
    }

    /// Moves a case's files into the output folder, and lets its faults follow them.
    fn keep(&self, subject: &Subject, faults: &mut [Fault]) -> Result<Option<PathBuf>> {
        let (staged, kept) = match subject {
            Subject::Dispatch(entry) => (entry.path(), self.output.move_in(entry.path())?),
            Subject::Build(folder) => (folder.as_path(), self.output.move_build_in(folder)?),
            Subject::Call { .. } => return Ok(None),
        };
        for fault in faults {
            for line in [&mut fault.at].into_iter().chain(&mut fault.related) {
                follow(line, staged, &kept);
            }
        }
        Ok(Some(kept))
    }
}

/// Points a line of a staged file at the user's own copy, or else at the one that is kept.
fn follow(line: &mut SourceLine, staged: &Path, kept: &Path) {
    let Some(file) = line.file.as_ref().and_then(|file| std::path::absolute(file).ok()) else { return };
    let Ok(staged) = std::path::absolute(staged) else { return };
    if let Ok(inside) = file.strip_prefix(staged) {
        let file = kept.join(inside);
        let own = fs::read(&file).ok().and_then(|bytes| own_copy_of(&bytes));
        line.file = Some(own.unwrap_or(file).display().to_string());
    }
}

/// Accounts for NaNs that the application has got, and for which the checks have found no line.
fn add_untraced(entry: &Entry, nans: &NewNans, findings: &mut Findings) {
    let NewNans { argument, offset, .. } = nans;
    if !nans.are_typed || nans.may_be_inherited || findings.faults.iter().any(|fault| fault.kind == FaultKind::Nan) {
        return;
    }
    let message = format!(
        "it wrote {} from inputs that have none, the first at byte {offset} of `{argument}`",
        count(nans.count as usize, "NaN")
    );

    let was_checked = findings.checks.iter().flatten().any(|run| run.check == Check::Nan);
    if was_checked || names_nan(entry) {
        findings.notes.push(format!("{message}; that is taken to be on purpose"));
        return;
    }
    findings.faults.push(Fault {
        argument: Some(argument.clone()),
        offset: Some(*offset as i64),
        count: Some(nans.count),
        ..Fault::new(FaultKind::Nan, message)
    });
}

/// Whether a dispatch's source can write a NaN on purpose.
fn names_nan(entry: &Entry) -> bool {
    let Ok(capture) = entry.open() else { return false };
    let units = capture.dispatch.program.units();
    let mut files = units.iter().filter(|unit| unit.source().is_some()).flat_map(|unit| unit.files());
    files.any(|file| {
        let text = String::from_utf8_lossy(&file.bytes);
        text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').any(|word| word == "NAN" || word == "nan")
    })
}

/// Why a replay failed, without the path of a capture that is not kept.
fn cause_of(error: &Error) -> String {
    match error {
        Error::CannotReplay { cause, .. } => cause_of(cause),
        Error::NotCapturedInFull { cause, .. } => cause.clone(),
        _ => error.to_string(),
    }
}
