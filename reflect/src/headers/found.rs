//! The headers that a build may read, and the directives that lead to them.

use crate::headers::lookup::{Origin, Way};
use crate::headers::name::HeaderName;
use clreplay_format::os::HOLDS_ANY_NAME;
use clreplay_format::portable::without_case;
use std::ops::Range;

#[derive(Default)]
pub(crate) struct FoundHeaders {
    pub headers: Vec<Header>,
    /// A reference to a header comes before the references in it.
    pub references: Vec<Reference>,
    /// Why the first header that is left out could not be read.
    pub problem: Option<String>,
    /// The first name that fits its header only where case does not count.
    pub name_in_another_case: Option<String>,
}

pub(crate) struct Header {
    pub origin: Origin,
    /// The decoded text.
    pub text: Vec<u8>,
}

/// A line that names a header.
#[derive(Clone)]
pub(crate) struct Directive {
    /// The index of the header that holds it. None for the source itself.
    pub includer: Option<usize>,
    pub span: Range<usize>,
    pub kind: DirectiveKind,
    /// Whether it spells the name out, with no macro.
    pub is_literal: bool,
}

impl Directive {
    pub(crate) fn can_be_renamed(&self) -> bool {
        self.kind != DirectiveKind::Next && self.is_literal
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum DirectiveKind {
    Include,
    /// `#include_next` or `__has_include_next`. It refers to every header of its name, and the compiler chooses.
    Next,
    /// `__has_include`.
    Test,
}

/// A name that a directive may stand for, and where that leads.
pub(crate) struct Reference {
    pub directive: Directive,
    pub name: HeaderName,
    pub target: Option<Target>,
}

#[derive(Clone, Copy)]
pub(crate) struct Target {
    /// An index into [`FoundHeaders::headers`].
    pub header: usize,
    pub way: Way,
}

impl FoundHeaders {
    /// The references that lead to a header.
    pub(crate) fn resolved(&self) -> impl Iterator<Item = (&Reference, Target)> {
        self.references.iter().filter_map(|reference| Some((reference, reference.target?)))
    }

    pub(crate) fn are_one_file(&self, left: usize, right: usize) -> bool {
        match (&self.headers[left].origin, &self.headers[right].origin) {
            (Origin::Disk(left), Origin::Disk(right)) if !HOLDS_ANY_NAME => {
                without_case(&left.to_string_lossy()) == without_case(&right.to_string_lossy())
            }
            (left, right) => left == right,
        }
    }
}
