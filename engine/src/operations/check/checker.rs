//! Runs the checks of one dispatch, each where it is judged best.

use super::case::{Case, Checked, OpenCaseTask};
use super::on_device::DeviceCheckTask;
use super::on_oclgrind::{Accesses, Simulator};
use crate::basics::error::{Error, Result, WorkerError};
use crate::basics::status::Status;
use crate::operations::assignment::SentAssignment;
use crate::results::check::Check;
use crate::results::dispatch::Findings;
use crate::results::fault::{Fault, FaultKind};
use crate::run::variant::Variant;
use crate::worker::client::{Answer, Worker};

/// Keeps what the checks of several dispatches share.
pub(in crate::operations) struct Checker {
    checks: Vec<Check>,
    simulator: Simulator,
}

impl Checker {
    /// With no checks named, it runs all.
    pub(in crate::operations) fn new(checks: &[Check]) -> Self {
        let is_wanted = |check: &Check| checks.is_empty() || checks.contains(check);
        Self { checks: Check::ALL.into_iter().filter(is_wanted).collect(), simulator: Simulator::default() }
    }

    /// The answer has faults, the checks that ran, and a warning for each that did not.
    pub(in crate::operations) fn check(
        &mut self,
        worker: &mut Worker,
        sent: &SentAssignment,
        variant: &Variant,
    ) -> Answer<Findings> {
        let goes_to_oclgrind = self.checks.iter().any(is_for_oclgrind);
        let task = OpenCaseTask { assignment: sent.clone(), variant: variant.clone(), goes_to_oclgrind };
        let opened = worker.perform(&task);
        let outcome = opened.outcome.and_then(|(case, findings)| self.check_case(worker, &case, findings));
        Answer { device: opened.device, outcome }
    }

    fn check_case(&mut self, worker: &mut Worker, case: &Case, mut findings: Findings) -> Result<Findings> {
        let (on_oclgrind, on_device): (Vec<_>, Vec<_>) = self.checks.iter().partition(|check| is_for_oclgrind(check));

        let runs_plainly = self.checks == Check::ALL;
        let task = DeviceCheckTask { case: case.clone(), checks: on_device.clone(), runs_plainly };
        let mut failure = None;
        let mut checked =
            worker.perform(&task).outcome.unwrap_or_else(|error| cut_short(failure.insert(error), &on_device));
        if !checked.faults.is_empty() {
            // What was not instrumented may have written anywhere.
            worker.retire();
        }

        let mut accesses = Accesses::None;
        if self.checks.contains(&Check::Bounds) {
            accesses = if checked.has_run(Check::Bounds) { Accesses::Misaligned } else { Accesses::All };
        }
        let simulated = self.simulator.check(worker, case, &on_oclgrind, accesses, &checked.touches)?;
        // Where a barrier is missing, reading too early is the race itself.
        let races = simulated.faults.iter().filter(|fault| fault.kind == FaultKind::Race);
        let raced: Vec<_> = races.filter_map(|race| race.argument.as_ref()).collect();
        let is_raced = |fault: &Fault| fault.argument.as_ref().is_some_and(|name| raced.contains(&name));
        checked.faults.retain(|fault| fault.kind != FaultKind::Uninitialized || !is_raced(fault));
        checked.add(simulated);

        // A fault may well be why the device failed.
        if let Some(error) = failure.filter(|error| checked.faults.is_empty() || error.status() != Status::CannotReplay)
        {
            return Err(error);
        }
        if checked.lacks_clang && checked.runs.is_empty() && checked.faults.is_empty() {
            return Err(Error::Device(format!("no check could run: {}", clreplay_instrument::Error::NoClang)));
        }
        checked.faults.sort_by(|one, other| one.order().cmp(&other.order()));
        checked.runs.sort_by_key(|run| run.check);
        findings.warnings.extend(checked.warnings);
        findings.notes.extend(checked.notes);
        Ok(Findings { faults: checked.faults, checks: Some(checked.runs), ..findings })
    }
}

fn is_for_oclgrind(check: &Check) -> bool {
    matches!(check, Check::Races | Check::Barriers)
}

/// What is known after an error has ended the checks on the device.
fn cut_short(error: &Error, checks: &[Check]) -> Checked {
    let kind = match error {
        Error::Worker(WorkerError::KernelCrashed { .. }) => Some(FaultKind::Crash),
        Error::Worker(WorkerError::KernelTimedOut(_)) => Some(FaultKind::Hang),
        _ => None,
    };
    let mut checked = Checked::default();
    checked.faults.extend(kind.map(|kind| Fault::new(kind, error.to_string().replace('\n', "; "))));
    checked.could_not(checks, "the kernel does not run to its end on the device");
    checked
}
