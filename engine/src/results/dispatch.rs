//! The result for one dispatch, and the one place where it is built.

use super::arg::{ArgResult, worst_verdict};
use super::cause::Cause;
use super::check::CheckRun;
use super::differences::Differences;
use super::fault::Fault;
use super::verdict::Verdict;
use crate::basics::error::{Error, Result};
use crate::basics::status::Status;
use crate::basics::warning::{Warning, texts_and_names};
use crate::basics::warning_name::WarningName;
use crate::run::device::{DeviceChoice, DriverInfo};
use crate::run::prepared::Prepared;
use crate::run::source_line::SourceLine;
use serde::{Deserialize, Serialize, Serializer};

/// What became of one dispatch on one device.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct DispatchResult {
    #[serde(flatten)]
    pub context: Context,
    pub verdict: Verdict,
    #[serde(serialize_with = "as_text")]
    pub error: Option<Error>,
    /// The error's status, which tells a damaged capture from one that could not be replayed.
    pub error_kind: Option<Status>,
    #[serde(flatten, serialize_with = "texts_and_names")]
    pub warnings: Vec<Warning>,
    /// The warnings that `allow` has acknowledged. They are not among `warnings`.
    #[serde(serialize_with = "as_names")]
    pub allowed_warnings: Vec<Warning>,
    pub notes: Vec<String>,
    pub args: Vec<ArgResult>,
    /// Whether their details were asked for, and have given way to those of other dispatches.
    #[serde(skip)]
    pub lacks_details: bool,
    #[serde(rename = "findings")]
    pub faults: Vec<Fault>,
    /// The checks that looked for those. None if none was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checks: Option<Vec<CheckRun>>,
    /// Why it fails, if that was asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<Cause>,
    /// Only for a dispatch of `diff` that fails.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub divergence: Option<Divergence>,
    /// For `diff`: what the two runs did otherwise, if anything.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub differences: Option<Differences>,
}

/// Which dispatch a result is about, and under which circumstances.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct Context {
    /// Empty, and null in JSON, for a dispatch that is in no folder.
    #[serde(serialize_with = "null_if_empty")]
    pub path: String,
    pub kernel: Option<String>,
    /// Its number among the dispatches of its process, from 0.
    pub number: Option<u64>,
    pub device: Option<String>,
    pub device_index: Option<usize>,
    /// Why it ran on that device.
    pub device_choice: Option<&'static str>,
    /// The driver that made the expected outputs: the capture's, or for `diff` the first run's.
    pub expected_driver: Option<DriverInfo>,
    pub actual_driver: Option<DriverInfo>,
    /// Whose program ran. None for `diff`.
    pub program: Option<Whose>,
    /// Whether that, with its options, is another than the one that made the recorded outputs. None if nothing ran.
    pub program_changed: Option<bool>,
    /// The file that stood in for the captured program, or the first of them.
    pub source: Option<String>,
    pub sources: Vec<String>,
    /// The `clreplay.toml` that applied.
    pub config: Option<String>,
    /// How long it took to validate.
    pub seconds: f64,
    /// The dispatch of the other run: for `diff`, or the one that today's program is from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub partner: Option<String>,
    /// The warnings that are acknowledged for it.
    #[serde(skip)]
    pub(crate) allow: Vec<WarningName>,
}

/// Where the program that ran came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Whose {
    /// From the application, in a run that was made for this.
    Application,
    /// From the captures of another run.
    OtherCaptures,
    /// From files that a rule names.
    Source,
    /// From the capture itself, with whatever has been edited there.
    Capture,
}

impl Context {
    /// Parts warnings into those that are acknowledged, and the others.
    pub(crate) fn allowed_and_others(&self, warnings: Vec<Warning>) -> (Vec<Warning>, Vec<Warning>) {
        warnings.into_iter().partition(|warning| self.allow.iter().any(|name| name.is_of(warning)))
    }

    pub(crate) fn on(self, device: Option<&DeviceChoice>) -> Self {
        let Some(device) = device else { return self };
        Self {
            device: Some(device.name.clone()),
            device_index: Some(device.index),
            device_choice: Some(device.why()),
            ..self
        }
    }
}

/// How a dispatch of one run stands to the other run.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Divergence {
    /// Its inputs agree, and its outputs do not.
    Origin,
    /// Its inputs already differ.
    Inherited,
    NoPartner,
}

/// What was found out about a dispatch. It holds no verdict: [`DispatchResult::new`] draws that.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Findings {
    pub args: Vec<ArgResult>,
    pub warnings: Vec<Warning>,
    pub notes: Vec<String>,
    pub divergence: Option<Divergence>,
    pub differences: Option<Differences>,
    pub error: Option<Error>,
    pub program_changed: Option<bool>,
    pub faults: Vec<Fault>,
    /// Some, even if it is empty, where the question was whether it has faults and not whether its outputs are right.
    pub checks: Option<Vec<CheckRun>>,
    pub cause: Option<Cause>,
}

impl Findings {
    pub(crate) fn before_running(prepared: &Prepared) -> Self {
        Self { warnings: prepared.warnings.clone(), notes: prepared.notes.clone(), ..Self::default() }
    }

    pub(crate) fn or_error(findings: Result<Self>) -> Self {
        findings.unwrap_or_else(|error| Self { error: Some(error), ..Self::default() })
    }

    pub(crate) fn verdict(&self) -> Verdict {
        if self.error.is_some() {
            return Verdict::Error;
        }
        if !self.faults.is_empty() {
            return Verdict::Faulty;
        }
        if self.checks.is_some() {
            let lacks_a_check = self.warnings.iter().any(|warning| matches!(warning, Warning::NotChecked { .. }));
            return if lacks_a_check { Verdict::Unchecked } else { Verdict::Clean };
        }
        if self.divergence.is_some() {
            return Verdict::Different;
        }
        worst_verdict(&self.args)
    }
}

impl DispatchResult {
    pub(crate) fn new(context: Context, findings: Findings) -> Self {
        let verdict = findings.verdict();
        let Findings { args, warnings, notes, divergence, differences, error, mut faults, checks, mut cause, .. } =
            findings;
        let (allowed_warnings, warnings) = context.allowed_and_others(warnings);
        let error_kind = error.as_ref().map(Error::status);

        // A worker knows files by their absolute paths.
        for fault in &mut faults {
            fault.at.shorten();
            fault.related.iter_mut().for_each(SourceLine::shorten);
        }
        if let Some(cause) = &mut cause {
            cause.at.shorten();
        }
        Self {
            context,
            verdict,
            error,
            error_kind,
            warnings,
            allowed_warnings,
            notes,
            args,
            lacks_details: false,
            faults,
            checks,
            cause,
            divergence,
            differences,
        }
    }

    /// Its part in the status of a run. With `strict`, a warning fails it.
    pub fn status(&self, strict: bool) -> Status {
        if let Some(error) = &self.error {
            return error.status();
        }
        let has_fatal_warning = strict && !self.warnings.is_empty();
        if self.verdict.passes() && !has_fatal_warning { Status::Success } else { Status::Different }
    }
}

fn as_text<S: Serializer>(error: &Option<Error>, serializer: S) -> std::result::Result<S::Ok, S::Error> {
    error.as_ref().map(Error::to_string).serialize(serializer)
}

fn null_if_empty<S: Serializer>(text: &str, serializer: S) -> std::result::Result<S::Ok, S::Error> {
    Some(text).filter(|text| !text.is_empty()).serialize(serializer)
}

fn as_names<S: Serializer>(warnings: &[Warning], serializer: S) -> std::result::Result<S::Ok, S::Error> {
    serializer.collect_seq(warnings.iter().map(Warning::name))
}
