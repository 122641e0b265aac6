//! What is wrong with a kernel or a run, whatever its outputs look like.

use crate::run::source_line::SourceLine;
use serde::{Deserialize, Serialize};

/// One finding of `check`. It stands for all that are like it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fault {
    pub kind: FaultKind,
    #[serde(flatten)]
    pub at: SourceLine,
    /// What happened, in full: the fields below are in it too.
    pub message: String,
    /// The global id of a work-item that did it.
    pub work_item: Option<Vec<u64>>,
    /// The argument or the variable whose memory it is about.
    pub argument: Option<String>,
    /// In bytes from the start of that.
    pub offset: Option<i64>,
    /// How many work-items did the same, or for a fault of a run, how often it happened.
    pub count: Option<u64>,
    /// The other line that takes part: the second access of a race, or the declaration of a variable.
    pub related: Option<SourceLine>,
}

impl Fault {
    pub(crate) fn new(kind: FaultKind, message: String) -> Self {
        let at = SourceLine::default();
        Self { kind, at, message, work_item: None, argument: None, offset: None, count: None, related: None }
    }

    /// Whether it leaves the kernel's result undefined.
    pub(crate) fn is_undefined(&self) -> bool {
        use FaultKind::{BarrierDivergence, OutOfBounds, Race, Uninitialized};
        matches!(self.kind, OutOfBounds | Race | Uninitialized | BarrierDivergence)
    }

    /// Whether another program has it too. Their lines need not agree.
    pub(crate) fn is_among(&self, others: &[Self]) -> bool {
        others.iter().any(|other| other.kind == self.kind && other.argument == self.argument)
    }

    /// Its place in a report. The kinds that are likeliest to be the cause of the others come first.
    pub(crate) fn order(&self) -> (FaultKind, Option<&String>, Option<usize>) {
        (self.kind, self.at.file.as_ref(), self.at.line)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FaultKind {
    OutOfBounds,
    Race,
    BarrierDivergence,
    Uninitialized,
    Nan,
    /// Two queues touch one buffer, and nothing orders them.
    QueueRace,
    /// The driver refused a launch.
    Rejected,
    /// A build failed or crashed.
    Build,
    Crash,
    Hang,
}

impl FaultKind {
    pub fn words(self) -> &'static str {
        match self {
            Self::OutOfBounds => "out of bounds",
            Self::Race => "race",
            Self::Uninitialized => "uninitialized",
            Self::BarrierDivergence => "barrier divergence",
            Self::Nan => "NaN",
            Self::QueueRace => "queue race",
            Self::Rejected => "rejected launch",
            Self::Build => "failed build",
            Self::Crash => "crash",
            Self::Hang => "hang",
        }
    }
}
