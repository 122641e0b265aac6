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
    Different,
    /// Runs on the same inputs disagree.
    Nondeterministic,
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
            Self::Different => "different",
            Self::Nondeterministic => "nondeterministic",
            Self::Error => "error",
        }
    }

    pub fn passes(self) -> bool {
        self <= Self::WithinTolerance
    }
}
