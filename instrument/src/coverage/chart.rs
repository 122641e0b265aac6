//! What there is to cover in a kernel, and which counters tell of each part.

use crate::source::places::FileLine;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// A kernel and the functions that it reaches.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Chart {
    pub functions: Vec<CountedFunction>,
    /// A line is here once for each statement or condition that begins on it.
    pub lines: Vec<CountedLine>,
    pub branches: Vec<Branch>,
    /// A mutant's place here is its number.
    pub mutants: Vec<Mutant>,
    /// The lines that have mutants, with their macros expanded.
    pub expansions: Vec<String>,
}

impl Chart {
    pub fn places_mut(&mut self) -> impl Iterator<Item = &mut FileLine> {
        let functions = self.functions.iter_mut().map(|function| &mut function.at);
        let lines = self.lines.iter_mut().map(|line| &mut line.at);
        let branches = self.branches.iter_mut().map(|branch| &mut branch.at);
        functions.chain(lines).chain(branches).chain(self.mutants.iter_mut().map(|mutant| &mut mutant.at))
    }
}

/// How often something happens: the sum of some counters.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Count(Vec<usize>);

impl Count {
    pub(super) fn of(counter: usize) -> Self {
        Self(vec![counter])
    }

    pub(super) fn plus(&self, other: &Self) -> Self {
        Self([&self.0[..], &other.0].concat())
    }

    /// Its value after a run that left these counters.
    pub fn among(&self, counters: &[u64]) -> u64 {
        self.0.iter().map(|&counter| counters[counter]).fold(0, u64::saturating_add)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CountedFunction {
    pub name: String,
    pub at: FileLine,
    pub calls: Count,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CountedLine {
    /// Its function's place in the chart.
    pub function: usize,
    pub at: FileLine,
    pub runs: Count,
}

/// A condition, a comparison or a `switch`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Branch {
    /// Its function's place in the chart.
    pub function: usize,
    pub at: FileLine,
    /// What it tests, with macros expanded.
    pub code: String,
    pub arms: Vec<Arm>,
}

/// One way that a branch can go.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Arm {
    /// `true`, `false`, `case 3` or `default`.
    pub name: String,
    pub taken: Count,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MutantKind {
    Operator,
    Constant,
    Comparison,
    LoopBound,
    Index,
    LostStore,
}

impl MutantKind {
    pub fn words(self) -> &'static str {
        match self {
            Self::Operator => "operator",
            Self::Constant => "constant",
            Self::Comparison => "comparison",
            Self::LoopBound => "loop bound",
            Self::Index => "index",
            Self::LostStore => "lost store",
        }
    }
}

/// A small bug, as an edit of one line.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Mutant {
    pub kind: MutantKind,
    pub at: FileLine,
    /// Its line's place among the chart's expansions.
    pub expansion: usize,
    /// At least one, in the order of that line.
    pub edits: Vec<Edit>,
    /// If this is zero, the mutant cannot act.
    pub reached: Count,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Edit {
    /// Some bytes of a text.
    pub replaced: Range<usize>,
    /// What takes their place. `{}` stands for them.
    pub pattern: String,
}

impl Edit {
    pub fn new(replaced: Range<usize>, pattern: impl Into<String>) -> Self {
        Self { replaced, pattern: pattern.into() }
    }
}
