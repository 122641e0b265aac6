//! Records one dispatch: its inputs before the kernel may start, its outputs before anything after it may.

use super::answer::Answer;
use super::capture_writer::CaptureWriter;
use super::carry_over::Step;
use super::checking::deadline::{Deadline, Timed};
use super::checking::review::{keep_first_refusal, review};
use super::describe::Description;
use super::kernel_turn::KernelTurn;
use super::lazy_gate::Opener;
use super::recorder::Recorder;
use super::scheduler::{Ticket, making_progress};
use crate::boundary::event::OwnedEvent;
use crate::boundary::queue::Queue;
use crate::boundary::side_queue::SideQueue;
use crate::error::Result;
use crate::log::debug;
use crate::objects::contexts::ContextUser;
use clreplay_format::AllocationKind;
use clreplay_protocol::Observation;
use std::time::Duration;

/// An enqueue that takes longer than this may be waiting for its kernel, and so for the recording.
const BLOCKING_ENQUEUE: Duration = Duration::from_millis(20);

/// A dispatch that is about to be enqueued. Its gates open when they are dropped, so that no failure here can hold up
/// the application.
pub struct Recording {
    pub description: Description,
    pub queue: Queue,
    /// The events that the kernel waits for, apart from `start`.
    pub prerequisites: Vec<OwnedEvent>,
    /// Whether the application puts its enqueue off until `start` has opened.
    pub is_awaited: bool,
    pub answer: Answer,
    /// Waits for an event, and says whether it succeeded.
    pub wait_for: fn(&OwnedEvent) -> bool,
    pub start: Opener,
    pub ticket: Ticket,
    pub step: Step,
    pub finish: Opener,
    pub context: ContextUser,
}

impl Recording {
    pub fn run(self, recorder: &'static Recorder) {
        let number = self.description.dispatch.origin.dispatch;
        debug!("dispatch {number}: behind its start gate, waiting for earlier commands");
        if !self.is_awaited && self.is_rejected_at_once() {
            return;
        }
        if !self.prerequisites.iter().all(self.wait_for) {
            debug!("dispatch {number}: an event that it waits for has failed, so it never runs");
            return;
        }
        if !recorder.is_capturing() {
            return;
        }

        // A kernel with SVM atomics may be waiting for the host, and the host for another kernel.
        let talks_to_host = self.description.memory.iter().any(|memory| memory.kind() == AllocationKind::SvmAtomics);
        let _turn = if talks_to_host { None } else { Some(KernelTurn::take()) };

        let mut capture = CaptureWriter::new(recorder, self.description, Some(self.step));
        let inputs = store_inputs(&mut capture, &self.queue).and_then(|side_queue| {
            let deadline = start_deadline(recorder, &capture, &self.queue, &self.answer)?;
            Ok((side_queue, deadline))
        });

        debug!("dispatch {number}: opening the start gate");
        drop(self.start);
        self.ticket.announce_inputs();
        let Some(kernel_event) = self.answer.kernel_event() else { return capture.withdraw() };

        let stored = inputs.and_then(|(side_queue, deadline)| {
            let has_succeeded = (self.wait_for)(kernel_event);
            let is_checked = deadline.is_some();
            drop(deadline);

            if has_succeeded && is_checked {
                return making_progress(|| review(recorder, &mut capture, &side_queue));
            }
            if has_succeeded {
                return store_outputs(&mut capture, &side_queue);
            }
            debug!("dispatch {number}: the kernel has failed, so it has no outputs");
            if is_checked {
                recorder.observe(Observation::KernelFailed { folder: capture.name() });
            }
            Ok(())
        });
        capture.conclude(stored);

        debug!("dispatch {number}: opening the finish gate");
        drop(self.finish);
        drop(self.context);
    }

    /// Waits for the driver's answer, unless the enqueue seems to wait for us. The prerequisites of a rejected call
    /// may never end, so until then they are only watched.
    fn is_rejected_at_once(&self) -> bool {
        while !self.answer.arrives_within(BLOCKING_ENQUEUE) {
            if self.prerequisites.iter().all(OwnedEvent::has_ended) {
                return false;
            }
        }
        self.answer.kernel_event().is_none()
    }
}

/// Writes a capture that only says why the dispatch cannot be replayed.
pub fn record_refusal(recorder: &Recorder, mut description: Description, queue: &Queue, cause: &str) {
    description.dispatch.unsupported.push(cause.into());

    let mut capture = CaptureWriter::new(recorder, description, None);
    let stored = store_inputs(&mut capture, queue).and_then(|side_queue| store_outputs(&mut capture, &side_queue));
    if stored.is_ok() && recorder.extras.checking.is_some() && capture.description.selected {
        keep_first_refusal(recorder, &capture);
    }
    capture.conclude(stored);
}

/// Takes the first snapshot, and returns the queue for the second.
fn store_inputs(capture: &mut CaptureWriter, queue: &Queue) -> Result<SideQueue> {
    #[cfg(debug_assertions)]
    assert!(std::env::var_os("CLREPLAY_TEST_PANIC").is_none(), "the panic that CLREPLAY_TEST_PANIC asks for");

    let side_queue = SideQueue::new(queue.context, queue.device)?;
    making_progress(|| {
        let earlier = capture.extend_history(&side_queue)?;
        if capture.description.selected { capture.write_inputs(&side_queue, earlier) } else { Ok(()) }
    })?;
    Ok(side_queue)
}

/// For `check`: starts to keep the time of a kernel whose inputs are stored.
fn start_deadline(
    recorder: &'static Recorder,
    capture: &CaptureWriter,
    queue: &Queue,
    answer: &Answer,
) -> Result<Option<Deadline>> {
    let Some(timeout) = recorder.extras.checking.filter(|_| capture.description.selected) else { return Ok(None) };
    let kernel = Timed { folder: capture.name(), device: queue.device, answer: answer.clone(), timeout };
    Deadline::start(recorder, kernel).map(Some)
}

fn store_outputs(capture: &mut CaptureWriter, side_queue: &SideQueue) -> Result<()> {
    if capture.description.selected { making_progress(|| capture.write_outputs(side_queue)) } else { Ok(()) }
}
