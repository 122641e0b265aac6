//! What a baseline exercises, and which bugs it would catch.

use super::report::Report;
use crate::basics::status::Status;
use crate::basics::wording::count;
use clreplay_instrument::MutantKind;
use serde::{Deserialize, Serialize};
use std::fmt;

/// What `coverage` found. It serializes to the JSON that the command prints.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct CoverageReport {
    /// How each dispatch validates, and all the warnings.
    #[serde(flatten)]
    pub validation: Report,
    /// What several kernels share counts once.
    pub total: Figures,
    pub kernels: Vec<KernelCoverage>,
    /// The other kernels of the programs. No figure counts them.
    pub kernels_without_dispatch: Vec<String>,
    pub files: Vec<FileCoverage>,
    /// Those that were tried, in the order of the source.
    pub mutants: Vec<MutantResult>,
    /// None if no mutants were asked for.
    pub sampling: Option<Sampling>,
    pub pruned: Option<Pruned>,
    /// Why it fails as a gate.
    pub shortfalls: Vec<String>,
}

impl CoverageReport {
    pub fn status(&self) -> Status {
        let Report { dispatches, warnings, strict, .. } = &self.validation;
        if self.validation.application_failed() {
            return Status::ApplicationFailed;
        }
        let has_warnings = !warnings.is_empty() || dispatches.iter().any(|result| !result.warnings.is_empty());
        let falls_short = !self.shortfalls.is_empty() || (*strict && has_warnings);
        let own = if falls_short { Status::Different } else { Status::Success };
        Status::worst(dispatches.iter().filter_map(|result| result.error_kind).chain([own]))
    }

    pub fn passed(&self) -> bool {
        self.status() == Status::Success
    }

    /// One line on the whole: `2 dispatches: 7 of 8 lines (87.5%), 3 of 4 branches (75.0%)`.
    pub fn summary(&self) -> String {
        let Figures { lines, branches, mutants } = self.total;
        let mut parts = vec![lines.in_words("lines"), branches.in_words("branches")];
        parts.extend(mutants.map(|mutants| mutants.in_words("mutants caught")));

        let dispatches = &self.validation.dispatches;
        let mut text = format!("{}: {}", count(dispatches.len(), "dispatch"), parts.join(", "));
        let errors = dispatches.iter().filter(|result| result.error.is_some()).count();
        if errors > 0 {
            text += &format!("; {}", count(errors, "error"));
        }
        text + &self.validation.warnings_in_brief()
    }
}

/// So many of so many.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Share {
    pub covered: usize,
    pub total: usize,
}

impl Share {
    /// Whether it is at least this percentage. With nothing to cover, it is.
    pub fn reaches(self, percent: f64) -> bool {
        // Most percentages have no exact binary form.
        const ROUNDING: f64 = 1e-9;
        100.0 * self.covered as f64 + ROUNDING >= percent * self.total as f64
    }

    /// It is rounded down, so that only all of it is 100%.
    fn percent(self) -> Option<String> {
        let tenths = (1000 * self.covered).checked_div(self.total)?;
        Some(format!("{}.{}%", tenths / 10, tenths % 10))
    }

    /// `7 of 8 lines (87.5%)`.
    pub(crate) fn in_words(self, what: &str) -> String {
        let percent = self.percent().map(|percent| format!(" ({percent})")).unwrap_or_default();
        format!("{} of {} {what}{percent}", self.covered, self.total)
    }
}

/// Counts those that are true.
impl FromIterator<bool> for Share {
    fn from_iter<I: IntoIterator<Item = bool>>(all: I) -> Self {
        let mut share = Self::default();
        for is_covered in all {
            share.covered += usize::from(is_covered);
            share.total += 1;
        }
        share
    }
}

/// `7/8 87.5%`.
impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.percent() {
            Some(percent) => write!(f, "{}/{} {percent}", self.covered, self.total),
            None => f.write_str("none"),
        }
    }
}

#[derive(Debug, Clone, Copy, Serialize)]
#[non_exhaustive]
pub struct Figures {
    pub lines: Share,
    /// Each way that a condition or a `switch` can go is one.
    pub branches: Share,
    /// Those caught, of those tried.
    pub mutants: Option<Share>,
}

/// A kernel and the functions that it reaches, over all its dispatches.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct KernelCoverage {
    pub kernel: String,
    pub dispatches: usize,
    /// Those that an empty kernel would pass.
    pub dispatches_without_change: usize,
    #[serde(flatten)]
    pub figures: Figures,
    /// All that it has, tried or not.
    pub possible_mutants: Option<usize>,
    pub lines_never_run: Vec<MissedLine>,
    pub branches_never_taken: Vec<MissedArm>,
}

#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct MissedLine {
    pub file: String,
    pub line: usize,
    pub quote: String,
}

#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct MissedArm {
    pub file: String,
    pub line: usize,
    /// What is tested, with macros expanded.
    pub code: String,
    pub arm: String,
    /// Whether the test ran at all.
    pub is_reached: bool,
}

/// One source or header, over all kernels.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct FileCoverage {
    pub file: String,
    /// A program that the application has generated today is in no file, and `file` is only a name for it.
    pub is_on_disk: bool,
    #[serde(skip)]
    pub text: Vec<String>,
    pub functions: Vec<FunctionCoverage>,
    pub lines: Vec<LineCoverage>,
    pub branches: Vec<BranchCoverage>,
}

#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct FunctionCoverage {
    pub name: String,
    pub line: usize,
    pub count: u64,
}

#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct LineCoverage {
    pub line: usize,
    /// Summed over all work-items.
    pub count: u64,
}

#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct BranchCoverage {
    pub line: usize,
    pub code: String,
    pub arms: Vec<ArmCoverage>,
}

impl BranchCoverage {
    pub fn is_reached(&self) -> bool {
        self.arms.iter().any(|arm| arm.count > 0)
    }
}

#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct ArmCoverage {
    /// `true`, `false`, `case 3` or `default`.
    pub name: String,
    pub count: u64,
}

/// A small bug, and what became of it.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct MutantResult {
    pub kind: MutantKind,
    pub file: String,
    pub line: usize,
    /// The line as it is, and with the bug. For a bug inside a macro, they are of the expansion.
    pub before: String,
    pub after: String,
    /// Those that it was drawn for.
    pub kernels: Vec<String>,
    pub fate: MutantFate,
    /// The path of the first dispatch that caught it.
    pub caught_by: Option<String>,
    pub caught_as: Option<Catch>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum MutantFate {
    Caught,
    /// It ran, and every dispatch passed.
    Survived,
    NeverRun,
    /// It runs only in dispatches that cannot judge it.
    Unjudged,
}

/// How a dispatch fails with a mutant.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Catch {
    Different,
    /// It writes out of bounds, under `--guard`.
    OutOfBounds,
    Crash,
    Hang,
}

/// How the mutants were drawn.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Sampling {
    pub possible: usize,
    pub tried: usize,
    pub seed: u64,
    pub most_per_kernel: usize,
    pub budget_seconds: f64,
    /// Whether the time ran out before each kernel had its sample.
    pub budget_spent: bool,
}

/// The smaller baseline.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Pruned {
    pub folder: String,
    /// The paths of the copies.
    pub dispatches: Vec<String>,
    /// How many dispatches they stand for.
    pub of: usize,
    pub notes: Vec<String>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_all_of_it_is_a_hundred_percent() {
        let nearly = Share { covered: 9999, total: 10_000 };
        assert_eq!(nearly.to_string(), "9999/10000 99.9%");
        assert!(!nearly.reaches(100.0));
    }

    #[test]
    fn a_share_reaches_its_own_percentage() {
        for covered in 0..=1000 {
            let printed: f64 = format!("{}.{}", covered / 10, covered % 10).parse().unwrap();
            assert!(Share { covered, total: 1000 }.reaches(printed), "{covered}");
        }
    }
}
