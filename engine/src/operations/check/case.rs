//! The dispatch to check, as each of the workers gets it, and what they answer.

use crate::basics::error::Result;
use crate::basics::warning::Warning;
use crate::basics::wording::in_brief;
use crate::operations::assignment::SentAssignment;
use crate::results::check::{Check, CheckRun, Judge};
use crate::results::dispatch::Findings;
use crate::results::fault::Fault;
use crate::rules::source::SourceRule;
use crate::run::source_line::SourceMap;
use crate::run::substitute::Substitute;
use crate::run::variant::Variant;
use crate::suite::entry::SentEntry;
use crate::suite::packed::PackedCapture;
use crate::worker::devices::Devices;
use crate::worker::task::Task;
use clreplay_format::{Capture, Dispatch, Launch, WorkSizes};
use clreplay_instrument::mark_ordering;
use serde::{Deserialize, Serialize};
use std::fmt::Display;

/// A dispatch with its variant applied, so that it runs as it is.
#[derive(Clone, Serialize, Deserialize)]
pub(in crate::operations) struct Case {
    pub(super) assignment: SentAssignment,
    /// What has made its program, which says where the lines are from.
    source: SourceRule,
    pub(super) work: WorkSizes,
    /// The bytes of all its allocations.
    pub(super) memory: u64,
    /// Its program as the device's macros leave it, with its ordering marked. None if clang cannot read it.
    pub(super) for_oclgrind: Option<Substitute>,
}

impl Case {
    /// That of a dispatch that no device has built yet.
    pub(super) fn unopened(assignment: SentAssignment, launch: &Launch) -> Self {
        let memory = launch.allocations.iter().map(|allocation| allocation.size).sum();
        Self { assignment, source: SourceRule::default(), work: launch.work.clone(), memory, for_oclgrind: None }
    }

    pub(super) fn source_map<'a>(&'a self, capture: &'a Capture) -> SourceMap<'a> {
        SourceMap { stored: capture, rule: &self.source, program: &capture.dispatch.program }
    }

    pub(super) fn work_items(&self) -> u64 {
        self.work.global.iter().product()
    }
}

/// Builds a variant on the real device, which shows whether it can run at all, and with which arguments and groups.
#[derive(Serialize, Deserialize)]
pub(in crate::operations) struct OpenCaseTask {
    pub assignment: SentAssignment,
    pub variant: Variant,
    pub goes_to_oclgrind: bool,
}

impl Task for OpenCaseTask {
    const NAME: &str = "open a case";
    type Output = (Case, Findings);

    fn perform(self, devices: &mut Devices) -> Result<Self::Output> {
        let (stored, device, _) = self.assignment.clone().open(devices)?;
        let prepared = device.prepare(&stored, &self.variant)?;
        let dispatch = prepared.as_launched();
        let mut for_oclgrind = None;
        if self.goes_to_oclgrind
            && let Ok(program) = device.parser.with_parsed(&dispatch, mark_ordering)
        {
            for_oclgrind = Some(Substitute::program_of(&Dispatch { program, ..dispatch.clone() })?);
        }

        let entry = SentEntry::Memory(Box::new(PackedCapture::new(Capture::new(&stored.folder, dispatch.clone()))?));
        let assignment = SentAssignment { entry, ..self.assignment };
        let case = Case { source: self.variant.source, for_oclgrind, ..Case::unopened(assignment, &dispatch.launch) };
        Ok((case, Findings::before_running(&prepared)))
    }
}

/// A line that may touch an argument or a variable. Oclgrind knows only addresses, and these give them names.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(in crate::operations) struct Touch {
    pub file: String,
    pub line: usize,
    pub space: String,
    pub name: String,
    pub writes: bool,
}

/// What some checks have given.
#[derive(Default, Serialize, Deserialize)]
pub(in crate::operations) struct Checked {
    pub faults: Vec<Fault>,
    pub runs: Vec<CheckRun>,
    pub warnings: Vec<Warning>,
    pub notes: Vec<String>,
    pub touches: Vec<Touch>,
    /// Whether it is for want of clang that the program was not instrumented.
    pub lacks_clang: bool,
}

impl Checked {
    pub(super) fn ran(&mut self, check: Check, on: Judge, work_items: u64, case: &Case) {
        self.runs.push(CheckRun { check, on, work_items, of: case.work_items() });
    }

    pub(super) fn has_run(&self, check: Check) -> bool {
        self.runs.iter().any(|run| run.check == check)
    }

    pub(super) fn could_not(&mut self, checks: &[Check], cause: impl Display) {
        if !checks.is_empty() {
            let checks = checks.iter().map(|check| check.name().into()).collect();
            self.warnings.push(Warning::NotChecked { checks, cause: in_brief(&cause.to_string()) });
        }
    }

    pub(super) fn add(&mut self, other: Self) {
        self.faults.extend(other.faults);
        self.runs.extend(other.runs);
        self.warnings.extend(other.warnings);
        self.notes.extend(other.notes);
    }
}
