//! The work that needs a device.

use super::devices::Devices;
use super::messages::{decode, encode};
use crate::basics::error::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Something that is sent to a worker, and done there. Each must be listed in `serve_worker`.
pub(crate) trait Task: Serialize + DeserializeOwned {
    const NAME: &str;
    type Output: Serialize + DeserializeOwned;

    fn perform(self, devices: &mut Devices) -> Result<Self::Output>;
}

/// How a worker performs one kind of task, from the request's line to the answer's.
pub(crate) struct Handler {
    pub(super) name: &'static str,
    pub(super) perform: fn(&str, &mut Devices) -> Result<String>,
}

impl Handler {
    pub(crate) fn of<T: Task>() -> Self {
        Self { name: T::NAME, perform: perform::<T> }
    }
}

fn perform<T: Task>(request: &str, devices: &mut Devices) -> Result<String> {
    let output = decode::<T>(request)?.perform(devices)?;
    encode(&Result::Ok(output))
}
