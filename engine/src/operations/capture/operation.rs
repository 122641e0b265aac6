//! The run itself, and what it returns.

use super::layer_report::LayerReport;
use super::mishaps::Mishaps;
use super::notes;
use super::omissions::Omissions;
use crate::basics::error::{Error, Miss, Result};
use crate::basics::status::Status;
use crate::basics::warning::Warning;
use crate::suite::entry::Entry;
use crate::suite::find::Suite;
use crate::suite::output_folder::{Coverage, Extent, IfNotEmpty, OutputFolder};
use clreplay_launcher::{self as launcher, Ended, Exit, LaunchOptions};
use clreplay_protocol::{Extras, NameFilter, Rank, Selection, Settings};
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, ExitStatus};

/// What to capture. The default takes the first of each distinct dispatch, as `clreplay capture` does.
#[derive(Debug, Clone)]
pub struct CaptureOptions {
    pub selection: Selection,
    /// Let a unique selection also take a few dispatches with other by-value arguments, and prefer those that change
    /// memory.
    pub varied: bool,
    /// The folder for the captures. The default is a fresh one under `captures/`.
    pub output: Option<PathBuf>,
    /// Replace the captures in a folder that is not empty, after the run. If that is cut short, only those go that
    /// have a whole successor of the same name. Other files stay.
    pub force: bool,
    /// Replace only the captures in `output` that the new ones stand for, and keep the rest. It excludes `force`.
    pub update: bool,
    /// Fill new buffers with zeros.
    pub zero_fill: bool,
    /// Stop capturing at this many bytes on disk.
    pub max_size: Option<u64>,
    /// Tell the application that a group can have no more work-items than this.
    pub max_group_size: Option<u64>,
    pub launch: LaunchOptions,
    pub interceptor: Interceptor,
}

impl Default for CaptureOptions {
    fn default() -> Self {
        Self {
            selection: Selection { unique: true, ..Selection::default() },
            varied: false,
            output: None,
            force: false,
            update: false,
            zero_fill: true,
            max_size: None,
            max_group_size: None,
            launch: LaunchOptions::default(),
            interceptor: Interceptor::Ours,
        }
    }
}

impl CaptureOptions {
    fn check(&self) -> Result<()> {
        let misuse = if self.varied && !self.selection.unique {
            "--varied needs a unique selection"
        } else if self.max_group_size == Some(0) {
            "--max-group-size must be above 0"
        } else if self.update && (self.force || self.output.is_none()) {
            "--update needs -o, and excludes --force"
        } else if self.update && self.interceptor != Interceptor::Ours {
            "--update cannot tell which dumps of Intel's layer stand for which\nchoose another folder"
        } else {
            return Ok(());
        };
        Err(Error::Usage(misuse.into()))
    }

    fn if_not_empty(&self) -> IfNotEmpty {
        if self.update {
            IfNotEmpty::Update(Coverage::of(&self.selection, self.varied))
        } else if self.force || self.interceptor != Interceptor::Ours {
            IfNotEmpty::with_force(self.force)
        } else {
            IfNotEmpty::SuggestUpdate
        }
    }
}

/// Whose layer records the dispatches.
#[derive(Debug, Clone, PartialEq)]
pub enum Interceptor {
    Ours,
    /// Intel's Intercept Layer: through its `cliloader`, or as it is installed.
    Intel {
        cliloader: Option<OsString>,
    },
}

/// What came of one run of an application.
#[derive(Debug)]
#[non_exhaustive]
pub struct Captured {
    /// The output folder. If it was made for this run and got no capture, it is gone again.
    pub folder: PathBuf,
    /// The folders of the new captures.
    pub dispatches: Vec<PathBuf>,
    /// Whether captures that were to be replaced are still there, as no new one stands for them.
    pub keeps_earlier_captures: bool,
    /// How many earlier captures were removed.
    pub removed: usize,
    /// Where the edited sources of those have gone.
    pub rescued: Vec<PathBuf>,
    /// What `update` has done, what `force` has left in the folder, and what the selection has passed over.
    pub notes: Vec<String>,
    pub application: ExitStatus,
    pub warnings: Vec<Warning>,
    /// The failures of the layer, or else why something that was asked for is missing.
    pub errors: Vec<Error>,
    exit: Exit,
}

impl Captured {
    /// The new captures, to validate them.
    pub fn suite(&self) -> Suite {
        Suite::of(self.dispatches.iter().map(Entry::in_folder))
    }

    /// The status of the run on its own. An application that failed passes its own on.
    pub fn status(&self) -> Status {
        if !self.application.success() {
            return Status::Application(launcher::status_code(self.application));
        }
        if self.warnings.iter().any(|warning| matches!(warning, Warning::InputsOnly { .. })) {
            return Status::BadInput;
        }
        self.status_of_errors()
    }

    /// The status of the run together with the validation of its captures, which speaks for those that are incomplete.
    pub fn status_with_validation(&self, validation: Status) -> Status {
        if !self.application.success() {
            return Status::ApplicationFailed;
        }
        self.status_of_errors().max(validation)
    }

    /// If the application died of a signal that this process got too, such as Ctrl-C, this process dies of it here.
    /// A command must do so for a shell to stop its loop.
    pub fn pass_on_interruption(&self) {
        self.exit.pass_on_interruption();
    }

    fn status_of_errors(&self) -> Status {
        Status::worst(self.errors.iter().map(Error::status))
    }
}

/// Runs a program with its arguments, and records the selected dispatches of it and its children.
///
/// The application keeps this process's standard streams, and while it runs it gets the signals that are sent here.
pub fn capture(application: &[OsString], options: &CaptureOptions) -> Result<Captured> {
    options.check()?;
    let selection = &options.selection;
    let filter = NameFilter::new(&selection.globs, selection.regex.as_deref()).map_err(Error::Usage)?;
    let command = command(application, &options.interceptor)?;
    let mut settings = Settings {
        output: None,
        selection: selection.clone(),
        zero_fill: options.zero_fill,
        caches_disabled: !options.launch.keep_caches,
        max_size: options.max_size,
    };
    let extras = Extras { varied: options.varied, max_group_size: options.max_group_size, ..Extras::default() };
    let is_intels = options.interceptor != Interceptor::Ours;
    if is_intels {
        launcher::intel::check(&settings, &extras)?;
    }

    let if_not_empty = options.if_not_empty();
    let mut output = OutputFolder::prepare_as(Rank::of_this_process(), options.output.as_deref(), if_not_empty)?;
    settings.output = Some(output.absolute()?.into_os_string().into_encoded_bytes());

    let mut report = LayerReport::default();
    let ended = if is_intels {
        Ended::from(output.let_intel_dump(|folder| Ok(launcher::intel::launch(command, &settings, folder)?))?)
    } else {
        launcher::launch(command, options.launch, &settings, &extras, |event| report.hear(event))?
    };
    let status = ended.exit.status;
    let omissions = Omissions::of(&ended);

    // An application may well answer a signal by stopping early with success.
    let ended_by_itself = status.success() && !ended.exit.was_signalled();
    let ran_in_full = ended_by_itself && omissions.is_empty() && (is_intels || report.is_complete(&filter));
    output.note_written(report.folders());
    let replacement = output.conclude(&ended.ranks, if ran_in_full { Extent::All } else { Extent::Namesakes })?;
    let dispatches = replacement.dispatches;

    let mut warnings = Vec::new();
    if !status.success() {
        warnings.push(Warning::ApplicationFailed { status: launcher::describe_status(status) });
    }
    warnings.extend(Mishaps::among(&ended.observations).warnings());
    report.follow_renames(&replacement.renamed);
    warnings.extend(report.warnings());
    warnings.extend(omissions.warnings);

    let mut notes = replacement.notes;
    notes.extend(options.max_group_size.and_then(|limit| notes::on_large_groups(&dispatches, limit)));
    notes.extend(notes::on_other_values(&ended.kernels_with_other_values, options.varied));

    let mut errors = if is_intels { missing_dumps(&dispatches) } else { report.errors(&filter, dispatches.is_empty()) };
    errors.extend(omissions.errors);
    errors.extend(replacement.error);
    Ok(Captured {
        folder: output.path().into(),
        dispatches,
        keeps_earlier_captures: replacement.kept > 0,
        removed: replacement.removed,
        rescued: replacement.rescued,
        notes,
        application: status,
        warnings,
        errors,
        exit: ended.exit,
    })
}

fn command(application: &[OsString], interceptor: &Interceptor) -> Result<Command> {
    // The application is looked for even where `cliloader` is to start it.
    let direct = launcher::command(application)?;
    let Interceptor::Intel { cliloader: Some(cliloader) } = interceptor else { return Ok(direct) };
    Ok(launcher::command(&[std::slice::from_ref(cliloader), application].concat())?)
}

fn missing_dumps(dispatches: &[PathBuf]) -> Vec<Error> {
    if dispatches.is_empty() { vec![Error::NothingCaptured(Miss::NoIntelDump)] } else { Vec::new() }
}
