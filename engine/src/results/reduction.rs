//! What `reduce` has made of a failing dispatch.

use super::dispatch::DispatchResult;
use super::report::Report;
use crate::basics::status::Status;
use crate::basics::warning::{Warning, texts_and_names};
use crate::basics::wording::{byte_size, count};
use crate::run::device::DriverInfo;
use serde::Serialize;
use std::collections::BTreeMap;
use std::fmt;

/// A reproducer that has been written.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Reduction {
    pub version: u32,
    /// The folder of the dispatch that it was made of.
    pub original: String,
    /// Its own folder.
    pub path: String,
    pub kernel: String,
    pub failure: FailureKind,
    pub fails_on: Option<DriverInfo>,
    /// What gave the outputs that it expects, if anything did.
    pub reference: Option<String>,
    /// What goes wrong in it, line by line.
    pub symptoms: Vec<String>,
    pub before: Size,
    pub after: Size,
    pub ending: Ending,
    pub seconds: f64,
    /// The candidates that were tried.
    pub candidates: u64,
    /// How many of those were turned down, by the reason.
    pub rejected: BTreeMap<String, u64>,
    /// Whether a warning fails it.
    pub strict: bool,
    #[serde(flatten, serialize_with = "texts_and_names")]
    pub warnings: Vec<Warning>,
    pub notes: Vec<String>,
    /// The validation that has found the failure.
    #[serde(skip)]
    pub validation: Report,
}

impl Reduction {
    pub fn status(&self) -> Status {
        if self.strict && !self.warnings.is_empty() { Status::Different } else { Status::Success }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FailureKind {
    Differs,
    /// It writes into a guard zone.
    OutOfBounds,
    Crash,
    Hang,
    /// Its build fails or crashes.
    Build,
    /// The device refuses it, or ends it with an error.
    Rejected,
}

impl FailureKind {
    /// What a dispatch does that fails so.
    pub fn words(self) -> &'static str {
        match self {
            Self::Differs => "differs",
            Self::OutOfBounds => "writes out of bounds",
            Self::Crash => "crashes",
            Self::Hang => "hangs",
            Self::Build => "does not build",
            Self::Rejected => "ends with an error",
        }
    }
}

/// Why the search has ended.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// No step is left that keeps the failure.
    Finished,
    BudgetSpent,
    Interrupted,
}

/// How large a dispatch is.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Size {
    /// Of its sources and headers.
    pub lines: usize,
    pub work_items: u64,
    pub arguments: usize,
    /// Of its memory.
    pub bytes: u64,
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.lines > 0 {
            write!(f, "{}, ", count(self.lines, "line"))?;
        }
        let work_items = count(self.work_items as usize, "work-item");
        write!(f, "{work_items}, {}, {}", count(self.arguments, "argument"), byte_size(self.bytes))
    }
}

/// What `reduce` tells as it goes.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Milestone {
    /// The validation of the dispatch that is going to be reduced.
    Validated(Box<DispatchResult>),
    /// It is known how it fails and where, and what the reference is.
    Opened { failure: FailureKind, fails_on: String, reference: Option<String> },
    /// This much is left of it, in a reproducer that has passed every guard.
    Left(Size),
}
