//! What a watched program watches, and where.

use crate::source::places::FileLine;

/// An address space.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Space {
    Global,
    Local,
    Constant,
    Private,
    Generic,
}

impl Space {
    /// The one that a part of a type's spelling names.
    pub(super) fn named_in(spelling: &str) -> Option<Self> {
        let mut words = spelling.split(|character: char| !character.is_alphanumeric() && character != '_');
        words.find_map(|word| match word {
            "__global" => Some(Self::Global),
            "__local" => Some(Self::Local),
            "__constant" => Some(Self::Constant),
            "__private" => Some(Self::Private),
            "__generic" => Some(Self::Generic),
            _ => None,
        })
    }

    /// With none, a pointer takes both private and generic addresses, in whichever version has them.
    pub(super) fn qualifier(self) -> &'static str {
        match self {
            Self::Global => "__global",
            Self::Local => "__local",
            Self::Constant => "__constant",
            Self::Private | Self::Generic => "",
        }
    }

    /// Whether a pointer of this space can lead into the other.
    pub(super) fn includes(self, other: Self) -> bool {
        self == other || (self == Self::Generic && other != Self::Constant)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Global => "global",
            Self::Local => "local",
            Self::Constant => "constant",
            Self::Private => "private",
            Self::Generic => "generic",
        }
    }
}

/// A variable, or the memory that a kernel's argument points to.
#[derive(Debug, Clone)]
pub struct Object {
    pub name: String,
    pub space: Space,
    pub declared: FileLine,
    /// The kernel and the index of the argument, if it is one.
    pub argument: Option<(String, usize)>,
    /// Whether it starts with no value, and gets the one that the log says.
    pub is_filled: bool,
}

/// A place in the program that may have something to tell.
#[derive(Debug, Clone)]
pub struct Site {
    pub at: FileLine,
    pub subject: Subject,
}

#[derive(Debug, Clone)]
pub enum Subject {
    /// An access that must lie within one of these objects.
    Access { verb: Verb, objects: Vec<usize> },
    /// An index into a row, a member or a vector, which may stray and still be within its object.
    Index { verb: Verb, array: String, length: u64 },
    /// The coordinate of a pixel, where no sampler says what lies outside.
    Pixel { verb: Verb, image: String },
    /// An operator or a built-in function that may make a NaN.
    Operation(String),
    /// The end of a function that must return a value.
    End { function: String },
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Verb {
    Read,
    Write,
    /// Both, as `+=` and atomics do.
    Update,
}
