//! The loop over the dispatches of two runs.

use super::divergence::{CaptureComparer, require_whole};
use super::partners::{Pair, pair_runs};
use super::rounding::RoundingTask;
use crate::basics::error::{Error, Result};
use crate::basics::progress::Progress;
use crate::compare::comparison::Reporting;
use crate::operations::assignment::{Assignment, context_of};
use crate::results::details::Details;
use crate::results::dispatch::{Context, DispatchResult, Divergence, Findings};
use crate::results::report::Report;
use crate::rules::book::RuleBook;
use crate::rules::options::RuleOptions;
use crate::run::device::DriverInfo;
use crate::suite::entry::Entry;
use crate::suite::find::Suite;
use crate::worker::client::Worker;
use clreplay_format::Capture;

#[derive(Debug, Clone, Default)]
pub struct DiffOptions {
    /// Names or globs of the kernels to take. With none, all are taken.
    pub kernels: Vec<String>,
    /// The device that measures rounding noise. The default is that of the first run, or else the first.
    pub device: Option<String>,
    /// Fail on warnings too.
    pub strict: bool,
    pub rules: RuleOptions,
    pub reporting: Reporting,
}

/// Compares each dispatch of one run with its partner in the other: the n-th of a kernel with its n-th.
///
/// The worker is started only to measure rounding noise, under the tolerance `auto`.
pub fn diff(
    worker: &mut Worker,
    expected: &Suite,
    actual: &Suite,
    options: &DiffOptions,
    progress: &mut dyn Progress<DispatchResult>,
) -> Result<Report> {
    let both = expected.joined(actual);
    let (book, warnings) = RuleBook::open_reporting(&options.rules, &both, progress)?;
    let pairs = pair_runs(&expected.entries, &actual.entries, &both.filter(&options.kernels)?);
    progress.planned(pairs.len());

    let details = Details::new(pairs.iter().map(|pair| pair.entry().kernel().unwrap_or_default()));
    let mut differ = Differ { captures: CaptureComparer::default(), book, worker, device: options.device.as_deref() };
    let mut results = Vec::new();
    // One after another, since what is said of a dispatch depends on those before it.
    for (index, pair) in pairs.into_iter().enumerate() {
        progress.starting(&pair.entry().path().display().to_string());
        differ.captures.reporting = options.reporting;
        differ.captures.reporting.detail &= details.may_keep(index);

        let mut result = match pair {
            Pair::Both(entry, partner) => differ.compare(entry, partner),
            Pair::OnlyExpected(entry) => differ.without_partner(entry, actual),
            Pair::OnlyActual(entry) => differ.without_partner(entry, expected),
        };
        details.take_from(index, result.verdict.passes(), &mut result.args);
        progress.finished(&result);
        results.push(result);
    }
    details.give_back(&mut results);
    Ok(Report::new("diff", options.strict, warnings, results))
}

struct Differ<'a> {
    captures: CaptureComparer,
    book: RuleBook,
    worker: &'a mut Worker,
    device: Option<&'a str>,
}

impl Differ<'_> {
    fn compare(&mut self, entry: &Entry, partner: &Entry) -> DispatchResult {
        let mut context =
            Context { partner: Some(partner.path().display().to_string()), ..context_of(entry, &self.book) };
        let findings = self.open(entry, partner).and_then(|both| {
            let device = &both[1].dispatch.device.name;
            if !device.is_empty() {
                context.device = Some(device.clone());
            }

            context.expected_driver = DriverInfo::of(&both[0].dispatch.device);
            context.actual_driver = DriverInfo::of(&both[1].dispatch.device);

            let assignment = Assignment { entry, device: self.device, book: &self.book };
            let reporting = self.captures.reporting;
            let measure = |rounded_inputs| {
                let task = RoundingTask {
                    assignment: assignment.to_sent()?,
                    partner: partner.to_sent()?,
                    rounded_inputs,
                    reporting,
                };
                self.worker.perform(&task).outcome.map_err(Error::while_measuring)
            };
            self.captures.compare(&both, &self.book.rules_for(entry), measure)
        });
        DispatchResult::new(context, Findings::or_error(findings))
    }

    fn open(&self, entry: &Entry, partner: &Entry) -> Result<[Capture; 2]> {
        let captures = [entry.open()?, partner.open()?];
        for capture in &captures {
            require_whole(capture, &self.captures.reader)?;
        }
        Ok(captures)
    }

    fn without_partner(&self, entry: &Entry, other_run: &Suite) -> DispatchResult {
        let findings = entry.verify(&self.captures.reader).map(|()| Findings {
            divergence: Some(Divergence::NoPartner),
            notes: vec![format!("it has no partner in {}", other_run.name())],
            ..Findings::default()
        });
        DispatchResult::new(context_of(entry, &self.book), Findings::or_error(findings))
    }
}
