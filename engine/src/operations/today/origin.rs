//! Gets today's launches: from the application, or from the captures of another run.

use super::baseline::SharedPrograms;
use super::claims::Repeats;
use super::sighting::place_of;
use crate::basics::error::{Error, Result};
use crate::basics::warning::Warning;
use crate::operations::capture::{WatchOptions, watch};
use crate::results::dispatch::Whose;
use crate::suite::find::Suite;
use crate::suite::output_folder::Staging;
use clreplay_format::{Capture, Dispatch};
use clreplay_launcher::was_cut_short;
use clreplay_launcher::{LaunchOptions, describe_status};
use clreplay_protocol::NameFilter;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// How many launches are listed of each combination of program, kernel and work sizes, unless a baseline has more.
const LEAST_REPEATS: u64 = 256;

/// Where today's programs come from.
#[derive(Debug, Clone)]
pub enum TodaysPrograms {
    /// A run of this program with its arguments. Its standard output goes to standard error.
    Application { command: Vec<OsString>, launch: LaunchOptions },
    /// The captures under these paths.
    Captures(Vec<PathBuf>),
}

/// What the application does today.
pub(super) struct TodaysRun {
    pub whose: Whose,
    pub repeats: Repeats,
    pub launches: Vec<Dispatch>,
    /// For each launch: its capture, if it has one that can be replayed.
    pub captures: Vec<Option<PathBuf>>,
    /// For each launch: what a report calls it.
    pub names: Vec<String>,
    pub warnings: Vec<Warning>,
    /// Holds the captures that were made for this.
    _staging: Option<Staging>,
}

impl TodaysRun {
    /// Only the kernels that match are taken. With `memory_under`, the application's dispatches are captured too, in a
    /// hidden folder there.
    pub(super) fn get(
        from: &TodaysPrograms,
        baseline: &[&Dispatch],
        kernels: &[String],
        memory_under: Option<&Path>,
    ) -> Result<Self> {
        match from {
            TodaysPrograms::Captures(paths) => Self::read(paths, kernels),
            TodaysPrograms::Application { command, launch } => {
                let staging = memory_under.map(Staging::under).transpose()?;
                let options = WatchOptions {
                    launch: *launch,
                    kernels: kernels.into(),
                    repeats: most_of_one_kernel(baseline).max(LEAST_REPEATS),
                    pinned: occurrences(baseline),
                    max_group_size: baseline.iter().filter_map(|dispatch| dispatch.max_group_size).min(),
                    memory: staging.as_ref().map(|staging| staging.path().into()),
                };
                Self::watch(command, &options, staging)
            }
        }
    }

    fn read(paths: &[PathBuf], kernels: &[String]) -> Result<Self> {
        let suite = Suite::find(paths)?;
        let filter = NameFilter::new(kernels, None).map_err(Error::Usage)?;

        let mut run = Self::empty(Whose::OtherCaptures, Repeats::OnePerSize, suite.warnings);
        let mut programs = SharedPrograms::default();
        for entry in suite.entries.iter().filter(|entry| entry.may_match(&filter)) {
            let capture = entry.open()?;
            if capture.dispatch.narrow_selection {
                run.repeats = Repeats::Unknown;
            }
            run.captures.push(if can_be_baseline(&capture) { Some(capture.folder) } else { None });
            run.names.push(entry.path().display().to_string());
            run.launches.push(programs.share(capture.dispatch));
        }
        Ok(run)
    }

    fn watch(command: &[OsString], options: &WatchOptions, mut staging: Option<Staging>) -> Result<Self> {
        let mut watched = watch(command, options)?;
        if was_cut_short(watched.application) {
            // The signal that killed it may be about to end this process too.
            staging = None;
            watched.captures.clear();
            watched.pass_on_interruption();
        }
        if !watched.application.success() && watched.launches.is_empty() {
            return Err(Error::ApplicationFailed { status: describe_status(watched.application) });
        }
        if let Some(error) = watched.errors.into_iter().next() {
            return Err(error);
        }

        let mut captures = Vec::new();
        for folder in &watched.captures {
            captures.push(Capture::open_manifest(folder)?);
        }
        let whole = captures.iter().filter(|capture| can_be_baseline(capture));
        let folders: HashMap<_, _> = whole.map(|capture| (place_of(&capture.dispatch), &capture.folder)).collect();

        let mut run = Self { _staging: staging, ..Self::empty(Whose::Application, Repeats::Listed, watched.warnings) };
        for launch in watched.launches {
            run.captures.push(folders.get(&place_of(&launch)).map(|&folder| folder.clone()));
            run.names.push(name_in_application(&launch));
            run.launches.push(launch);
        }
        Ok(run)
    }

    fn empty(whose: Whose, repeats: Repeats, warnings: Vec<Warning>) -> Self {
        Self { whose, repeats, launches: Vec::new(), captures: Vec::new(), names: Vec::new(), warnings, _staging: None }
    }
}

fn can_be_baseline(capture: &Capture) -> bool {
    capture.dispatch.outputs_recorded && capture.dispatch.unsupported.is_empty()
}

fn occurrences(baseline: &[&Dispatch]) -> BTreeMap<String, BTreeSet<u64>> {
    let mut by_kernel = BTreeMap::<_, BTreeSet<_>>::new();
    for dispatch in baseline {
        by_kernel.entry(dispatch.launch.kernel.clone()).or_default().extend(dispatch.occurrence);
    }
    by_kernel
}

fn most_of_one_kernel(baseline: &[&Dispatch]) -> u64 {
    let mut counts = HashMap::new();
    for dispatch in baseline {
        *counts.entry(&dispatch.launch.kernel).or_insert(0) += 1;
    }
    counts.into_values().max().unwrap_or(0)
}

fn name_in_application(launch: &Dispatch) -> String {
    match place_of(launch) {
        ("", number) => format!("dispatch {number} of the application"),
        (process, number) => format!("dispatch {number} of the application's process {process}"),
    }
}
