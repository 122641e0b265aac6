//! What became of each capture.

use crate::basics::error::Error;
use crate::basics::status::Status;
use crate::basics::warning::Warning;
use crate::results::dispatch::Context;

/// What [`accept`](crate::accept()) did to a suite.
#[derive(Debug)]
#[non_exhaustive]
pub struct Accepted {
    /// The warnings that belong to no dispatch.
    pub warnings: Vec<Warning>,
    pub dispatches: Vec<AcceptResult>,
}

impl Accepted {
    pub fn status(&self) -> Status {
        Status::worst(self.dispatches.iter().map(|result| match &result.outcome {
            AcceptOutcome::Failed(error) => error.status(),
            _ => Status::Success,
        }))
    }
}

/// What [`accept`](crate::accept()) did to one capture.
#[derive(Debug)]
#[non_exhaustive]
pub struct AcceptResult {
    pub context: Context,
    pub outcome: AcceptOutcome,
    pub warnings: Vec<Warning>,
    pub notes: Vec<String>,
}

#[derive(Debug)]
pub enum AcceptOutcome {
    /// The capture has new outputs, a new program or a new device.
    Replaced,
    /// Its stored inputs do not suit today's kernel, and a capture of today's run has taken its place.
    CapturedAgain,
    /// It is a capture of today's run, of something that the baseline lacked.
    Added,
    /// There was nothing to change.
    Unchanged,
    /// The capture is as it was.
    Failed(Error),
}
