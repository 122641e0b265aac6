//! What Oclgrind finds, when it is the device that a dispatch is verified on.

use super::subject::Subject;
use crate::basics::error::{Error, Result};
use crate::operations::complaints::{Interpreter, failure_in};
use crate::results::fault::Fault;
use crate::rules::source::SourceRule;
use crate::run::oclgrind::{is_oclgrind, take_complaints};
use crate::run::source_line::SourceMap;
use clreplay_format::Dispatch;

/// Takes the faults that it has found since the last call. On another device there are none.
pub(super) fn take_faults(subject: Subject, dispatch: &Dispatch, rule: &SourceRule) -> Result<Vec<Fault>> {
    if !is_oclgrind(&subject.device.replayer.device().record) {
        return Ok(Vec::new());
    }
    let complaints =
        take_complaints().map_err(|error| Error::Device(format!("cannot read Oclgrind's log: {error}")))?;
    if let Some(failure) = failure_in(&complaints) {
        return Err(Error::Device(failure));
    }

    let interpreter = Interpreter {
        map: SourceMap { stored: subject.stored, rule, program: &dispatch.program },
        dimensions: dispatch.launch.work.global.len(),
        work_item: &|id| id,
        group: &|id| id,
        memory_name: &|_, _| None,
    };
    Ok(interpreter.faults(&complaints))
}
