//! What the other devices of this machine make of a dispatch.

use super::case::Case;
use super::lab::Lab;
use super::tracing::Side;
use super::trial::{Question, Trial};
use crate::run::device::{DeviceInfo, DriverInfo};
use crate::run::oclgrind::is_oclgrind;
use std::collections::BTreeSet;

const MOST_ASKED: usize = 3;
/// The work-items that Oclgrind runs in a few seconds.
const MOST_SIMULATED: u64 = 1 << 16;

pub(super) struct Witness {
    pub device: DeviceInfo,
    /// Whether the capture was made on it, with this driver.
    pub is_home: bool,
    pub trial: Trial,
}

impl Witness {
    pub(super) fn name(&self) -> String {
        format!("\"{}\"", self.device.record.name)
    }

    pub(super) fn side(&self, case: &Case) -> Side {
        Side { device: self.device.index, setup: case.setup.clone(), name: format!("on {}", self.name()) }
    }
}

/// Runs it on one device of each other driver, and first on the capture's own.
pub(super) fn hear_witnesses(lab: &mut Lab, case: &Case, devices: &[DeviceInfo]) -> Vec<Witness> {
    let is_home = |device: &DeviceInfo| DriverInfo::of(&device.record) == case.device.captured_driver;
    let mut others: Vec<_> =
        devices.iter().filter(|device| DriverInfo::of(&device.record) != case.device.driver).collect();
    let work_items: u64 = case.setup.work().global.iter().product();
    others
        .retain(|device| !is_oclgrind(&device.record) || (work_items <= MOST_SIMULATED && case.failure.has_outputs()));
    others.sort_by_key(|device| (!is_home(device), is_oclgrind(&device.record)));
    others.dedup_by_key(|device| DriverInfo::of(&device.record));
    if others.is_empty() {
        lab.note("on another device", "there is none here");
    }

    let mut witnesses = Vec::new();
    for device in others.into_iter().take(MOST_ASKED) {
        if is_oclgrind(&device.record) {
            lab.unmeasured.insert(device.index, "it is too slow for that".into());
        }
        let tried = format!("on \"{}\"", device.record.name);
        let trial = lab.trial_on(device.index, &tried, &case.setup, Question::Passes(1));
        if case.failure.has_failures_of(&trial) {
            lab.add_to_outcome("with the same values as the replay");
        }
        witnesses.push(Witness { device: device.clone(), is_home: is_home(device), trial });
    }
    witnesses
}

/// The number of platforms that give the capture's outputs, and of those that give the replay's. The devices of one
/// platform share a compiler, and so have one vote.
pub(super) fn votes(case: &Case, witnesses: &[Witness]) -> (usize, usize) {
    let platforms = |own: &Option<DriverInfo>, agrees: &dyn Fn(&Trial) -> bool| {
        let agreeing = witnesses.iter().filter(|witness| agrees(&witness.trial));
        let mut all: BTreeSet<_> = agreeing.map(|witness| witness.device.record.platform.clone()).collect();
        all.extend(own.iter().map(|driver| driver.platform.clone()));
        all.len()
    };
    let for_capture = platforms(&case.device.captured_driver, &Trial::passes);
    let for_replay = platforms(&case.device.driver, &|trial| case.failure.has_failures_of(trial));
    (for_capture, for_replay)
}
