//! Runs an application, and ranks its kernels by their time on the device.

use super::capture::omissions::Omissions;
use crate::basics::error::{Error, Miss, Result};
use crate::basics::status::Status;
use crate::basics::warning::{Warning, texts_and_names};
use crate::basics::wording::shell_word;
use clreplay_format::WorkSizes;
use clreplay_launcher::{self as launcher, Exit, LaunchOptions};
use clreplay_protocol::{Event, Extras, Settings, TimedSizes, Timing};
use serde::Serialize;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::process::ExitStatus;

/// The most work sizes and dispatch numbers that are listed for a kernel.
const MOST_LISTED: usize = 100;

/// Where an application's kernels spent their time. It serializes to the JSON that the command prints.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Profile {
    pub version: u32,
    #[serde(flatten, serialize_with = "texts_and_names")]
    pub warnings: Vec<Warning>,
    /// The hottest first.
    pub kernels: Vec<KernelProfile>,
    /// Why the profile is empty or incomplete, if the application is not to blame.
    #[serde(skip)]
    pub error: Option<Error>,
    #[serde(skip)]
    pub application: ExitStatus,
    #[serde(skip)]
    exit: Exit,
}

impl Profile {
    pub fn status(&self) -> Status {
        if !self.application.success() {
            return Status::Application(launcher::status_code(self.application));
        }
        self.error.as_ref().map_or(Status::Success, Error::status)
    }

    /// See [`Captured::pass_on_interruption`](crate::Captured::pass_on_interruption).
    pub fn pass_on_interruption(&self) {
        self.exit.pass_on_interruption();
    }
}

/// All the dispatches of one kernel of one program.
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct KernelProfile {
    pub kernel: String,
    /// The start of the hash of its program and options.
    pub program: String,
    pub count: u64,
    pub total_ns: u64,
    pub max_ns: u64,
    /// The number of its slowest dispatch, for `capture -n`.
    pub slowest_dispatch: u64,
    /// The lowest of its dispatches' numbers.
    pub dispatches: BTreeSet<u64>,
    pub work_sizes: BTreeSet<WorkSizes>,
    /// The dispatches that the device gave no time for.
    pub untimed: u64,
    /// The command that captures its slowest dispatch.
    pub capture_command: String,
}

impl KernelProfile {
    fn add(&mut self, timing: Timing) {
        if timing.nanoseconds.is_none() {
            self.untimed += 1;
        }
        let time = timing.nanoseconds.unwrap_or(0);
        if self.count == 0 || time > self.max_ns {
            self.max_ns = time;
            self.slowest_dispatch = timing.dispatch;
        }
        self.count += 1;
        self.total_ns += time;

        self.dispatches.insert(timing.dispatch);
        if self.dispatches.len() > MOST_LISTED {
            self.dispatches.pop_last();
        }
        if self.work_sizes.len() < MOST_LISTED {
            let TimedSizes { global, local, offset } = timing.work;
            self.work_sizes.insert(WorkSizes { global, local, offset });
        }
    }
}

/// Runs a program with its arguments, and times every dispatch. Its standard output goes to standard error.
pub fn profile(application: &[OsString], options: LaunchOptions) -> Result<Profile> {
    let mut command = launcher::command(application)?;
    command.stdout(std::io::stderr());

    let mut timings = Timings::default();
    let ended =
        launcher::launch(command, options, &Settings::default(), &Extras::default(), |event| timings.hear(event))?;
    let status = ended.exit.status;
    let Omissions { mut warnings, errors } = Omissions::of(&ended);
    let error = if status.success() { errors.into_iter().next().or(timings.error()) } else { None };
    let kernels = timings.ranked(application);

    let untimed: u64 = kernels.iter().map(|kernel| kernel.untimed).sum();
    if untimed > 0 {
        warnings.push(Warning::Untimed { dispatches: untimed as usize });
    }
    if !status.success() {
        warnings.push(Warning::ApplicationFailed { status: launcher::describe_status(status) });
    }
    Ok(Profile { version: 1, warnings, kernels, error, application: status, exit: ended.exit })
}

/// What the layer has said.
#[derive(Default)]
struct Timings {
    /// By the kernel's name and its program.
    kernels: BTreeMap<(String, String), KernelProfile>,
    attached: bool,
    failure: Option<String>,
}

impl Timings {
    fn hear(&mut self, event: Event) {
        match event {
            Event::Timed(timings) => {
                for timing in timings {
                    let key = (timing.kernel.clone(), timing.program.clone());
                    self.kernels.entry(key).or_default().add(timing);
                }
            }
            Event::Attached => self.attached = true,
            Event::Failed { cause } => self.failure = Some(cause),
            _ => {}
        }
    }

    fn error(&self) -> Option<Error> {
        if let Some(cause) = &self.failure {
            return Some(Error::LayerFailed { cause: cause.clone() });
        }
        if self.kernels.is_empty() {
            return Some(Error::Missed(Miss::without_kernels(self.attached)));
        }
        None
    }

    fn ranked(self, application: &[OsString]) -> Vec<KernelProfile> {
        let application = application.iter().map(shell_word).collect::<Vec<_>>().join(" ");
        let mut kernels = Vec::new();
        for ((kernel, program), profile) in self.kernels {
            let selection = format!("-k {} -n {}", shell_word(&kernel), profile.slowest_dispatch);
            let capture_command = format!("clreplay capture {selection} -- {application}");
            kernels.push(KernelProfile { kernel, program, capture_command, ..profile });
        }
        kernels.sort_by_key(|profile| Reverse(profile.total_ns));
        kernels
    }
}
