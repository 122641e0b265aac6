//! Why a dispatch fails.

use super::fault::FaultKind;
use crate::run::source_line::SourceLine;
use serde::{Deserialize, Serialize};

/// What the experiments of `--explain` have shown.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Cause {
    pub kind: CauseKind,
    #[serde(flatten)]
    pub at: SourceLine,
    /// The side whose outputs are wrong, if that can be told.
    pub wrong: Option<Wrong>,
    /// One statement a line, the weightiest first.
    pub message: String,
    /// In the order in which they were made.
    pub experiments: Vec<Experiment>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CauseKind {
    Rounding,
    /// The order in which atomics took effect.
    Order,
    /// The kernel stores an address, which changes from run to run.
    Address,
    Source,
    Options,
    GroupSize,
    Compiler,
    Unknown,
    /// A finding of `check`.
    #[serde(untagged)]
    Fault(FaultKind),
}

impl CauseKind {
    pub fn words(self) -> &'static str {
        match self {
            Self::Rounding => "rounding",
            Self::Order => "order of atomics",
            Self::Address => "stored address",
            Self::Source => "source",
            Self::Options => "build options",
            Self::GroupSize => "group size",
            Self::Compiler => "compiler",
            Self::Unknown => "unknown",
            Self::Fault(kind) => kind.words(),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Wrong {
    Replay,
    Capture,
}

/// Something that was tried, and what came of it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Experiment {
    pub tried: String,
    pub outcome: String,
}
