//! One worker of several, and what a run in it comes to.

use super::tasks::{BuildTask, RecordTask, SentProgram};
use crate::basics::error::{Error, Result, WorkerError};
use crate::basics::wording::{complaints, first_line};
use crate::operations::assignment::SentAssignment;
use crate::operations::check::{Checker, fit_to_oclgrind};
use crate::results::reduction::FailureKind;
use crate::rules::criteria::Rules;
use crate::run::build_steps::switch_optimization;
use crate::run::device::{DeviceInfo, DriverInfo};
use crate::run::oclgrind::is_oclgrind;
use crate::suite::entry::SentEntry;
use crate::suite::packed::{Blob, PackedCapture};
use crate::worker::client::Worker;
use crate::worker::task::Task;
use clreplay_format::{Capture, Data, Program};
use clreplay_replay::Overrun;
use std::time::{Duration, Instant};

/// A way to run a dispatch: on a device, with its own optimization or with the other.
#[derive(Clone)]
pub(super) struct Side {
    pub device: DeviceInfo,
    pub is_reoptimized: bool,
}

impl Side {
    pub(super) fn on(device: &DeviceInfo) -> Self {
        Self { device: device.clone(), is_reoptimized: false }
    }

    /// Oclgrind cannot run all that its own optimizer makes.
    pub(super) fn as_a_reference(device: &DeviceInfo) -> Self {
        Self { device: device.clone(), is_reoptimized: is_oclgrind(&device.record) }
    }

    pub(super) fn reoptimized(&self) -> Self {
        Self { is_reoptimized: true, ..self.clone() }
    }

    pub(super) fn is_same(&self, other: &Self) -> bool {
        self.device.index == other.device.index && self.is_reoptimized == other.is_reoptimized
    }

    pub(super) fn is_simulated(&self) -> bool {
        is_oclgrind(&self.device.record)
    }

    /// The capture with the options of this side.
    pub(super) fn version_of(&self, capture: &Capture) -> Capture {
        let mut capture = capture.clone();
        if self.is_reoptimized && self.is_simulated() {
            fit_to_oclgrind(&mut capture.dispatch);
        } else if self.is_reoptimized {
            switch_optimization(&mut capture.dispatch.program);
        }
        capture
    }

    pub(super) fn assignment(&self, capture: &Capture, rules: &Rules) -> Result<SentAssignment> {
        let entry = SentEntry::Memory(Box::new(PackedCapture::new(self.version_of(capture))?));
        Ok(SentAssignment { entry, device: Some(self.device.index.to_string()), rules: rules.clone() })
    }

    pub(super) fn program(&self, capture: &Capture) -> Result<SentProgram> {
        SentProgram::new(&self.version_of(capture).dispatch, self.device.index)
    }

    /// Its name, where it runs this program.
    pub(super) fn name(&self, program: &Program) -> String {
        if self.is_simulated() {
            return self.device.record.driver.clone();
        }
        let driver = DriverInfo::of(&self.device.record).map(|driver| driver.to_string()).unwrap_or_default();
        if self.is_reoptimized { format!("{driver} {}", switch_optimization(&mut program.clone())) } else { driver }
    }
}

/// A run that has come to its end.
pub(super) struct Run {
    /// The dispatch, with the run's outputs as its recorded ones.
    pub capture: Capture,
    pub overruns: Vec<Overrun>,
    /// With all that the driver does at a launch, such as compiling for its groups.
    pub time: Duration,
}

/// Why a run has no outputs.
#[derive(Clone)]
pub(super) struct Breakdown {
    pub kind: FailureKind,
    pub error: Error,
}

impl Breakdown {
    /// Whether it is the same failure as another. A build may have lost further errors, and may not have gained any.
    pub(super) fn is_like(&self, original: &Self) -> bool {
        let [ours, theirs] = [self, original].map(Self::signature);
        self.kind == original.kind && ours.first() == theirs.first() && ours.iter().all(|line| theirs.contains(line))
    }

    /// A signal, or messages without their lines and sizes.
    fn signature(&self) -> Vec<String> {
        let lines = match &self.error {
            Error::Worker(WorkerError::KernelCrashed { status } | WorkerError::Crashed { status }) => {
                vec![status.clone()]
            }
            Error::Worker(_) => Vec::new(),
            error if self.kind == FailureKind::Build => complaints(error),
            error => vec![first_line(error)],
        };
        lines.iter().map(|line| line.replace(|letter: char| letter.is_ascii_digit(), "")).collect()
    }

    pub(super) fn in_words(&self) -> String {
        match (&self.error, self.kind) {
            (Error::Worker(WorkerError::Crashed { status }), FailureKind::Build) => {
                format!("the build crashes with {status}")
            }
            (Error::Worker(WorkerError::KernelTimedOut(_)), _) => "the kernel does not finish".into(),
            (error, FailureKind::Build) => format!("the build fails: {}", complaints(error)[0]),
            (error, _) => first_line(error),
        }
    }
}

pub(super) type Outcome = std::result::Result<Run, Breakdown>;

pub(super) struct Lane {
    pub worker: Worker,
    pub checker: Checker,
    /// The user's limit for a kernel.
    timeout: Duration,
}

impl Lane {
    pub(super) fn new(worker: Worker) -> Self {
        Self { timeout: worker.limits.timeout, worker, checker: Checker::new(&[]) }
    }

    pub(super) fn copy(&self) -> Self {
        Self { timeout: self.timeout, ..Self::new(self.worker.copy()) }
    }

    /// Gives up on the kernels that follow after this long, or after the user's limit if that is less.
    pub(super) fn wait_at_most(&mut self, patience: Duration) {
        self.worker.limits.timeout = patience.min(self.timeout);
    }

    /// The inner error is the dispatch's or the device's. The outer one ends the work.
    pub(super) fn perform<T: Task>(&mut self, task: &T) -> Result<Result<T::Output>> {
        unless_fatal(self.worker.perform(task).outcome)
    }

    pub(super) fn run(&mut self, side: &Side, capture: &Capture, guard: bool) -> Result<Outcome> {
        if let Err(error) = self.perform(&BuildTask(side.program(capture)?))? {
            return Ok(Err(Breakdown { kind: FailureKind::Build, error }));
        }

        let start = Instant::now();
        let recorded =
            match self.perform(&RecordTask { assignment: side.assignment(capture, &Rules::default())?, guard })? {
                Ok(recorded) => recorded,
                Err(error) => return Ok(Err(Breakdown { kind: kind_of(&error), error })),
            };

        let mut capture = capture.clone();
        let launch = &mut capture.dispatch.launch;
        for (arg, described) in launch.args.iter_mut().zip(recorded.args) {
            arg.type_name = described.type_name;
        }
        for (allocation, changed) in launch.allocations.iter_mut().zip(recorded.changed) {
            allocation.after = Some(changed.map_or(allocation.before.clone(), |Blob(bytes)| Data::Bytes(bytes)));
        }
        capture.dispatch.outputs_recorded = true;
        Ok(Ok(Run { capture, overruns: recorded.overruns, time: start.elapsed() }))
    }
}

/// Sets apart the errors that say nothing of the dispatch that was tried.
pub(super) fn unless_fatal<T>(outcome: Result<T>) -> Result<Result<T>> {
    use WorkerError::{BudgetSpent, CannotStart};
    match outcome {
        Err(error @ (Error::Worker(BudgetSpent | CannotStart { .. }) | Error::File { .. })) => Err(error),
        outcome => Ok(outcome),
    }
}

/// How a run has failed whose program builds.
pub(super) fn kind_of(error: &Error) -> FailureKind {
    match error.innermost() {
        Error::Worker(WorkerError::KernelCrashed { .. } | WorkerError::Crashed { .. }) => FailureKind::Crash,
        Error::Worker(WorkerError::KernelTimedOut(_)) => FailureKind::Hang,
        _ => FailureKind::Rejected,
    }
}
