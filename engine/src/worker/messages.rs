//! What a worker and its parent say to each other. Each message is one line of JSON.
//!
//! A request is three lines: the name of a task, the task, and a [`Briefing`]. The worker answers with any
//! number of [`News`], up to [`News::Done`], and then with the task's result.

use super::roster::Seating;
use crate::basics::error::{Result, WorkerError};
use crate::basics::path_bytes;
use crate::run::device::DeviceChoice;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

/// The messages may change with any version, so both sides must have the same.
pub(super) const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The worker's first messages.
#[derive(Serialize, Deserialize)]
pub(super) enum Greeting {
    /// It is about to make this temporary folder, which the parent removes if the worker cannot.
    Scratch(#[serde(with = "path_bytes")] PathBuf),
    Ready {
        version: String,
    },
    Failed {
        cause: String,
    },
}

/// What the parent needs to know about a task in case it never ends.
#[derive(Serialize, Deserialize)]
pub(super) enum News {
    Chose(DeviceChoice),
    /// It is about to make a context.
    Opening {
        is_cpu: bool,
    },
    /// The task cannot be done here, and must be sent again.
    Detour(Detour),
    /// Why the dispatch may not be fit for the device, which would explain a crash.
    Unfit(String),
    /// The coming kernels should take less than this, whatever the time-out. None ends that.
    KernelLimit(Option<Duration>),
    /// It is about to do work of this name, which may cost the worker but not the task.
    Venturing(String),
    VentureFailed(String),
    /// Something in the task has failed for want of memory or of the device.
    Shortage(String),
    KernelStarted,
    KernelEnded,
    Done,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) enum Detour {
    /// The device may be of a driver that has not loaded in this process.
    NeedsRoster,
    /// The device of this index is another process's.
    ToDevice(usize),
}

/// What a worker is told along with a task.
#[derive(Serialize, Deserialize)]
pub(super) struct Briefing {
    /// Those of the task so far.
    pub failures: Failures,
    pub seating: Seating,
    /// The tasks of one operation may share what they read of today's sources.
    pub operation: Option<u64>,
}

/// Why each failed venture of a task did, by its name.
pub(super) type Failures = BTreeMap<String, String>;

pub(super) fn encode(message: &impl Serialize) -> Result<String> {
    let json = serde_json::to_string(message).map_err(|error| WorkerError::Garbled(error.to_string()))?;
    Ok(json + "\n")
}

pub(super) fn decode<T: DeserializeOwned>(line: &str) -> Result<T> {
    Ok(serde_json::from_str(line).map_err(|error| WorkerError::Garbled(error.to_string()))?)
}
