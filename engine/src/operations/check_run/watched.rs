//! Runs the application with every dispatch captured, of which the layer leaves the few that are of interest.

use crate::basics::error::{Error, Result};
use crate::basics::warning::Warning;
use crate::operations::capture::layer_report::LayerReport;
use crate::operations::capture::omissions::Omissions;
use clreplay_format::os::real_path;
use clreplay_launcher::{self as launcher, Ended, LaunchOptions};
use clreplay_protocol::{Extras, NameFilter, Selection, Settings};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

/// What a run has left.
pub(super) struct Watched {
    /// Holds its captures, and the builds that did not succeed.
    pub folder: PathBuf,
    pub ended: Ended,
    /// The names of the captures whose kernels were not seen to end.
    pub unfinished: Vec<String>,
    pub warnings: Vec<Warning>,
    /// Why some of the run, or all of it, was not seen.
    pub errors: Vec<Error>,
}

pub(super) struct Watcher<'a> {
    pub kernels: &'a [String],
    pub launch: LaunchOptions,
    pub timeout: Duration,
}

impl Watcher<'_> {
    /// The application's standard output goes to standard error.
    pub(super) fn watch(&self, mut command: Command, folder: &Path) -> Result<Watched> {
        let filter = NameFilter::new(self.kernels, None).map_err(Error::Usage)?;
        let absolute = real_path(folder).map_err(Error::at(folder))?;
        let settings = Settings {
            output: Some(absolute.into_os_string().into_encoded_bytes()),
            selection: Selection { globs: self.kernels.into(), ..Selection::default() },
            zero_fill: true,
            caches_disabled: !self.launch.keep_caches,
            max_size: None,
        };
        let extras = Extras { checking: Some(self.timeout), ..Extras::default() };

        command.stdout(std::io::stderr());
        let mut report = LayerReport::default();
        let ended = launcher::launch(command, self.launch, &settings, &extras, |event| report.hear(event))?;

        let Omissions { mut warnings, mut errors } = Omissions::of(&ended);
        for error in report.errors(&filter, report.folders().next().is_none()) {
            errors.push(if let Error::NothingCaptured(miss) = error { Error::Missed(miss) } else { error });
        }
        if !ended.exit.status.success() {
            warnings.insert(0, Warning::ApplicationFailed { status: launcher::describe_status(ended.exit.status) });
        }
        if ended.exit.was_signalled() {
            warnings.push(Warning::NotWatched { what: "the rest of the run, which a signal has cut short".into() });
        }

        let unfinished = report.unfinished().map(String::from).collect();
        Ok(Watched { folder: folder.into(), ended, unfinished, warnings, errors })
    }
}

impl Watched {
    pub(super) fn has_succeeded(&self) -> bool {
        self.ended.exit.status.success()
    }

    pub(super) fn status(&self) -> String {
        launcher::describe_status(self.ended.exit.status)
    }

    /// Whether a signal has ended the application, or as it seems the last command of its script.
    pub(super) fn has_crashed(&self) -> bool {
        const OF_SIGNALS: std::ops::RangeInclusive<u8> = 129..=159;
        OF_SIGNALS.contains(&launcher::status_code(self.ended.exit.status)) && !self.ended.exit.was_signalled()
    }
}
