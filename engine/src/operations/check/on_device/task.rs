//! The checks on the device, in their order.

use super::rig::{Bench, Rig};
use super::sightings::{missing_returns, strays, touches};
use super::suspects::suspects;
use super::{nans, unset};
use crate::basics::error::Result;
use crate::basics::wording::{count, listed};
use crate::operations::check::case::{Case, Checked};
use crate::results::check::{Check, Judge};
use crate::results::fault::{Fault, FaultKind};
use crate::worker::devices::Devices;
use crate::worker::task::Task;
use clreplay_instrument::{Error as CannotInstrument, Watched};
use clreplay_replay::Overrun;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

#[derive(Serialize, Deserialize)]
pub(in crate::operations) struct DeviceCheckTask {
    pub case: Case,
    pub checks: Vec<Check>,
    /// Whether a kernel that seems sound also runs as it is. Only that shows a crash which the checks keep from happening.
    pub runs_plainly: bool,
}

impl Task for DeviceCheckTask {
    const NAME: &str = "check on the device";
    type Output = Checked;

    fn perform(self, devices: &mut Devices) -> Result<Checked> {
        let (capture, device, rules) = self.case.assignment.clone().open(devices)?;
        let bench = Bench { case: &self.case, capture: &capture, device, rules: &rules };

        let watched = match bench.watch(self.wants(Check::Nan), self.wants(Check::Uninitialized), &[]) {
            Ok(watched) => watched,
            Err(error) => {
                let lacks_clang = matches!(error, CannotInstrument::NoClang | CannotInstrument::CannotRunClang { .. });
                return Ok(Checked { lacks_clang, ..self.unwatched(bench, &error.to_string())? });
            }
        };
        if self.checks.is_empty() {
            return Ok(Checked { touches: touches(&watched), ..Checked::default() });
        }

        let mut checked = match device.parent.venture("the watched kernel".into(), || self.watched(bench, &watched))? {
            Ok(checked) => checked,
            Err(cause) => return self.unwatched(bench, &format!("with the checks in it, {cause}")),
        };
        if self.runs_plainly && checked.faults.is_empty() {
            checked.faults = overruns(bench, &bench.plain_rig()?.run(&|_, _| false)?.0.overruns);
        }
        Ok(Checked { touches: touches(&watched), ..checked })
    }
}

impl DeviceCheckTask {
    fn wants(&self, check: Check) -> bool {
        self.checks.contains(&check)
    }

    fn watched(&self, bench: Bench, watched: &Watched) -> Result<Checked> {
        let mut checked = self.on_rig(bench, &mut bench.rig(watched)?)?;
        for &check in &self.checks {
            checked.ran(check, Judge::Device, self.case.work_items(), &self.case);
        }

        if self.wants(Check::Bounds) && !watched.unchecked.is_empty() {
            let lines: BTreeSet<_> = watched.unchecked.iter().map(ToString::to_string).collect();
            let lines = listed(&Vec::from_iter(lines));
            checked.could_not(&[Check::Bounds], format!("the memory that is reached at {lines} is not known"));
        }
        if !watched.unfilled.is_empty() {
            let names: Vec<_> =
                watched.unfilled.iter().map(|&object| format!("`{}`", watched.objects[object].name)).collect();
            checked.could_not(
                &[Check::Uninitialized],
                format!("no fill can follow the declaration of {}", listed(&names)),
            );
        }
        Ok(checked)
    }

    /// Guard zones still show near writes, and a fill of buffers still shows a result that depends on them.
    fn unwatched(&self, bench: Bench, cause: &str) -> Result<Checked> {
        if self.checks.is_empty() {
            return Ok(Checked::default());
        }
        let mut checked = self.on_rig(bench, &mut bench.plain_rig()?)?;
        checked.could_not(&self.checks, cause);
        Ok(checked)
    }

    fn on_rig(&self, bench: Bench, rig: &mut Rig) -> Result<Checked> {
        let watched = rig.watched;
        let (outputs, tallies) = rig.run(&|_, _| false)?;

        let mut checked = Checked::default();
        if self.wants(Check::Bounds) {
            checked.faults = overruns(bench, &outputs.overruns);
            checked.faults.extend(watched.iter().flat_map(|watched| strays(bench, watched, &tallies)));
        }
        if let Some(watched) = watched {
            nans::report(bench, watched, &outputs, &tallies, &mut checked)?;
        }
        if self.wants(Check::Uninitialized) {
            checked.faults.extend(watched.iter().flat_map(|watched| missing_returns(bench, watched, &tallies)));
        }

        let suspects = suspects(bench, watched);
        if self.wants(Check::Uninitialized) && !suspects.is_empty() {
            let outputs = outputs.copy_like(&bench.inputs(outputs.dispatch.clone())?)?;
            unset::check(bench, rig, &suspects, &outputs, &mut checked)?;
        }
        Ok(checked)
    }
}

fn overruns(bench: Bench, overruns: &[Overrun]) -> Vec<Fault> {
    let launch = bench.launch();
    let regions = launch.regions();

    let mut faults = Vec::new();
    for &Overrun { allocation, offsets: (first, _) } in overruns {
        let region = regions.iter().find(|region| region.view.allocation == allocation);
        let name = region.map(|region| launch.region_name(region)).unwrap_or_default();
        let size = count(launch.allocations[allocation].size as usize, "byte");
        let message = format!("the kernel writes at offset {first} of `{name}`, which has {size}");
        faults.push(Fault { argument: Some(name), offset: Some(first), ..Fault::new(FaultKind::OutOfBounds, message) });
    }
    faults
}
