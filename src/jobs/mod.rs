//! The jobs that need a device. They run in the worker process.

mod accept;
mod arguments;
mod measure;
mod npy;
mod run_kernel;
mod subject;
mod validate;

pub use accept::Accept;
pub use measure::{Measure, Measured, Variant};
pub use run_kernel::RunKernel;
pub use subject::Subject;
pub use validate::Validate;

use crate::exit::Result;
use crate::worker::{Job, Workshop};
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct ListDevices;

impl Job for ListDevices {
    type Output = Vec<serde_json::Value>;

    fn run(self, workshop: &mut Workshop) -> Result<Self::Output> {
        Ok(workshop.devices.clone()?.iter().map(|device| serde_json::json!(device)).collect())
    }
}
