//! Kernels run in a worker process, so that a crash or a hang is one dispatch's verdict and not the end of the run.

mod client;
pub mod paths;
mod server;

pub use client::{Worker, WorkerFlags, seconds};
pub use server::{Workshop, serve};

use crate::exit::Result;
use crate::jobs;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// Something to do on a device.
pub trait Job: Serialize + DeserializeOwned + Clone + Into<Request> {
    type Output: Serialize + DeserializeOwned;

    fn run(self, workshop: &mut Workshop) -> Result<Self::Output>;
}

macro_rules! requests {
    ($($job:ident),*) => {
        #[derive(Serialize, Deserialize)]
        pub enum Request {
            $($job(Box<jobs::$job>),)*
        }

        $(impl From<jobs::$job> for Request {
            fn from(job: jobs::$job) -> Self {
                Self::$job(Box::new(job))
            }
        })*

        impl Request {
            fn run(self, workshop: &mut Workshop) -> Result<serde_json::Value> {
                match self {
                    $(Self::$job(job) => job.run(workshop).map(|output| serde_json::json!(output)),)*
                }
            }
        }
    };
}
requests!(Accept, ListDevices, Measure, RunKernel, Validate);

/// The device that a job is running on, which the parent needs to know if the job never ends.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Chosen {
    pub index: usize,
    pub name: String,
    pub why: String,
    /// The device of the capture is not there.
    pub fallback: Option<String>,
}

/// One line of JSON each.
#[derive(Serialize, Deserialize)]
enum Reply {
    Chose(Chosen),
    KernelRunning(bool),
    Done(Result<serde_json::Value>),
}
