//! The failure that is being explained.

use super::lab::Lab;
use super::scrutiny::{Liberty, Scrutiny};
use super::setup::Setup;
use super::trial::{Outcome, Trial};
use crate::basics::error::Result;
use crate::results::cause::{Cause, CauseKind};
use crate::run::device::DeviceChoice;
use crate::run::source_line::SourceLine;
use clreplay_instrument::LibertyKind;
use clreplay_reflect::calls_any;

/// The runs in which a result must repeat to count as steady.
const LEAST_RUNS: u32 = 3;

#[derive(Clone)]
pub(super) struct Case {
    pub setup: Setup,
    pub device: DeviceChoice,
    /// How it fails.
    pub failure: Trial,
    /// Whether its outputs change from run to run.
    pub varies: bool,
    /// Whether they repeat in one process, and are others in the next.
    pub varies_by_process: bool,
    /// Whether it has not failed again. Then no run that passes shows anything.
    pub is_rare: bool,
    pub runs: u32,
    /// What its text leaves open.
    pub scrutiny: Result<Scrutiny>,
}

impl Case {
    /// Finds out whether a failure repeats. The validation has made `runs` runs.
    pub(super) fn open(lab: &mut Lab, setup: Setup, device: DeviceChoice, first: Trial, runs: u32) -> Self {
        let runs = runs.max(LEAST_RUNS);
        let mut failure = lab.telling_builds_apart(lab.here, &setup, first);
        let mut varies = failure.outcome == Outcome::Varies;
        let mut varies_by_process = false;
        let mut is_rare = false;

        if failure.has_outputs() {
            let again = lab.trial(&format!("{runs} more runs, in another process"), &setup, runs);
            varies |= again.outcome != Outcome::Differs;
            is_rare = again.passes();
            // The validation's hashes may be of another kind.
            let as_numbers = |trial: &Trial| {
                format!("{:?}", trial.failing().map(|arg| (arg.differing, &arg.places)).collect::<Vec<_>>())
            };
            varies_by_process = !varies && failure.error().is_none() && as_numbers(&failure) != as_numbers(&again);
            if !varies || (failure.error().is_some() && !is_rare) {
                failure = again;
            }
        }
        let scrutiny = lab.scrutinize(lab.here, &setup, false);
        Self { setup, device, failure, varies, varies_by_process, is_rare, runs, scrutiny }
    }

    pub(super) fn is_steady(&self) -> bool {
        !self.varies && !self.varies_by_process
    }

    /// Whether the capture was made on this very device and driver.
    pub(super) fn is_at_home(&self) -> bool {
        self.device.captured_driver.is_some() && self.device.captured_driver == self.device.driver
    }

    pub(super) fn liberties(&self) -> impl Iterator<Item = &Liberty> {
        self.scrutiny.iter().flat_map(|scrutiny| &scrutiny.liberties)
    }

    pub(super) fn liberty(&self, kind: LibertyKind) -> Option<&Liberty> {
        self.liberties().find(|liberty| liberty.kind == kind)
    }

    pub(super) fn line_of(&self, liberty: &Liberty) -> SourceLine {
        self.setup.line(&liberty.file, liberty.line)
    }

    /// Whether it has atomics whose order may show.
    pub(super) fn order_matters(&self) -> bool {
        if self.scrutiny.is_ok() {
            return self.liberty(LibertyKind::Order).is_some();
        }
        calls_any(&self.setup.dispatch, |name| name.starts_with("atomic_") || name.starts_with("atom_")) == Some(true)
    }

    /// The cause `order`, on the line of the first such atomic.
    pub(super) fn blame_order(&self, message: &str) -> Cause {
        let at = self.liberty(LibertyKind::Order).map(|liberty| self.line_of(liberty));
        Cause::new(CauseKind::Order, message).at(at.unwrap_or_default())
    }
}
