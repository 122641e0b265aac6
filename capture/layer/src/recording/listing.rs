//! Lists a dispatch with its program and arguments. It reads no memory, and waits for nothing.

use super::describe::{Description, describe, outline};
use super::plan::Plan;
use super::recorder::{Recorder, with_recorder};
use crate::boundary::queue::Queue;
use crate::boundary::types::Handle;
use crate::error::{LayerError, Result};
use crate::forks;
use crate::objects::build::Build;
use crate::os::private_files;
use crate::panics::lock;
use clreplay_format::Dispatch;
use clreplay_format::os::rename;
use clreplay_protocol::ListEntry;
use opencl_sys::CL_SUCCESS;
use std::sync::Mutex;
use std::{io, process};

/// Keeps the threads of this process from writing at once.
static WRITING: Mutex<()> = Mutex::new(());

/// A dispatch on its way to the driver, and whether it got into the list.
#[must_use]
pub struct Listed<'a> {
    plan: &'a Plan,
    /// None if it was not to be listed.
    outcome: Option<Result<()>>,
}

impl<'a> Listed<'a> {
    /// Lists a dispatch if its plan says so. `doubt` is why the plan may not be the whole truth.
    pub fn new(plan: &'a Plan, queue: Handle, doubt: Option<&str>) -> Self {
        if plan.listed_kernel.is_none() {
            return Self { plan, outcome: None };
        }
        Self { plan, outcome: with_recorder(|recorder| list(recorder, plan, queue, doubt)) }
    }

    /// Takes the driver's answer. Call this before the dispatch gives its number back.
    pub fn conclude(self, status: i32) {
        let Some(outcome) = self.outcome else { return };
        let claim = &self.plan.claim;
        with_recorder(|recorder| {
            let concluded = match outcome {
                _ if status == CL_SUCCESS => outcome,
                Ok(()) => append(recorder, &ListEntry::Rejected { number: claim.number }),
                // A call that the driver rejects too is the application's failure, and not ours.
                Err(_) => Ok(()),
            };
            if let Err(error) = concluded {
                recorder.fail(format_args!("cannot list a launch of `{}`: {error}", claim.name.text));
            }
        });
    }
}

/// Fails a list or a check, since the driver has accepted a launch that the layer knows nothing about.
pub fn note_unknown_launch() {
    with_recorder(|recorder| {
        if recorder.is_listing() || recorder.extras.checking.is_some() {
            recorder.fail("cannot follow a launch: its kernel was made out of sight, or the call is not valid OpenCL");
        }
    });
}

fn list(recorder: &Recorder, plan: &Plan, queue: Handle, doubt: Option<&str>) -> Result<()> {
    if forks::is_torn() {
        return Err(LayerError::ForkedMidway);
    }
    let Description { mut dispatch, build, .. } = description_of(recorder, plan, &Queue::query(queue)?);
    dispatch.origin.process = recorder.process_label();
    dispatch.program_variables = build.variables().is_some();
    dispatch.unsupported.extend(doubt.map(String::from));
    dispatch.unwritten = None;

    write_program(recorder, &build).map_err(LayerError::List)?;
    append(recorder, &ListEntry::Launch { number: plan.claim.number, dispatch: &dispatch })
}

fn description_of(recorder: &Recorder, plan: &Plan, queue: &Queue) -> Description {
    // Describing fills caches that a child would wait for.
    let _no_fork = forks::hold();
    describe(recorder, plan, queue).unwrap_or_else(|error| {
        let mut description = outline(recorder, plan, queue);
        description.dispatch.unsupported.push(format!("its arguments cannot be described: {error}"));
        description
    })
}

/// Writes a program, unless some process has.
fn write_program(recorder: &Recorder, build: &Build) -> io::Result<()> {
    let _alone = lock(&WRITING);
    let path = recorder.session.listed_program(&build.identity().to_hex());
    if path.exists() {
        return Ok(());
    }

    let unfinished = path.with_file_name(format!("unfinished-{}-{}", process::id(), build.identity()));
    private_files::write_new(&unfinished, &build.program.to_packed())?;
    rename(unfinished, path)
}

fn append(recorder: &Recorder, entry: &ListEntry<&Dispatch>) -> Result<()> {
    let line = entry.to_line().map_err(LayerError::List)?;
    let _alone = lock(&WRITING);
    private_files::append(&recorder.session.list_of_this_process(), &line).map_err(LayerError::List)
}
