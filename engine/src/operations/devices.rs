//! Lists the devices. A worker does it, since a driver may crash as it loads.

use crate::basics::error::Result;
use crate::run::device::DeviceInfo;
use crate::worker::client::Worker;
use crate::worker::devices::Devices;
use crate::worker::roster::LIST_DEVICES;
use crate::worker::task::Task;
use serde::{Deserialize, Serialize};

/// Every device of every platform. It is an error if there is none.
pub fn devices(worker: &mut Worker) -> Result<Vec<DeviceInfo>> {
    worker.perform(&ListDevicesTask).outcome
}

#[derive(Serialize, Deserialize)]
pub(super) struct ListDevicesTask;

impl Task for ListDevicesTask {
    const NAME: &str = LIST_DEVICES;
    type Output = Vec<DeviceInfo>;

    fn perform(self, devices: &mut Devices) -> Result<Self::Output> {
        devices.all()
    }
}
