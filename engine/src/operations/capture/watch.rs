//! Runs an application, and lists its programs and launches without their memory.

use super::layer_report::LayerReport;
use super::mishaps::Mishaps;
use super::omissions::Omissions;
use crate::basics::error::{Error, Miss, Result};
use crate::basics::warning::Warning;
use clreplay_format::os::real_path;
use clreplay_format::{Dispatch, Program};
use clreplay_launcher::{self as launcher, Exit, LaunchOptions};
use clreplay_protocol::{Extras, LaunchList, Limitation, NameFilter, Selection, Settings};
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitStatus;

/// What to list of an application.
#[derive(Debug, Clone)]
pub(crate) struct WatchOptions {
    pub launch: LaunchOptions,
    /// Globs. With none, every kernel. A glob that matches nothing is no error, nor is a run without kernels.
    pub kernels: Vec<String>,
    /// How many launches to list of each combination of program, kernel and work sizes, in each process.
    pub repeats: u64,
    /// For some kernels' names: the occurrences that are listed, and with `memory` captured, whatever `repeats` says.
    pub pinned: BTreeMap<String, BTreeSet<u64>>,
    pub max_group_size: Option<u64>,
    /// A folder without captures. The same run captures into it what `--varied` selects, and `pinned`.
    pub memory: Option<PathBuf>,
}

/// What an application has launched.
#[derive(Debug)]
pub(crate) struct Watched {
    /// By process and number. Each is as a capture's manifest would be, but with no data, `earlier` or `unwritten`.
    pub launches: Vec<Dispatch>,
    /// The folders under `memory`. Each is among the launches too.
    pub captures: Vec<PathBuf>,
    pub application: ExitStatus,
    pub warnings: Vec<Warning>,
    /// Why launches may be missing.
    pub errors: Vec<Error>,
    exit: Exit,
}

impl Watched {
    /// See [`Captured::pass_on_interruption`](super::Captured::pass_on_interruption).
    pub(crate) fn pass_on_interruption(&self) {
        self.exit.pass_on_interruption();
    }
}

/// Runs a program with its arguments. Its standard output goes to standard error.
pub(crate) fn watch(application: &[OsString], options: &WatchOptions) -> Result<Watched> {
    NameFilter::new(&options.kernels, None).map_err(Error::Usage)?;
    let mut command = launcher::command(application)?;
    command.stdout(std::io::stderr());

    let mut report = LayerReport::default();
    let (settings, extras) = options.for_the_layer()?;
    let ended = launcher::launch(command, options.launch, &settings, &extras, |event| report.hear(event))?;
    let status = ended.exit.status;

    let Omissions { mut warnings, mut errors } = Omissions::of(&ended);
    errors.extend(report.failures());
    if errors.is_empty() && !report.has_attached() {
        errors.push(Error::Missed(Miss::NeverAttached));
    }
    let launches = launches_in(&ended.list).unwrap_or_else(|cause| {
        errors.push(Error::LayerFailed { cause: format!("its list of launches cannot be read: {cause}") });
        Vec::new()
    });

    if !status.success() {
        warnings.insert(0, Warning::ApplicationFailed { status: launcher::describe_status(status) });
    }
    warnings.extend(Mishaps::among(&ended.observations).warnings());
    if let Some(binary) = launches.iter().find(|dispatch| dispatch.program.has_binary()) {
        warnings.push(Warning::Limited { kernel: binary.launch.kernel.clone(), limitation: Limitation::BinaryOnly });
    }

    let captures = match &options.memory {
        Some(folder) => report.folders().map(|name| folder.join(name)).collect(),
        None => Vec::new(),
    };
    Ok(Watched { launches, captures, application: status, warnings, errors, exit: ended.exit })
}

impl WatchOptions {
    fn for_the_layer(&self) -> Result<(Settings, Extras)> {
        let mut settings = Settings {
            output: None,
            selection: Selection { globs: self.kernels.clone(), unique: true, ..Selection::default() },
            zero_fill: true,
            caches_disabled: !self.launch.keep_caches,
            max_size: None,
        };
        if let Some(folder) = &self.memory {
            let absolute = real_path(folder).map_err(Error::at(folder))?;
            settings.output = Some(absolute.into_os_string().into_encoded_bytes());
        }

        let extras = Extras {
            varied: self.memory.is_some(),
            listed_repeats: Some(self.repeats),
            pinned: self.pinned.clone(),
            max_group_size: self.max_group_size,
            checking: None,
        };
        Ok((settings, extras))
    }
}

/// The launches in order, each with the files of its program.
fn launches_in(list: &LaunchList) -> std::result::Result<Vec<Dispatch>, String> {
    let mut programs = BTreeMap::new();
    for (identity, packed) in &list.programs {
        programs.insert(identity.as_str(), Program::from_packed(packed).ok_or("a program is garbled")?);
    }

    let mut launches: Vec<Dispatch> = list.dispatches().map_err(|error| error.to_string())?;
    for dispatch in &mut launches {
        let identity = dispatch.program.identity().to_hex();
        dispatch.program = programs.get(identity.as_str()).ok_or("a program is missing")?.clone();
    }

    // The length puts `p9` before `p10`.
    launches
        .sort_by_cached_key(|Dispatch { origin, .. }| (origin.process.len(), origin.process.clone(), origin.dispatch));
    Ok(launches)
}
