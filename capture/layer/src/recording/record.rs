//! Records one dispatch: its inputs while the kernel is held back, its outputs while everything after it is.

use super::capture_writer::CaptureWriter;
use super::describe::Description;
use super::recorder::Recorder;
use super::scheduler::{KernelTurn, making_progress};
use crate::boundary::event::{Gate, OwnedEvent};
use crate::boundary::queue::Queue;
use crate::boundary::side_queue::SideQueue;
use crate::error::Result;
use crate::log::debug;
use clreplay_format::AllocationKind;

/// A dispatch that waits between its gates. Both open when they are dropped, so that no failure here can hold up the
/// application.
pub struct Recording {
    pub description: Description,
    pub queue: Queue,
    /// The events that the kernel waits for, apart from `start`.
    pub prerequisites: Vec<OwnedEvent>,
    pub kernel_event: OwnedEvent,
    /// Waits for an event, and says whether it succeeded.
    pub wait_for: fn(&OwnedEvent) -> bool,
    pub start: Gate,
    pub finish: Gate,
}

impl Recording {
    pub fn run(self, recorder: &Recorder) {
        let Self { description, queue, prerequisites, kernel_event, wait_for, start, finish } = self;
        let number = description.dispatch.origin.dispatch;
        debug!("dispatch {number}: behind its start gate, waiting for earlier commands");

        if !prerequisites.iter().all(wait_for) {
            debug!("dispatch {number}: an event that it waits for has failed, so it never runs");
        } else if recorder.is_capturing() {
            // A kernel with SVM atomics may be waiting for the host, and the host for another kernel.
            let talks_to_host = description.memory.iter().any(|memory| memory.kind() == AllocationKind::SvmAtomics);
            let _turn = if talks_to_host { None } else { Some(KernelTurn::take()) };

            record(recorder, description, &queue, || {
                debug!("dispatch {number}: opening the start gate");
                drop(start);
                wait_for(&kernel_event)
            });
        }

        debug!("dispatch {number}: opening the finish gate");
        drop(finish);
    }
}

/// Writes a capture that only says why the dispatch cannot be replayed.
pub fn record_refusal(recorder: &Recorder, mut description: Description, queue: &Queue, cause: &str) {
    description.dispatch.unsupported.push(cause.into());
    record(recorder, description, queue, || true);
}

/// Takes the two snapshots around `run_kernel`, which says whether the kernel succeeded.
fn record(recorder: &Recorder, description: Description, queue: &Queue, run_kernel: impl FnOnce() -> bool) {
    #[cfg(debug_assertions)]
    assert!(std::env::var_os("CLREPLAY_TEST_PANIC").is_none(), "the panic that CLREPLAY_TEST_PANIC asks for");

    let mut capture = CaptureWriter::new(recorder, description);
    if let Err(error) = take_snapshots(&mut capture, queue, run_kernel) {
        capture.discard();
        recorder.fail_to_capture(&capture.description.dispatch.launch.kernel, &error);
    }
}

fn take_snapshots(capture: &mut CaptureWriter, queue: &Queue, run_kernel: impl FnOnce() -> bool) -> Result<()> {
    let side_queue = SideQueue::new(queue.context, queue.device)?;
    let number = capture.description.dispatch.origin.dispatch;
    let selected = capture.description.selected;

    making_progress(|| {
        let earlier = capture.extend_history(&side_queue)?;
        if selected { capture.write_inputs(&side_queue, earlier) } else { Ok(()) }
    })?;

    if !run_kernel() {
        debug!("dispatch {number}: the kernel has failed, so it has no outputs");
    } else if selected {
        making_progress(|| capture.write_outputs(&side_queue))?;
    }
    Ok(())
}
