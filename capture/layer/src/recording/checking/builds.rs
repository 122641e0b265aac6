//! Follows a build to its end. For `check`, its files are on disk before it starts, since it may crash the process.

use super::error_names::error_name;
use crate::boundary::program;
use crate::boundary::types::Handle;
use crate::log::LONGEST_TEXT;
use crate::objects::build::Build;
use crate::panics::lock;
use crate::recording::recorder::{Recorder, with_recorder};
use clreplay_format::{Hash, write_new_inside};
use clreplay_protocol::{FailedBuild, Observation};
use opencl_sys::{CL_BUILD_PROGRAM_FAILURE, CL_SUCCESS};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::{fs, process};

/// How many failures a process tells of. A tuner may have thousands.
const MOST_TOLD: usize = 100;

/// The programs whose failure has been told, each with the error.
static TOLD: Mutex<Vec<(Hash, i32)>> = Mutex::new(Vec::new());
static STARTED: AtomicU64 = AtomicU64::new(0);

/// A build, a compilation or a link that is under way.
pub struct Attempt {
    call: &'static str,
    build: Arc<Build>,
    folder: Option<PathBuf>,
}

impl Attempt {
    /// `options` are the application's own.
    pub fn start(call: &'static str, build: Arc<Build>, options: &str) -> Self {
        let folder = with_recorder(|recorder| keep_files(recorder, &build, options)).flatten();
        Self { call, build, folder }
    }

    /// Takes what the call has returned. `program` is zero if a link has made none.
    pub fn end(self, program: Handle, status: i32) {
        let is_told = status != CL_SUCCESS && self.is_news(status);
        if is_told {
            with_recorder(|recorder| self.report(recorder, program, status));
        } else if let Some(folder) = &self.folder {
            let _ = fs::remove_dir_all(folder);
        }
    }

    /// Ends a build whose callback has come. That is not told how it went.
    pub fn end_in_callback(self, program: Handle) {
        let failed = program == 0 || program::failed_devices(program).next().is_some();
        self.end(program, if failed { CL_BUILD_PROGRAM_FAILURE } else { CL_SUCCESS });
    }

    fn is_news(&self, status: i32) -> bool {
        let failure = (self.build.identity(), status);
        let mut told = lock(&TOLD);
        let is_news = told.len() < MOST_TOLD && !told.contains(&failure);
        if is_news {
            told.push(failure);
        }
        is_news
    }

    fn report(&self, recorder: &Recorder, program: Handle, status: i32) {
        let log = program::build_log(program);
        if let Some(folder) = &self.folder {
            // The first error is told in any case.
            let _ = write_new_inside(folder, FailedBuild::LOG, log.as_bytes());
        }

        let folder = self.folder.as_deref().and_then(Path::file_name);
        recorder.observe(Observation::FailedBuild(FailedBuild {
            moment: recorder.now(),
            call: self.call.into(),
            error: error_name(status),
            first_error: first_error(&log).map(|line| line.trim().chars().take(LONGEST_TEXT).collect()),
            folder: folder.map(|name| name.to_string_lossy().into()),
        }));
    }
}

fn keep_files(recorder: &Recorder, build: &Build, options: &str) -> Option<PathBuf> {
    if recorder.extras.checking.is_none() || !recorder.is_capturing() {
        return None;
    }
    let name = format!("{}{}-{}", FailedBuild::FOLDER_PREFIX, process::id(), STARTED.fetch_add(1, Relaxed));
    let folder = recorder.output.as_ref()?.join(name);
    // After `exec`, a process counts from the start again.
    if folder.exists() {
        return keep_files(recorder, build, options);
    }

    let mut files = vec![(FailedBuild::OPTIONS, options.as_bytes())];
    files.extend(build.program.files().into_iter().map(|file| (file.path.as_str(), file.bytes.as_slice())));
    for (path, bytes) in files {
        if let Err(error) = write_new_inside(&folder, path, bytes) {
            let _ = fs::remove_dir_all(&folder);
            recorder.fail(format_args!("cannot keep a program: {error}"));
            return None;
        }
    }
    Some(folder)
}

/// The line of a log with its first error, or else the first that says anything.
fn first_error(log: &str) -> Option<&str> {
    let with = |word: &str| log.lines().find(|line| line.to_lowercase().contains(word));
    with("error:").or_else(|| with("error")).or_else(|| log.lines().find(|line| !line.trim().is_empty()))
}
