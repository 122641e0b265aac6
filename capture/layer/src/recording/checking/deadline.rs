//! Ends the process if a kernel does not end in time. Nothing else can take a kernel off its device.

use crate::boundary::device;
use crate::boundary::types::Handle;
use crate::error::{LayerError, Result};
use crate::os::exit::kill_this_process;
use crate::os::threads::spawn_without_signals;
use crate::panics::catch_panic;
use crate::recording::answer::{Answer, AnswerSender};
use crate::recording::recorder::Recorder;
use clreplay_protocol::Observation;
use std::time::Duration;

const BETWEEN_LOOKS: Duration = Duration::from_millis(50);
/// How long a CPU's driver may take to start a kernel. It compiles some at their first launch.
const LONGEST_PREPARATION: Duration = Duration::from_secs(600);

/// Keeps time for as long as it lives.
pub struct Deadline {
    _running: AnswerSender,
}

/// A kernel that is free to run.
pub struct Timed {
    /// The name of its capture.
    pub folder: String,
    pub device: Handle,
    pub answer: Answer,
    pub timeout: Duration,
}

impl Deadline {
    pub fn start(recorder: &'static Recorder, kernel: Timed) -> Result<Self> {
        let (running, ended) = Answer::new();
        let keep_time = move || {
            if catch_panic(|| kernel.is_overdue_before(&ended)) == Some(true) {
                recorder.observe(Observation::TimedOut { folder: kernel.folder });
                kill_this_process();
            }
        };
        spawn_without_signals(keep_time).map_err(LayerError::NoThread)?;
        Ok(Self { _running: running })
    }
}

impl Timed {
    /// It counts its own waits and reads no clock, so the time for which a debugger stops the process does not count.
    fn is_overdue_before(&self, ended: &Answer) -> bool {
        let mut preparing = Duration::ZERO;
        let mut running = Duration::ZERO;
        while !ended.arrives_within(BETWEEN_LOOKS) {
            // Other drivers never say that a kernel is running.
            let is_waiting = self.answer.so_far().is_some_and(|event| !event.has_started());
            if is_waiting && preparing < LONGEST_PREPARATION && device::is_cpu(self.device) {
                preparing += BETWEEN_LOOKS;
            } else {
                running += BETWEEN_LOOKS;
            }
            if running > self.timeout {
                return true;
            }
        }
        false
    }
}
