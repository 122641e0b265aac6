//! One dispatch on its way to a worker, and its result on the way back.

use super::today::Partner;
use crate::basics::error::{Error, Result};
use crate::basics::status::Status;
use crate::basics::wording::shortened;
use crate::results::dispatch::{Context, Findings, Whose};
use crate::rules::book::RuleBook;
use crate::rules::criteria::Rules;
use crate::rules::source::SourceRule;
use crate::run::device::DeviceChoice;
use crate::run::variant::Variant;
use crate::suite::entry::{Entry, SentEntry};
use crate::worker::client::Answer;
use crate::worker::devices::{Devices, ReadyDevice};
use clreplay_format::{Capture, Reader};
use serde::{Deserialize, Serialize};

/// A dispatch, with the device and the rules that are asked for it.
pub(super) struct Assignment<'a> {
    pub entry: &'a Entry,
    pub device: Option<&'a str>,
    pub book: &'a RuleBook,
}

/// The part of an [`Assignment`] that the worker needs.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct SentAssignment {
    pub entry: SentEntry,
    pub device: Option<String>,
    pub rules: Rules,
}

impl SentAssignment {
    pub(super) fn open(self, devices: &mut Devices) -> Result<(Capture, &ReadyDevice, Rules)> {
        let capture = self.entry.open()?;
        let device = devices.open_for(self.device.as_deref(), &capture.dispatch)?;
        Ok((capture, device, self.rules))
    }
}

impl Assignment<'_> {
    pub(super) fn to_sent(&self) -> Result<SentAssignment> {
        let rules = self.book.rules_for(self.entry);
        Ok(SentAssignment { entry: self.entry.to_sent()?, device: self.device.map(String::from), rules })
    }

    pub(super) fn source(&self) -> SourceRule {
        self.book.source_for(self.entry)
    }

    /// Has `run` do something with the variant that the rules and any partner ask for, and concludes from its answer.
    pub(super) fn perform(
        &self,
        partner: Option<&Partner>,
        run: impl FnOnce(Variant) -> Answer<Findings>,
    ) -> (Context, Findings) {
        let source = self.source();
        let answer = match partner.map(|partner| partner.substitute.clone()).transpose() {
            Ok(substitute) => run(Variant { substitute, ..source.clone().into() }),
            Err(error) => Answer { device: None, outcome: Err(error) },
        };

        let (mut context, mut findings) = self.conclude(&source, answer);
        if let Some(partner) = partner {
            partner.describe(&mut context, &mut findings);
        }
        (context, findings)
    }

    /// Turns a worker's answer for a run with `source` into all that a result is made of.
    pub(super) fn conclude(&self, source: &SourceRule, answer: Answer<Findings>) -> (Context, Findings) {
        let device = answer.device.as_ref();
        let mut findings = Findings::or_error(answer.outcome.map_err(|error| explain(error, self.entry, device)));
        findings.warnings.extend(device.and_then(DeviceChoice::warning));

        let sources: Vec<_> = source.files.iter().map(|file| shortened(file)).collect();
        let context = Context {
            expected_driver: device.and_then(|device| device.captured_driver.clone()),
            actual_driver: device.and_then(|device| device.driver.clone()),
            program: Some(if sources.is_empty() { Whose::Capture } else { Whose::Source }),
            program_changed: findings.program_changed,
            source: sources.first().cloned(),
            sources,
            ..context_of(self.entry, self.book)
        };
        (context.on(device), findings)
    }
}

/// What is known of a dispatch before anything is done with it.
pub(super) fn context_of(entry: &Entry, book: &RuleBook) -> Context {
    Context {
        path: entry.path().display().to_string(),
        kernel: entry.kernel().map(String::from),
        number: entry.number(),
        config: book.config_path_for(entry).map(|path| path.display().to_string()),
        allow: book.allowed_for(entry),
        ..Context::default()
    }
}

/// Says what a failure to replay is about. Damage outranks such a failure, and may well be its cause.
pub(super) fn explain(error: Error, entry: &Entry, device: Option<&DeviceChoice>) -> Error {
    if error.status() == Status::CannotReplay
        && let Err(damage) = entry.verify(&Reader::default())
    {
        return damage;
    }
    error.about(entry.kernel(), device.map(|device| device.name.as_str()))
}
