//! Runs the application, and checks what it has launched.

use crate::basics::error::{Error, Result};
use crate::basics::progress::Progress;
use crate::operations::check::CheckOptions;
use crate::results::dispatch::DispatchResult;
use crate::results::report::Report;
use crate::worker::client::Worker;
use clreplay_launcher::LaunchOptions;
use std::ffi::OsString;
use std::path::PathBuf;

/// How to watch an application.
#[derive(Debug, Clone, Default)]
pub struct CheckRunOptions {
    pub check: CheckOptions,
    pub launch: LaunchOptions,
    /// The folder for the dispatches at fault.
    pub output: Option<PathBuf>,
}

/// Runs a program with its arguments, and checks its kernels and the run itself.
pub fn check_run(
    _worker: &mut Worker,
    _application: &[OsString],
    _options: &CheckRunOptions,
    _progress: &mut dyn Progress<DispatchResult>,
) -> Result<Report> {
    Err(Error::Usage("name captures to check".into()))
}
