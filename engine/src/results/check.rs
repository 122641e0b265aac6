//! The checks of a kernel, and how much of a dispatch each has covered.

use serde::{Deserialize, Serialize};
use std::str::FromStr;

/// One way of looking for faults in a kernel.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Check {
    Bounds,
    Nan,
    Uninitialized,
    Races,
    Barriers,
}

impl Check {
    pub const ALL: [Self; 5] = [Self::Bounds, Self::Nan, Self::Uninitialized, Self::Races, Self::Barriers];

    pub fn name(self) -> &'static str {
        match self {
            Self::Bounds => "bounds",
            Self::Nan => "nan",
            Self::Uninitialized => "uninitialized",
            Self::Races => "races",
            Self::Barriers => "barriers",
        }
    }
}

impl FromStr for Check {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let known = Self::ALL.into_iter().find(|check| check.name() == text);
        known.ok_or_else(|| format!("there are: {}", Self::ALL.map(Self::name).join(", ")))
    }
}

/// A check that has run to its end.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CheckRun {
    pub check: Check,
    pub on: Judge,
    /// The work-items that it has covered.
    pub work_items: u64,
    /// The work-items of the dispatch.
    pub of: u64,
}

/// Where a check runs.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Judge {
    Device,
    Oclgrind,
}
