//! The parent's side: starts workers, keeps time, and turns their ends into errors.

use super::messages::{Failures, News, decode, encode};
use super::process::{Process, Silence};
use super::task::Task;
use crate::basics::error::{Error, Result, WorkerError};
use crate::basics::status::Status;
use crate::os;
use crate::run::device::DeviceChoice;
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::{Duration, Instant};

pub use super::process::WORKER_ARGUMENT;

/// The limit for builds and transfers, which the time-out leaves aside. Some real programs build for many minutes.
const LONGEST_PREPARATION: Duration = Duration::from_secs(3600);

/// Runs kernels in a process of its own, so that a crash or a hang is an error and not the end of the caller.
///
/// The process starts when it is first needed, and again after a fault. It keeps contexts, built programs and buffers
/// from one dispatch to the next, and ends when this value is dropped. What kernels print goes to standard error.
pub struct Worker {
    /// None stands for the calling program, whose file may be replaced while it runs.
    program: Option<PathBuf>,
    /// Variables that its process gets on top of ours.
    environment: Vec<(OsString, OsString)>,
    process: Option<Process>,
    pub(crate) limits: TimeLimits,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct TimeLimits {
    /// The time for one run of a kernel.
    pub timeout: Duration,
    /// The moment that ends any task, builds included.
    pub deadline: Option<Instant>,
}

impl TimeLimits {
    pub(crate) fn is_past_deadline(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// How long to wait for the next message.
    fn patience(&self, in_kernel: bool) -> Duration {
        let limit = if in_kernel { self.timeout } else { LONGEST_PREPARATION };
        match self.deadline {
            Some(deadline) => limit.min(deadline.saturating_duration_since(Instant::now())),
            None => limit,
        }
    }
}

/// What came of a task.
pub(crate) struct Answer<T> {
    /// The device that it was on, if it got that far.
    pub device: Option<DeviceChoice>,
    pub outcome: Result<T>,
}

impl<T> Answer<T> {
    pub(crate) fn map<U>(self, convert: impl FnOnce(T) -> U) -> Answer<U> {
        Answer { device: self.device, outcome: self.outcome.map(convert) }
    }
}

/// What a worker has said about the task under way.
#[derive(Default)]
struct Heard {
    device: Option<DeviceChoice>,
    in_kernel: bool,
    ran_kernel: bool,
    exceeded_limit: Option<String>,
    kernel_limit: Option<Duration>,
    /// The last venture that it began. A kernel that wrote astray may bring the worker down only later.
    venture: Option<String>,
    venture_failure: Option<String>,
}

impl Heard {
    /// The venture that kept a task from its answer, with the first line of the cause.
    fn failed_venture(&self, answer: &Result<String>) -> Option<(String, String)> {
        let cause = match answer {
            Ok(_) => self.venture_failure.clone()?,
            Err(Error::Worker(WorkerError::BudgetSpent)) => return None,
            Err(error) => error.to_string(),
        };
        Some((self.venture.clone()?, cause.lines().next().unwrap_or_default().into()))
    }
}

impl Worker {
    /// The default time that one run of a kernel may take.
    pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

    /// A worker that runs as `program`: the `clreplay` executable of this version, or any program that calls
    /// [`serve_worker`](crate::serve_worker) when its argument is [`WORKER_ARGUMENT`].
    pub fn new(program: impl Into<PathBuf>) -> Self {
        Self { program: Some(program.into()), ..Self::of_this_program() }
    }

    /// A worker that runs as the calling program, which must then serve as one.
    pub fn of_this_program() -> Self {
        let limits = TimeLimits { timeout: Self::DEFAULT_TIMEOUT, deadline: None };
        Self { program: None, environment: Vec::new(), process: None, limits }
    }

    /// Gives up on a kernel after this long. Builds do not count.
    pub fn with_timeout(mut self, timeout: Duration) -> Self {
        self.limits.timeout = timeout;
        self
    }

    /// Another worker like this one, whose process has these variables too.
    pub(crate) fn sibling(&self, environment: Vec<(OsString, OsString)>) -> Self {
        Self { program: self.program.clone(), environment, process: None, limits: self.limits }
    }

    /// Ends its process. The next task starts a fresh one.
    pub(crate) fn retire(&mut self) {
        self.process = None;
    }

    pub(crate) fn perform<T: Task>(&mut self, task: &T) -> Answer<T::Output> {
        let mut heard = Heard::default();
        let outcome = self.perform_and_listen(task, &mut heard);
        Answer { device: heard.device, outcome }
    }

    fn perform_and_listen<T: Task>(&mut self, task: &T, heard: &mut Heard) -> Result<T::Output> {
        let task = format!("{}\n{}", T::NAME, encode(task)?);
        let mut failures = Failures::new();
        let line = loop {
            let answer = self.request(&(task.clone() + &encode(&failures)?), heard);
            let Some((venture, cause)) = heard.failed_venture(&answer) else { break answer? };
            log::debug!("{venture} failed: {cause}; starting the task again without that");
            failures.insert(venture, cause);
            self.process = None;
        };
        let outcome: Result<T::Output> = decode(&line)?;

        // After a fault, a GPU's context fails every call.
        if heard.ran_kernel && outcome.as_ref().is_err_and(|error| error.status() == Status::CannotReplay) {
            self.process = None;
        }
        outcome
    }

    /// Sends a request, and returns the line with its result.
    fn request(&mut self, request: &str, heard: &mut Heard) -> Result<String> {
        loop {
            *heard = Heard::default();
            let mut process = match self.process.take() {
                Some(process) => process,
                None => Process::start(&self.program.clone().unwrap_or_else(os::this_program), &self.environment)?,
            };

            match self.converse(&mut process, request, heard) {
                Ok(line) => {
                    process.has_run_kernels |= heard.ran_kernel;
                    self.process = Some(process);
                    return Ok(line);
                }
                // An earlier kernel may be to blame, so only a crash in a fresh worker counts.
                Err(Silence::Crashed) if process.has_run_kernels => {
                    log::debug!("a worker that has run other kernels crashed; trying again in a fresh one");
                }
                Err(Silence::Crashed) => return Err(crash(heard, process.end())),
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
            let line = process.receive(self.limits_after(heard).patience(heard.in_kernel))?;
            match decode(&line).map_err(|_| Silence::Crashed)? {
                News::Chose(device) => heard.device = Some(device),
                News::ExceedsLimit(limit) => heard.exceeded_limit = Some(limit),
                News::KernelLimit(limit) => heard.kernel_limit = limit,
                News::Venturing(name) => heard.venture = Some(name),
                News::VentureFailed(cause) => heard.venture_failure = Some(cause),
                News::KernelStarted => {
                    heard.in_kernel = true;
                    heard.ran_kernel = true;
                }
                // A launch that the driver rejects ends without having started.
                News::KernelEnded => {
                    heard.in_kernel = false;
                    heard.ran_kernel = true;
                }
                News::Done => return process.receive(LONGEST_PREPARATION),
            }
        }
    }

    fn limits_after(&self, heard: &Heard) -> TimeLimits {
        TimeLimits { timeout: self.limits.timeout.min(heard.kernel_limit.unwrap_or(Duration::MAX)), ..self.limits }
    }

    fn time_out(&self, heard: &Heard) -> WorkerError {
        if self.limits.is_past_deadline() {
            return WorkerError::BudgetSpent;
        }
        if heard.in_kernel {
            WorkerError::KernelTimedOut(self.limits_after(heard).timeout)
        } else {
            WorkerError::DriverTimedOut(LONGEST_PREPARATION)
        }
    }
}

fn crash(heard: &Heard, status: String) -> Error {
    let crash = if heard.in_kernel { WorkerError::KernelCrashed { status } } else { WorkerError::Crashed { status } };
    match &heard.exceeded_limit {
        Some(limit) => Error::Device(format!("{crash}\n{limit}\ntry another device: clreplay devices")),
        None => crash.into(),
    }
}
