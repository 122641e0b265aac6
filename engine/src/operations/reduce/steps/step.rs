//! One way to make a specimen smaller.

use clreplay_format::Hash;
use clreplay_instrument::{Chore, DraftEdit, EditKind};

/// Each is tried once in a round. One that may be worth repeating holds the number that it lowers, or its place in the
/// agenda.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(in crate::operations::reduce) enum Step {
    /// Makes one tidy source, with no header and no macro.
    Expand,
    Chore(Chore),
    DropHints,
    InitialValues,
    Edits(Vec<DraftEdit>),
    /// Makes all the edits of a kind at once.
    Every {
        kind: EditKind,
        place: usize,
    },
    /// Removes the lines with this hash from a file of a program that could not be expanded.
    DropLines {
        file: usize,
        lines: Hash,
    },
    DropOptions,
    DropOption {
        flag: String,
        value: String,
    },
    /// Drops the launches that set the program's variables.
    DropEarlier,

    FirstGroup,
    /// Names a size of the groups where the driver chose one.
    FixGroupSize,
    /// Keeps the first or the second half of so many groups along an axis.
    HalfOfGroups {
        axis: usize,
        groups: u64,
    },
    /// Makes each group one work-item.
    OneItem {
        place: usize,
    },
    HalfOfItems {
        axis: usize,
        items: u64,
    },
    /// Moves the work, and its data with it, to the start of the range.
    ToOrigin {
        place: usize,
    },
    DropAxes,

    /// Gives each argument a buffer of its own.
    PlainBuffers,
    /// Keeps of each buffer what the kernel reaches.
    Cut {
        place: usize,
    },
    Crop {
        allocation: usize,
        axis: usize,
        pixels: u64,
    },
    /// Gives an allocation zeros, ones or counting numbers.
    Fill {
        allocation: usize,
    },
    /// Zeros one of so many equal parts of an allocation.
    Clear {
        allocation: usize,
        part: u64,
        parts: u64,
    },
    /// Puts the value of a number that is passed into the source.
    Embed {
        arg: usize,
    },
    /// Lowers a number that is passed, and has these bytes.
    Lower {
        arg: usize,
        bytes: Vec<u8>,
    },
}

/// What a step may do to a dispatch, from the least.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub(in crate::operations::reduce) enum Risk {
    /// It leaves the recorded outputs valid.
    None,
    /// It changes the outputs, and does nothing that was not done before.
    OtherOutputs,
    /// It may bring in undefined behaviour.
    Undefined,
}

impl Step {
    /// Whether it mostly succeeds, and then leaves any step that was tried meanwhile out of date.
    pub(in crate::operations::reduce) fn changes_all_others(&self) -> bool {
        matches!(self, Self::FirstGroup | Self::FixGroupSize | Self::Expand)
    }

    pub(in crate::operations::reduce) fn risk(&self) -> Risk {
        match self {
            Self::Expand | Self::Chore(_) | Self::DropHints | Self::Cut { .. } => Risk::None,
            Self::Every { kind: EditKind::Typedefs | EditKind::Qualifiers, .. } => Risk::None,
            Self::FixGroupSize => Risk::OtherOutputs,
            Self::FirstGroup | Self::HalfOfGroups { .. } | Self::DropOptions | Self::DropOption { .. } => {
                Risk::OtherOutputs
            }
            _ => Risk::Undefined,
        }
    }
}
