//! The loop over the dispatches of two runs.

use super::divergence::{compare_captures, require_whole};
use super::partners::{Pair, pair_runs};
use crate::basics::error::Result;
use crate::basics::progress::Progress;
use crate::compare::comparer::Comparer;
use crate::compare::comparison::Reporting;
use crate::operations::assignment::context_of;
use crate::results::dispatch::{Context, DispatchResult, Divergence, Findings};
use crate::results::report::Report;
use crate::rules::book::RuleBook;
use crate::rules::options::RuleOptions;
use crate::suite::entry::Entry;
use crate::suite::find::Suite;
use clreplay_format::{Capture, Reader};

#[derive(Debug, Clone, Default)]
pub struct DiffOptions {
    /// Names or globs of the kernels to take. With none, all are taken.
    pub kernels: Vec<String>,
    /// Fail on warnings too.
    pub strict: bool,
    pub rules: RuleOptions,
    pub reporting: Reporting,
}

/// Compares each dispatch of one run with its partner in the other: the n-th of a kernel with its n-th.
pub fn diff(
    expected: &Suite,
    actual: &Suite,
    options: &DiffOptions,
    progress: &mut dyn Progress<DispatchResult>,
) -> Result<Report> {
    let both = expected.joined(actual);
    let (book, warnings) = RuleBook::open_reporting(&options.rules, &both, progress)?;
    let pairs = pair_runs(&expected.entries, &actual.entries, &both.filter(&options.kernels)?);
    progress.planned(pairs.len());

    let differ =
        Differ { comparer: Comparer::default(), reader: Reader::default(), book, reporting: options.reporting };
    let mut results = Vec::new();
    for pair in pairs {
        let (Pair::Both(entry, _) | Pair::OnlyExpected(entry) | Pair::OnlyActual(entry)) = pair;
        progress.starting(&entry.path().display().to_string());

        let result = match pair {
            Pair::Both(entry, partner) => differ.compare(entry, partner),
            Pair::OnlyExpected(entry) => differ.without_partner(entry, actual),
            Pair::OnlyActual(entry) => differ.without_partner(entry, expected),
        };
        progress.finished(&result);
        results.push(result);
    }
    Ok(Report::new("diff", options.strict, warnings, results))
}

struct Differ {
    comparer: Comparer,
    reader: Reader,
    book: RuleBook,
    reporting: Reporting,
}

impl Differ {
    fn compare(&self, entry: &Entry, partner: &Entry) -> DispatchResult {
        let mut context =
            Context { partner: Some(partner.path().display().to_string()), ..context_of(entry, &self.book) };
        let findings = self.open(entry, partner).and_then(|[expected, actual]| {
            if !actual.dispatch.device.name.is_empty() {
                context.device = Some(actual.dispatch.device.name.clone());
            }
            let rules = self.book.rules_for(entry);
            compare_captures(&self.comparer, &self.reader, &expected, &actual, &rules, self.reporting)
        });
        DispatchResult::new(context, Findings::or_error(findings))
    }

    fn open(&self, entry: &Entry, partner: &Entry) -> Result<[Capture; 2]> {
        let captures = [entry.open()?, partner.open()?];
        for capture in &captures {
            require_whole(capture, &self.reader)?;
        }
        Ok(captures)
    }

    fn without_partner(&self, entry: &Entry, other_run: &Suite) -> DispatchResult {
        let findings = entry.verify(&self.reader).map(|()| Findings {
            divergence: Some(Divergence::NoPartner),
            notes: vec![format!("it has no partner in {}", other_run.name())],
            ..Findings::default()
        });
        DispatchResult::new(context_of(entry, &self.book), Findings::or_error(findings))
    }
}
