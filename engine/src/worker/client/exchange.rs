//! One request to a worker's process, and the wait for its answer.

use super::Worker;
use crate::basics::error::{Result, WorkerError};
use crate::os;
use crate::worker::drivers::Driver;
use crate::worker::heard::Heard;
use crate::worker::messages::{Briefing, News, decode, encode};
use crate::worker::process::{Audience, Process, Silence};
use crate::worker::time_limits::{LONGEST_PREPARATION, TimeLimits};
use std::sync::Arc;
use std::time::Duration;

const LOOK_FOR_A_STOP: Duration = Duration::from_millis(100);

impl Worker {
    fn start(&self) -> Result<Process> {
        let mut environment = self.environment.clone();
        environment.extend(self.host.iter().flat_map(Driver::alone));
        let audience = match &self.seat {
            _ if self.is_quiet => Audience::Nobody,
            Some(seat) => Audience::Later(Arc::clone(seat)),
            None => Audience::User,
        };
        Process::start(&self.program.clone().unwrap_or_else(os::this_program), &environment, audience)
    }

    /// Sends a request, and returns the line with its result.
    pub(super) fn request(&mut self, task: &str, briefing: Briefing, heard: &mut Heard) -> Result<String> {
        let request = format!("{task}{}", encode(&briefing)?);
        loop {
            *heard = Heard::default();
            let mut process = match self.processes.remove(&self.host) {
                Some(process) => process,
                None => self.start()?,
            };

            match self.converse(&mut process, &request, heard) {
                Ok(line) => {
                    process.pass_on_its_words();
                    process.has_run_kernels |= heard.ran_kernel;
                    self.processes.insert(self.host.clone(), process);
                    return Ok(line);
                }
                // An earlier kernel may be to blame, so only a crash in a fresh worker counts.
                Err(Silence::Crashed) if process.has_run_kernels => {
                    log::debug!("a worker that has run other kernels crashed; trying again in a fresh one");
                }
                Err(Silence::Crashed) => return Err(heard.crash(process.end())),
                Err(Silence::TimedOut) => return Err(self.time_out(heard).into()),
            }
        }
    }

    fn converse(
        &self,
        process: &mut Process,
        request: &str,
        heard: &mut Heard,
    ) -> std::result::Result<String, Silence> {
        process.send(request)?;
        loop {
            let line = self.receive(process, self.limits_after(heard).patience(heard.is_in_kernel()))?;
            match decode(&line).map_err(|_| Silence::Crashed)? {
                News::Done => return process.receive(LONGEST_PREPARATION),
                News::Opening { is_cpu } => {
                    if let Some(seat) = &self.seat {
                        seat.note_device(is_cpu);
                    }
                }
                news => heard.note(news),
            }
        }
    }

    fn receive(&self, process: &mut Process, mut patience: Duration) -> std::result::Result<String, Silence> {
        while (self.stop.is_some() || self.seat.is_some()) && patience > LOOK_FOR_A_STOP {
            if self.is_stopped() {
                return Err(Silence::TimedOut);
            }
            if process.speaks_within(LOOK_FOR_A_STOP) {
                break;
            }
            patience -= LOOK_FOR_A_STOP;
        }
        process.receive(patience)
    }

    fn limits_after(&self, heard: &Heard) -> TimeLimits {
        TimeLimits { timeout: self.limits.timeout.min(heard.kernel_limit.unwrap_or(Duration::MAX)), ..self.limits }
    }

    fn time_out(&self, heard: &Heard) -> WorkerError {
        if self.check_time().is_err() {
            return WorkerError::BudgetSpent;
        }
        if heard.is_in_kernel() {
            WorkerError::KernelTimedOut(self.limits_after(heard).timeout)
        } else {
            WorkerError::DriverTimedOut(LONGEST_PREPARATION)
        }
    }
}
