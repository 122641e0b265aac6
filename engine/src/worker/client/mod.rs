//! The parent's side: starts workers, keeps time, and turns their ends into errors.

mod exchange;

use super::drivers::Driver;
use super::heard::Heard;
use super::hindrance::Hindrance;
use super::messages::{Briefing, Detour, Failures, decode, encode};
use super::process::Process;
use super::roster::{Host, LIST_DEVICES, Roster, Seating};
use super::seat::Seat;
use super::task::Task;
use super::time_limits::TimeLimits;
use crate::basics::error::{Error, Result, WorkerError};
use crate::basics::status::Status;
use crate::run::device::{DeviceChoice, DeviceInfo};
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

pub use super::process::WORKER_ARGUMENT;

/// Runs kernels in a process of its own, so that a crash or a hang is an error and not the end of the caller.
///
/// The process starts when it is first needed, and again after a fault. It keeps contexts, built programs and buffers
/// from one dispatch to the next, and ends when this value is dropped. What kernels print goes to standard error.
/// A driver that does not load beside the others gets a process of its own.
pub struct Worker {
    /// None stands for the calling program, whose file may be replaced while it runs.
    program: Option<PathBuf>,
    /// Variables that its process gets on top of ours.
    environment: Vec<(OsString, OsString)>,
    /// Whether what its kernels and compilers print is dropped.
    is_quiet: bool,
    /// The drivers that its processes may load.
    drivers: Vec<Driver>,
    /// It is taken only when a task needs it.
    roster: Option<Roster>,
    processes: BTreeMap<Host, Process>,
    /// The process that gets the next task, which is likely to need the same device as the last.
    host: Host,
    pub(crate) limits: TimeLimits,
    /// Once this is set, any task ends as it would at the deadline.
    pub(crate) stop: Option<Arc<AtomicBool>>,
    /// How many copies of it may work at once, if that was asked for.
    pub(crate) jobs: Option<NonZero<usize>>,
    seat: Option<Arc<Seat>>,
    /// Whether it only assists the worker that draws the verdicts.
    is_sibling: bool,
    /// The time of its slowest kernel since this was last taken.
    pub(crate) longest_kernel: Duration,
    /// The operation under way, if its tasks may share what they read of today's sources.
    operation: Option<u64>,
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
        Self {
            program: None,
            environment: Vec::new(),
            is_quiet: false,
            drivers: Driver::registered(),
            roster: None,
            processes: BTreeMap::new(),
            host: None,
            limits,
            stop: None,
            jobs: None,
            seat: None,
            is_sibling: false,
            longest_kernel: Duration::ZERO,
            operation: None,
        }
    }

    /// Gives up on a kernel after this long. Builds do not count.
    pub fn with_timeout(mut self, timeout: Duration) -> Self {
        self.limits.timeout = timeout;
        self
    }

    /// Lets `validate`, `check`, `coverage` and `reduce` do this many things at once, each in a process of its
    /// own. The default is one for each core, as far as memory allows.
    pub fn with_jobs(mut self, jobs: NonZero<usize>) -> Self {
        self.jobs = Some(jobs);
        self
    }

    /// Does an operation, during which a change to today's sources or headers may go unseen.
    pub(crate) fn with_sources_read_once<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        static OPERATIONS: AtomicU64 = AtomicU64::new(0);
        let outer = self.operation.replace(OPERATIONS.fetch_add(1, Ordering::Relaxed));
        let result = work(self);
        self.operation = outer;
        result
    }

    /// Another worker like this one, whose process has these variables too. They alone decide which drivers it has.
    pub(crate) fn sibling(&self, environment: Vec<(OsString, OsString)>) -> Self {
        Self {
            program: self.program.clone(),
            environment,
            drivers: Vec::new(),
            limits: self.limits,
            stop: self.stop.clone(),
            seat: self.seat.clone(),
            is_sibling: true,
            operation: self.operation,
            ..Self::of_this_program()
        }
    }

    /// Another worker with the same devices, for runs that the user did not ask to see. The devices of a further
    /// driver come after those.
    pub(crate) fn quiet_twin(&self, further: Option<PathBuf>) -> Self {
        let drivers = self.drivers.iter().cloned().chain(further.map(Driver)).collect();
        Self { is_quiet: true, drivers, ..self.sibling(self.environment.clone()) }
    }

    /// Another worker with the very same devices, which it need not look for again.
    pub(crate) fn copy(&self) -> Self {
        let Self { is_quiet, drivers, roster, host, .. } = self;
        let (drivers, roster, host) = (drivers.clone(), roster.clone(), host.clone());
        Self { is_quiet: *is_quiet, drivers, roster, host, ..self.sibling(self.environment.clone()) }
    }

    /// A copy that runs beside others.
    pub(crate) fn copy_in(&self, seat: &Arc<Seat>) -> Self {
        Self { seat: Some(Arc::clone(seat)), is_sibling: false, ..self.copy() }
    }

    /// Gives the processes that it starts from now on one more variable.
    pub(crate) fn set_variable(&mut self, name: &str, value: &str) {
        self.environment.push((name.into(), value.into()));
    }

    /// Ends the process of the last task. The next one there starts a fresh one.
    pub(crate) fn retire(&mut self) {
        self.processes.remove(&self.host);
    }

    pub(crate) fn retire_all(&mut self) {
        self.processes.clear();
    }

    pub(crate) fn perform<T: Task>(&mut self, task: &T) -> Answer<T::Output> {
        let mut heard = Heard::default();
        let outcome = self.perform_and_listen(task, &mut heard);
        self.longest_kernel = self.longest_kernel.max(heard.longest_kernel);
        Answer { device: heard.device, outcome }
    }

    fn perform_and_listen<T: Task>(&mut self, task: &T, heard: &mut Heard) -> Result<T::Output> {
        let task = format!("{}\n{}", T::NAME, encode(task)?);
        let mut failures = Failures::new();
        let line = loop {
            self.check_seat()?;
            let briefing = Briefing { failures: failures.clone(), seating: self.seating(), operation: self.operation };
            let answer = self.request(&task, briefing, heard);
            if self.takes_a_detour(&answer, heard) {
                continue;
            }
            if let Some(hindrance) = heard.possible_hindrance(&answer) {
                self.blame_the_others(hindrance);
            }
            self.check_seat()?;

            let Some((venture, cause)) = heard.failed_venture(&answer) else { break answer? };
            log::debug!("{venture} failed: {cause}; starting the task again without that");
            failures.insert(venture, cause);
            self.retire();
        };
        let outcome: Result<T::Output> = decode(&line)?;

        // After a fault, a GPU's context fails every call.
        if heard.ran_kernel && outcome.as_ref().is_err_and(|error| error.status() == Status::CannotReplay) {
            self.retire();
        }
        outcome
    }

    fn blame_the_others(&mut self, mut hindrance: Hindrance) {
        if self.is_sibling {
            hindrance.time_out = None;
        }
        if self.seat.as_ref().is_some_and(|seat| seat.blame_the_others(hindrance)) {
            self.retire();
        }
    }

    fn seating(&self) -> Seating {
        match &self.roster {
            Some(roster) => roster.seating_in(&self.host),
            None if self.drivers.len() > 1 => Seating::MayLackDrivers,
            None => Seating::Alone,
        }
    }

    /// Whether a task must be sent again, to the process that this has made the next.
    fn takes_a_detour(&mut self, answer: &Result<String>, heard: &Heard) -> bool {
        if let (Some(Detour::ToDevice(index)), Some(roster)) = (heard.detour, &self.roster) {
            self.host = roster.host_of(index);
            return true;
        }

        // Two drivers may also bring each other down as they load.
        let crashed_early = heard.device.is_none() && matches!(answer, Err(Error::Worker(WorkerError::Crashed { .. })));
        if !matches!(self.seating(), Seating::MayLackDrivers) || (heard.detour.is_none() && !crashed_early) {
            return false;
        }
        let roster = Roster::take(&self.drivers.clone(), |host| self.devices_in(host));
        self.processes.retain(|host, _| roster.has_devices_in(host));
        self.host = roster.host_of(0);
        self.roster = Some(roster);
        true
    }

    /// The devices that one process finds. One that fails has none.
    fn devices_in(&mut self, host: &Host) -> Vec<DeviceInfo> {
        self.host = host.clone();
        let briefing = Briefing { failures: Failures::new(), seating: Seating::Alone, operation: self.operation };
        let line = self.request(&format!("{LIST_DEVICES}\nnull\n"), briefing, &mut Heard::default());
        line.and_then(|line| decode::<Result<_>>(&line)?).unwrap_or_default()
    }

    /// The error for a deadline that has passed, or for a stop.
    pub(crate) fn check_time(&self) -> Result<()> {
        if self.limits.is_past_deadline() || self.is_stopped() { Err(WorkerError::BudgetSpent.into()) } else { Ok(()) }
    }

    /// Nobody looks at this error, which only ends a void job quickly.
    fn check_seat(&self) -> Result<()> {
        if self.seat.as_ref().is_some_and(|seat| seat.is_void()) {
            Err(WorkerError::BudgetSpent.into())
        } else {
            Ok(())
        }
    }

    fn is_stopped(&self) -> bool {
        self.check_seat().is_err() || self.stop.as_ref().is_some_and(|stop| stop.load(Ordering::Relaxed))
    }
}
