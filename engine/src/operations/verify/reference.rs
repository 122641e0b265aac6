//! The dispatch as it was captured. Running it tells what a capture does not record.

use super::subject::Subject;
use crate::basics::error::Result;
use crate::run::original::{NOT_KEPT, as_captured};
use crate::run::outputs::Outputs;
use crate::run::prepared::Prepared;
use crate::run::print_log::Printed;
use crate::run::unwritten::Unwritten;
use crate::run::variant::Variant;
use clreplay_format::{Capture, Dispatch};

/// A result, or else why the captured dispatch cannot give it.
pub(super) type Asked<T> = std::result::Result<T, String>;

pub(super) struct Reference<'a> {
    subject: Subject<'a>,
    /// The capture with its original program, if that is known.
    original: Option<Capture>,
    pub has_other_program: bool,
    /// Whether the dispatch under test has another program or other work sizes.
    pub differs: bool,
    /// It is built only when it is needed.
    prepared: Option<Prepared<'a>>,
}

impl<'a> Reference<'a> {
    pub(super) fn new(subject: Subject<'a>, tested: &Dispatch) -> Result<Self> {
        let original = as_captured(subject.stored, subject.device.replayer.reader())?;
        let has_other_program =
            original.as_ref().is_none_or(|original| !original.dispatch.program.builds_as(&tested.program));
        let differs = has_other_program || subject.stored.dispatch.launch.work != tested.launch.work;
        Ok(Self { subject, original, has_other_program, differs, prepared: None })
    }

    pub(super) fn capture(&self) -> Asked<&Capture> {
        self.original.as_ref().ok_or_else(|| NOT_KEPT.into())
    }

    pub(super) fn run_on_fill(&mut self, filled: &Unwritten) -> Result<Asked<Outputs<'_>>> {
        self.ask(&format!("with a fill in {:?}", filled.allocations()), |prepared| prepared.run_quietly(filled))
    }

    /// Runs it, and returns what it prints.
    pub(super) fn print(&mut self) -> Result<Asked<Printed>> {
        self.ask("as it is", |prepared| {
            prepared.run_quietly(&Unwritten::default())?;
            Ok(prepared.printed().clone())
        })
    }

    /// Runs it in some way. `question` names that way, and a failure is no failure of the dispatch under test.
    fn ask<'b, T>(
        &'b mut self,
        question: &str,
        run: impl FnOnce(&'b mut Prepared<'a>) -> Result<T>,
    ) -> Result<Asked<T>> {
        let Some(original) = &self.original else { return Ok(Err(NOT_KEPT.into())) };
        let device = self.subject.device;
        let prepared = &mut self.prepared;

        let answer = device.parent.venture(format!("the captured program, {question}"), move || {
            if prepared.is_none() {
                *prepared = Some(device.prepare(original, &Variant::default())?);
            }
            run(prepared.as_mut().expect("prepared above"))
        })?;
        Ok(answer.map_err(|cause| format!("the captured program fails here: {cause}")))
    }
}
