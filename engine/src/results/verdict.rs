//! The one word on an argument or a dispatch.

use serde::{Deserialize, Serialize};

/// A verdict, from the best to the worst.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// Nothing was compared.
    Ignored,
    /// Every bit is as expected, padding aside.
    Identical,
    WithinTolerance,
    /// The checks that ran found nothing.
    Clean,
    /// Nothing was found, but a check could not run.
    Unchecked,
    Different,
    /// Runs on the same inputs disagree.
    Nondeterministic,
    /// A check found a fault.
    Faulty,
    /// There is no result. It is the default, so that nothing passes by omission.
    #[default]
    Error,
}

impl Verdict {
    pub fn words(self) -> &'static str {
        match self {
            Self::Ignored => "ignored",
            Self::Identical => "identical",
            Self::WithinTolerance => "within tolerance",
            Self::Clean => "clean",
            Self::Unchecked => "not all checked",
            Self::Different => "different",
            Self::Nondeterministic => "nondeterministic",
            Self::Faulty => "faulty",
            Self::Error => "error",
        }
    }

    pub fn passes(self) -> bool {
        self < Self::Different
    }
}
