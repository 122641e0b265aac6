//! Why there is no result.

use super::path_bytes;
use super::status::Status;
use super::wording::one_line;
use crate::os::{WHY_NEVER_ATTACHED, WHY_UNREACHED};
use serde::{Deserialize, Serialize};
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// A failure. The first line of its text says what failed; further lines say why, and what to do next.
#[derive(Debug, Clone, thiserror::Error, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Error {
    /// A file or folder cannot be read, understood or written. This covers a damaged capture.
    #[error("{}: {cause}", path.display())]
    File {
        #[serde(with = "path_bytes")]
        path: PathBuf,
        cause: String,
    },
    /// An option has a value that cannot be used.
    #[error("{0}")]
    Usage(String),

    #[error("no capture found under {path}{}", further_lines(hints))]
    NoCapture { path: String, hints: Vec<String> },
    #[error("no captured kernel matches `{pattern}`\nthere are: {known}")]
    NoMatchingKernel { pattern: String, known: String },
    #[error("{path} holds {count} dispatches; name one of them, or use -k:{}", further_lines(first))]
    SeveralDispatches { path: String, count: usize, first: Vec<String> },

    #[error("no kernel{} has an argument `{arg}`\nclreplay inspect shows the arguments", matching(kernels))]
    UnknownArgument { kernels: String, arg: String },
    #[error("no program has the build option `{option}`{}", there_are(known))]
    UnknownOption { option: String, known: String },
    #[error("the type `{name}` for `{arg}` of `{kernel}` is neither built in nor in its program")]
    UnknownType { name: String, arg: String, kernel: String },
    #[error("the type {layout} needs {needed} bytes, and `{arg}` of `{kernel}` has {size}")]
    ShapeTooLarge { layout: String, needed: usize, arg: String, kernel: String, size: u64 },
    #[error("the outputs cannot be compared: their memory arguments have other sizes or formats")]
    Incomparable,

    #[error("the program has no kernel `{name}`; it has: {}", known.join(", "))]
    NoSuchKernel { name: String, known: Vec<String> },
    #[error("choose a kernel with -k: {}", known.join(", "))]
    KernelNotChosen { known: Vec<String> },
    #[error("neither the driver nor the program tells the kernel's parameters")]
    UnknownParameters,
    #[error("{cause}\nthe kernel takes ({signature})")]
    ArgumentList { cause: String, signature: String },
    #[error("argument `{name}` ({declared}): {cause}")]
    ArgumentValue { name: String, declared: String, cause: String },

    #[error("the capture has no source for -D or -I to act on; add --source")]
    NoSourceToChange,
    #[error(
        "the kernel's signature has changed: {how}\ncapture it again, with accept --app or capture --update{}",
        value_hint(new_values)
    )]
    SignatureChanged {
        how: String,
        /// The by-value parameters that it has gained, if that is all.
        new_values: Vec<String>,
    },
    /// No program of today's stands for a dispatch of the baseline.
    #[error("{cause}\nif that is meant, remove this dispatch's folder")]
    NoPartner { cause: String },
    /// The same, but perhaps only because today's run broke off.
    #[error("the application failed, and had not made this launch by then")]
    NotReached,
    #[error("the kernel writes out of bounds")]
    WritesOutOfBounds,
    #[error("{path} was not captured in full: {cause}")]
    NotCapturedInFull { path: String, cause: String },
    #[error(
        "its outputs differ, and its rounding noise cannot be measured: {cause}\n\
         without --tolerance auto the differences are shown; --peak-tol is a tolerance that needs no measurement"
    )]
    CannotMeasure { cause: String },
    #[error("cannot measure coverage: {cause}")]
    NoCoverage { cause: String },
    /// There is no device, or the device cannot build or run the dispatch.
    #[error("{0}")]
    Device(String),
    #[error(transparent)]
    Worker(#[from] WorkerError),
    /// One of the errors above, with the dispatch and the device that it is about.
    #[error("cannot replay `{}`{}\n{cause}", one_line(kernel), on_device(device))]
    CannotReplay { kernel: String, device: Option<String>, cause: Box<Error> },

    #[error("the dispatch must validate before it can be tuned; try --tolerance auto, or accept it")]
    NotValidToTune,
    #[error("no candidate gave the right outputs")]
    NoRightCandidate,

    #[error(
        "there is nothing to reduce: {path} does not fail here\n\
         name the device on which it does with --device; if its recorded outputs are the wrong ones, name a device \
         that is right with --reference"
    )]
    NothingToReduce { path: String },
    #[error("cannot reduce {path}: {cause}")]
    CannotReduce { path: String, cause: String },

    #[error("cannot export {path}\nthis format cannot hold it: {feature}")]
    CannotExport { path: String, feature: String },
    #[error("nothing makes a picture; give a buffer a shape: --type 'dst=float[480][640]'")]
    NoPicture,

    /// The application could not be started.
    #[error("{0}")]
    Launch(String),
    #[error("the application ended with {status}, so its programs were not used")]
    ApplicationFailed { status: String },
    #[error("the layer failed, and the application ran on\n{cause}")]
    LayerFailed { cause: String },
    #[error(
        "the application left {} running, which uses OpenCL\n\
         its later dispatches are not recorded; have the application wait for it",
        one_line(processes)
    )]
    Outlived { processes: String },
    #[error(
        "the layer did not get into {}, which has OpenCL loaded\n\
         {WHY_UNREACHED}",
        one_line(processes)
    )]
    Unreached { processes: String },
    #[error(
        "nothing was heard from {ranks} of {size}, and clreplay cannot reach other hosts\n\
         give each rank its own clreplay: mpirun clreplay capture -o DIR -- ./app"
    )]
    MissingRanks { ranks: String, size: u64 },
    #[error("nothing was captured: {0}")]
    NothingCaptured(Miss),
    /// Something that was asked for did not happen in the application.
    #[error(transparent)]
    Missed(Miss),
}

/// Why a worker gave no answer.
#[derive(Debug, Clone, thiserror::Error, Serialize, Deserialize)]
#[non_exhaustive]
pub enum WorkerError {
    #[error("cannot start a worker process: {program}: {cause}")]
    CannotStart { program: String, cause: String },
    #[error("a message to or from the worker process is garbled: {0}")]
    Garbled(String),
    #[error("the time budget ran out")]
    BudgetSpent,
    #[error("the kernel timed out: it did not finish in {0:?}\nif it is only slow, raise --timeout")]
    KernelTimedOut(Duration),
    #[error("the driver timed out: it did not answer in {0:?}")]
    DriverTimedOut(Duration),
    #[error("the kernel crashed its process with {status}")]
    KernelCrashed { status: String },
    #[error("the replay crashed with {status}, in the driver or after a kernel wrote out of bounds")]
    Crashed { status: String },
}

/// Why a run of an application did not yield the dispatches that were asked for.
#[derive(Debug, Clone, PartialEq, thiserror::Error, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Miss {
    #[error(
        "the layer never got in: the application made no OpenCL call that clreplay could see\n\
         {WHY_NEVER_ATTACHED}"
    )]
    NeverAttached,
    #[error("no kernel ran: the application used OpenCL, but dispatched nothing")]
    NoKernelRan,
    #[error("no kernel had the name `{pattern}`\nthese ran: {ran}")]
    NoSuchName { pattern: String, ran: String },
    #[error("no dispatch{} was within -n or past --skip\nthese kernels ran: {ran}", of_pattern(pattern))]
    OutOfRange { pattern: Option<String>, ran: String },
    #[error("the first dispatch is larger than --max-size")]
    TooLarge,
    #[error("Intel's layer wrote no dump\nit may not have got in, or no dispatch matched")]
    NoIntelDump,
}

impl Miss {
    /// Why no kernel was seen at all.
    pub(crate) fn without_kernels(attached: bool) -> Self {
        if attached { Self::NoKernelRan } else { Self::NeverAttached }
    }
}

/// A result with this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// The status of an operation that ends with this error.
    pub fn status(&self) -> Status {
        match self {
            Self::File { .. }
            | Self::Usage(_)
            | Self::SeveralDispatches { .. }
            | Self::UnknownArgument { .. }
            | Self::UnknownOption { .. }
            | Self::UnknownType { .. }
            | Self::ShapeTooLarge { .. }
            | Self::Incomparable
            | Self::KernelNotChosen { .. }
            | Self::ArgumentList { .. }
            | Self::ArgumentValue { .. }
            | Self::Launch(_)
            | Self::LayerFailed { .. }
            | Self::Outlived { .. }
            | Self::Unreached { .. }
            | Self::MissingRanks { .. } => Status::BadInput,

            Self::UnknownParameters
            | Self::NoSourceToChange
            | Self::SignatureChanged { .. }
            | Self::NoPartner { .. }
            | Self::NotReached
            | Self::WritesOutOfBounds
            | Self::NotCapturedInFull { .. }
            | Self::CannotMeasure { .. }
            | Self::NoCoverage { .. }
            | Self::Device(_)
            | Self::Worker(_)
            | Self::CannotReplay { .. }
            | Self::CannotReduce { .. }
            | Self::CannotExport { .. } => Status::CannotReplay,

            Self::NoCapture { .. }
            | Self::NoMatchingKernel { .. }
            | Self::NoSuchKernel { .. }
            | Self::NothingToReduce { .. }
            | Self::NoPicture
            | Self::NothingCaptured(_)
            | Self::Missed(_) => Status::NothingFound,

            Self::NotValidToTune | Self::NoRightCandidate => Status::Different,
            Self::ApplicationFailed { .. } => Status::ApplicationFailed,
        }
    }

    /// Makes an error about a file.
    pub fn file(path: &Path, cause: impl Display) -> Self {
        Self::File { path: path.to_owned(), cause: cause.to_string() }
    }

    /// Makes an error about a file, for `map_err`.
    pub fn at<E: Display>(path: &Path) -> impl Fn(E) -> Self + '_ {
        move |cause| Self::file(path, cause)
    }

    /// The error without the dispatch and the device that it is about.
    pub(crate) fn innermost(&self) -> &Self {
        match self {
            Self::CannotReplay { cause, .. } => cause,
            _ => self,
        }
    }

    pub(crate) fn cannot_measure(cause: impl Display) -> Self {
        Self::CannotMeasure { cause: cause.to_string() }
    }

    /// Says of a device's failure that it kept the noise from being measured.
    pub(crate) fn while_measuring(self) -> Self {
        if matches!(self, Self::Device(_) | Self::Worker(_)) { Self::cannot_measure(self) } else { self }
    }

    /// Says which kernel and device a failure to replay is about. Other errors name their subject themselves.
    pub(crate) fn about(self, kernel: Option<&str>, device: Option<&str>) -> Self {
        if self.status() != Status::CannotReplay || matches!(self, Self::CannotMeasure { .. }) {
            return self;
        }
        let kernel = kernel.unwrap_or("?").to_owned();
        Self::CannotReplay { kernel, device: device.map(String::from), cause: Box::new(self) }
    }
}

impl From<clreplay_format::Error> for Error {
    fn from(error: clreplay_format::Error) -> Self {
        Self::File { path: error.path, cause: error.cause }
    }
}

impl From<clreplay_replay::Error> for Error {
    fn from(error: clreplay_replay::Error) -> Self {
        match error {
            clreplay_replay::Error::Capture(error) => error.into(),
            clreplay_replay::Error::Replay(cause) => Self::Device(cause),
        }
    }
}

impl From<clreplay_launcher::Error> for Error {
    fn from(error: clreplay_launcher::Error) -> Self {
        Self::Launch(error.to_string())
    }
}

fn further_lines(lines: &[String]) -> String {
    lines.iter().map(|line| format!("\n{line}")).collect()
}

fn there_are(known: &str) -> String {
    if known.is_empty() { String::new() } else { format!("\nthere are: {known}") }
}

fn value_hint(new_values: &[String]) -> String {
    if new_values.is_empty() {
        return String::new();
    }
    let flags: Vec<_> = new_values.iter().map(|name| format!("--arg {name}=VALUE")).collect();
    format!("\nor, for the old outputs to check the change, give what it has gained: {}", flags.join(" "))
}

fn matching(kernels: &str) -> String {
    if kernels == "*" { String::new() } else { format!(" matching `{kernels}`") }
}

fn on_device(device: &Option<String>) -> String {
    device.as_ref().map(|name| format!(" on \"{name}\"")).unwrap_or_default()
}

fn of_pattern(pattern: &Option<String>) -> String {
    pattern.as_ref().map(|pattern| format!(" of `{pattern}`")).unwrap_or_default()
}
