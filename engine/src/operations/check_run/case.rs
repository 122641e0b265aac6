//! One entry of the report, before any kernel is checked.

use crate::basics::warning::Warning;
use crate::results::fault::Fault;
use crate::suite::entry::Entry;
use clreplay_protocol::{Interest, Moment};
use std::path::PathBuf;

pub(super) struct Case {
    pub moment: Moment,
    pub subject: Subject,
    /// What the run itself has shown.
    pub faults: Vec<Fault>,
    pub warnings: Vec<Warning>,
    /// Why its kernel is to be checked, if it is.
    pub interest: Option<Interest>,
}

pub(super) enum Subject {
    Dispatch(Entry),
    /// The folder with a build's files.
    Build(PathBuf),
    /// A call that has left nothing to keep.
    Call {
        kernel: Option<String>,
    },
}

impl Case {
    pub(super) fn new(moment: Moment, subject: Subject) -> Self {
        Self { moment, subject, faults: Vec::new(), warnings: Vec::new(), interest: None }
    }

    pub(super) fn with_fault(moment: &Moment, subject: Subject, fault: Fault) -> Self {
        Self { faults: vec![fault], ..Self::new(moment.clone(), subject) }
    }

    pub(super) fn entry(&self) -> Option<&Entry> {
        match &self.subject {
            Subject::Dispatch(entry) => Some(entry),
            _ => None,
        }
    }

    /// Sorts by process and number. A call comes before the dispatch whose number it has.
    pub(super) fn position(&self) -> (Position, bool) {
        (position_of(&self.moment), self.entry().is_some())
    }
}

pub(super) type Position = (usize, String, u64);

pub(super) fn position_of(moment: &Moment) -> Position {
    // The length puts `p9` before `p10`.
    (moment.process.len(), moment.process.clone(), moment.dispatch)
}
