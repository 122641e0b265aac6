//! A cause as it is put together.

use crate::basics::wording::first_line;
use crate::results::cause::{Cause, CauseKind, Wrong};
use crate::results::fault::Fault;
use crate::run::source_line::SourceLine;

impl Cause {
    pub(super) fn new(kind: CauseKind, message: impl Into<String>) -> Self {
        Self { kind, at: SourceLine::default(), wrong: None, message: message.into(), experiments: Vec::new() }
    }

    pub(super) fn unknown(message: impl Into<String>) -> Self {
        Self::new(CauseKind::Unknown, message)
    }

    pub(super) fn of_fault(fault: &Fault) -> Self {
        Self::new(CauseKind::Fault(fault.kind), &fault.message).at(fault.at.clone())
    }

    pub(super) fn at(self, at: SourceLine) -> Self {
        Self { at, ..self }
    }

    pub(super) fn with_wrong(self, wrong: Option<Wrong>) -> Self {
        Self { wrong, ..self }
    }

    pub(super) fn and(self, more: impl AsRef<str>) -> Self {
        Self { message: format!("{}\n{}", self.message, more.as_ref()), ..self }
    }
}

/// ` at file:line`, or nothing if that is not known.
pub(super) fn at_place(line: &SourceLine) -> String {
    let mut line = line.clone();
    line.shorten();
    line.place().map(|place| format!(" at {place}")).unwrap_or_default()
}

/// A finding of `check`, within a sentence.
pub(super) fn in_words(fault: &Fault) -> String {
    format!("{}{} ({})", fault.kind.words(), at_place(&fault.at), first_line(&fault.message))
}
