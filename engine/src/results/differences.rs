//! How the two dispatches of a pair differ, apart from the contents of their memory.

use clreplay_format::WorkSizes;
use serde::{Deserialize, Serialize};

/// What two runs did otherwise in one dispatch. The default says that they did the same.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Differences {
    /// The code, whatever its options.
    pub program: Option<ProgramDifference>,
    /// The build options that only one has. Both lists are empty if only their order differs.
    pub options: Option<Sides<Vec<String>>>,
    pub work: Option<Sides<WorkSizes>>,
    pub arguments: Vec<ArgumentDifference>,
    /// The shared inputs whose data differs, from which the dispatch inherits its difference.
    pub inputs: Vec<String>,
    /// Whether the kernel uses atomics, and its outputs are the same values in another order.
    pub only_order: bool,
}

/// Something as each of the two runs has it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Sides<T> {
    pub expected: T,
    pub actual: T,
}

impl<T> From<[T; 2]> for Sides<T> {
    fn from([expected, actual]: [T; 2]) -> Self {
        Self { expected, actual }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ProgramDifference {
    /// What each was made from: `source`, `SPIR-V`, `binary`, or several of them.
    pub form: Sides<String>,
    /// How many lines of its sources and headers each has, and the other lacks.
    pub own_lines: Sides<usize>,
    /// None if no text differs, or one has none.
    pub first_line: Option<LineDifference>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LineDifference {
    pub file: String,
    /// From 1.
    pub line: usize,
    /// None past the end of a file. Of a long line, the part in which they begin to differ.
    #[serde(flatten)]
    pub text: Sides<Option<String>>,
}

/// One way in which an argument differs.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ArgumentDifference {
    pub name: String,
    pub aspect: Aspect,
    /// None for the run that lacks the argument.
    #[serde(flatten)]
    pub sides: Sides<Option<String>>,
}

/// What differs about an argument.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Aspect {
    /// Only one has it.
    Presence,
    Name,
    Type,
    /// The size of its memory or local memory, or the format of its image.
    Size,
    Value,
    /// A value that goes with the work sizes, and so is no data.
    WorkValue,
    /// The other arguments that its memory overlaps.
    Aliasing,
}
