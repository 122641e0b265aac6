//! Measures how far a kernel reaches into each argument, by giving its watched build ever other bounds.

use crate::basics::error::Result;
use crate::operations::assignment::SentAssignment;
use crate::run::watched::{arguments, extent_of, steering, with_watches};
use crate::worker::devices::Devices;
use crate::worker::task::Task;
use clreplay_instrument::{Extent, WatchOptions, add_watches};
use serde::{Deserialize, Serialize};

/// Gives for each argument the bytes from its start that are enough, if that can be told.
#[derive(Serialize, Deserialize)]
pub(in crate::operations) struct ReachTask(pub(super) SentAssignment);

impl Task for ReachTask {
    const NAME: &str = "reach";
    type Output = Vec<Option<u64>>;

    fn perform(self, devices: &mut Devices) -> Result<Self::Output> {
        let (capture, device, _) = self.0.open(devices)?;
        let launch = &capture.dispatch.launch;
        let mut reaches = vec![None; launch.args.len()];

        let kernels: Vec<_> = capture.dispatch.launches().map(|launch| launch.kernel.as_str()).collect();
        let options = WatchOptions { kernels: &kernels, nans: false, fills: false, traced: &[] };
        let watched = device.parser.with_parsed(&capture.dispatch, |parsed| add_watches(parsed, options));
        let Some(watched) = watched.ok().filter(|watched| watched.unchecked.is_empty()) else { return Ok(reaches) };

        let mut prepared = device.prepare_own(with_watches(&capture, &watched, &device.replayer.device().record))?;
        let mut strays_with = |bounds: Option<(usize, Extent)>| -> Result<u64> {
            let mut steering = steering(&watched, launch);
            steering.extents.extend(bounds);
            let log = watched.log(&steering);
            let outputs = prepared.run_altered(&|allocation, bytes| {
                let is_the_log = allocation == launch.allocations.len();
                if is_the_log {
                    bytes.copy_from_slice(&log);
                }
                is_the_log
            })?;
            let tallies = watched.tallies(&outputs.memory[launch.allocations.len()].read_all()?);
            Ok(tallies.iter().map(|tally| tally.work_items).sum())
        };

        let own_strays = strays_with(None)?;
        for (object, index) in arguments(&watched, launch) {
            let Extent { before, size: whole } = extent_of(launch, index);
            let is_enough =
                |size| Ok(strays_with(Some((object, Extent { before, size: before + size })))? == own_strays);
            reaches[index] = Some(least_enough(whole - before, is_enough)?);
        }
        Ok(reaches)
    }
}

/// The least size that is enough, where `whole` is. Small ones take fewer questions.
fn least_enough(whole: u64, mut is_enough: impl FnMut(u64) -> Result<bool>) -> Result<u64> {
    const FIRST: u64 = 64;
    let (mut least, mut enough) = (0, whole);
    while least < enough {
        let size = u64::midpoint(least, enough).min(FIRST + 8 * least);
        if is_enough(size)? {
            enough = size;
        } else {
            least = size + 1;
        }
    }
    Ok(enough)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_size_is_found_wherever_it_lies() {
        for needed in [0, 1, 64, 65, 999_999, 1_000_000] {
            assert_eq!(least_enough(1_000_000, |size| Ok(size >= needed)).unwrap(), needed);
        }
    }
}
