//! What the parent keeps of a worker's news.

use super::hindrance::Hindrance;
use super::messages::{Detour, News};
use crate::basics::error::{Error, Result, WorkerError};
use crate::basics::wording::first_line;
use crate::os::{ABORTED, KILLED_FOR_MEMORY};
use crate::run::device::DeviceChoice;
use std::time::{Duration, Instant};

/// What a worker has said about the task under way.
#[derive(Default)]
pub(super) struct Heard {
    pub detour: Option<Detour>,
    pub device: Option<DeviceChoice>,
    pub ran_kernel: bool,
    /// None between kernels.
    kernel_start: Option<Instant>,
    pub longest_kernel: Duration,
    unfitness: Option<String>,
    pub kernel_limit: Option<Duration>,
    /// The last venture that it began. A kernel that wrote astray may bring the worker down only later.
    venture: Option<String>,
    venture_failure: Option<String>,
    shortage: Option<String>,
}

impl Heard {
    pub(super) fn note(&mut self, news: News) {
        match news {
            News::Chose(device) => self.device = Some(device),
            News::Detour(detour) => self.detour = Some(detour),
            News::Unfit(reason) => self.unfitness = Some(reason),
            News::KernelLimit(limit) => self.kernel_limit = limit,
            News::Venturing(name) => self.venture = Some(name),
            News::VentureFailed(cause) => self.venture_failure = Some(cause),
            News::Shortage(cause) => self.shortage = Some(cause),
            News::KernelStarted => {
                self.kernel_start = Some(Instant::now());
                self.ran_kernel = true;
            }
            // A launch that the driver rejects ends without having started.
            News::KernelEnded => {
                let time = self.kernel_start.take().map(|start| start.elapsed());
                self.longest_kernel = self.longest_kernel.max(time.unwrap_or_default());
                self.ran_kernel = true;
            }
            News::Opening { .. } | News::Done => {}
        }
    }

    pub(super) fn is_in_kernel(&self) -> bool {
        self.kernel_start.is_some()
    }

    /// The error for a worker that has ended with this status.
    pub(super) fn crash(&self, status: String) -> Error {
        let crash =
            if self.is_in_kernel() { WorkerError::KernelCrashed { status } } else { WorkerError::Crashed { status } };
        match &self.unfitness {
            Some(reason) => Error::Device(format!("{crash}\n{reason}\ntry another device: clreplay devices")),
            None => crash.into(),
        }
    }

    /// A failure in the task that the load of other workers could have caused. A kernel's own crash is none.
    pub(super) fn possible_hindrance(&self, answer: &Result<String>) -> Option<Hindrance> {
        let Err(Error::Worker(error)) = answer else {
            return Some(Hindrance { failure: first_line(self.shortage.as_ref()?), time_out: None });
        };
        let is_possible = match error {
            WorkerError::CannotStart { .. } | WorkerError::KernelTimedOut(_) | WorkerError::DriverTimedOut(_) => true,
            WorkerError::KernelCrashed { status } => status == KILLED_FOR_MEMORY,
            WorkerError::Crashed { status } => status == KILLED_FOR_MEMORY || (status == ABORTED && !self.ran_kernel),
            WorkerError::BudgetSpent | WorkerError::Garbled(_) => false,
        };
        let time_out = match error {
            WorkerError::KernelTimedOut(limit) if self.venture.is_none() && self.kernel_limit.is_none() => Some(*limit),
            _ => None,
        };
        if is_possible { Some(Hindrance { failure: first_line(error), time_out }) } else { None }
    }

    /// The venture that kept a task from its answer, with the first line of the cause.
    pub(super) fn failed_venture(&self, answer: &Result<String>) -> Option<(String, String)> {
        let cause = match answer {
            Ok(_) => self.venture_failure.clone()?,
            Err(Error::Worker(WorkerError::BudgetSpent)) => return None,
            Err(error) => error.to_string(),
        };
        Some((self.venture.clone()?, first_line(cause)))
    }
}
