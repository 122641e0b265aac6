//! The files of `--junit`, `--html` and `--lcov`. From the start of a run to its end, none says that anything has passed.
//!
//! A report replaces an earlier report, but not a file that the user named by mistake.

use super::{html, junit, lcov};
use crate::flags::report::ReportFlags;
use clreplay_engine::format::os::real_path;
use clreplay_engine::{Error, Result};
use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

/// How far into a report its mark is.
const MARK_WITHIN: u64 = 512;
const UNFINISHED: &str = "the run has not finished: it is under way, or was stopped";

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Junit,
    Html,
    Lcov,
}

impl Format {
    pub const ALL: [Self; 3] = [Self::Junit, Self::Html, Self::Lcov];

    pub fn flag(self) -> &'static str {
        match self {
            Self::Junit => "--junit",
            Self::Html => "--html",
            Self::Lcov => "--lcov",
        }
    }
}

pub struct ReportFile {
    pub format: Format,
    pub path: PathBuf,
}

impl ReportFile {
    fn is_ours(&self, start: &str) -> bool {
        let (opening, mark) = match self.format {
            Format::Junit => junit::MARKS,
            Format::Html => html::MARKS,
            Format::Lcov => lcov::MARKS,
        };
        start.starts_with(opening) && start.contains(mark)
    }

    /// The first bytes of the file. A device, a pipe and a missing file have none.
    fn start(&self) -> Result<String> {
        let mut start = Vec::new();
        if self.path.is_file() {
            let file = File::open(&self.path).map_err(Error::at(&self.path))?;
            file.take(MARK_WITHIN).read_to_end(&mut start).map_err(Error::at(&self.path))?;
        }
        Ok(String::from_utf8_lossy(&start).into())
    }

    fn write(&self, text: &str) -> Result<()> {
        let start = self.start()?;
        if self.path.is_dir() || !(start.is_empty() || self.is_ours(&start)) {
            let cause = "exists and is no report of clreplay's, so it is not overwritten\nname another file";
            return Err(Error::file(&self.path, cause));
        }
        let written = fs::create_dir_all(self.path.with_file_name("")).and_then(|()| fs::write(&self.path, text));
        written.map_err(|error| self.cannot_write(&error))
    }

    fn cannot_write(&self, error: &io::Error) -> Error {
        Error::file(&self.path, format!("cannot write the report: {error}"))
    }

    /// Whether it is one of this process's own outputs, which the shell may have led into a file.
    fn is_a_stream(&self) -> bool {
        let is_a_descriptor = self.path.parent().is_some_and(|folder| is_same_file(folder, "/dev/fd".as_ref()));
        is_a_descriptor || ["/dev/stdout", "/dev/stderr"].iter().any(|name| is_same_file(&self.path, name.as_ref()))
    }

    fn has_content(&self) -> bool {
        self.path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0)
    }

    /// In a stream's file, the report takes the place of what this run has printed, but follows any older text.
    fn write_report(&self, text: &str, has_older_text: bool) -> Result<()> {
        if !self.is_a_stream() {
            return self.write(text);
        }

        let opened = OpenOptions::new().write(true).append(has_older_text).truncate(!has_older_text).open(&self.path);
        opened.and_then(|mut file| file.write_all(text.as_bytes())).map_err(|error| self.cannot_write(&error))
    }

    /// Says that there is no result. A device or a stream is left alone, since that could not be taken back.
    fn write_failure(&self, cause: &str) -> Result<()> {
        let is_a_device = self.path.exists() && !self.path.is_file() && !self.path.is_dir();
        if is_a_device || self.is_a_stream() {
            return Ok(());
        }
        let written = self.write(&match self.format {
            Format::Junit => junit::render_failure(cause),
            Format::Html => html::render_failure(cause),
            Format::Lcov => lcov::EMPTY.into(),
        });
        if written.is_err() && self.holds_a_report() && !self.path.is_symlink() {
            let _ = fs::remove_file(&self.path);
        }
        written
    }

    fn holds_a_report(&self) -> bool {
        self.start().is_ok_and(|start| self.is_ours(&start))
    }

    /// Replaces an earlier run's report, if there is one, with the reason why this run has none.
    pub fn withdraw(&self, cause: &str) {
        if self.holds_a_report() {
            // The run has failed already, and says so.
            let _ = self.write_failure(cause);
        }
    }
}

/// The files that one run writes.
pub(super) struct ReportFiles {
    files: Vec<ReportFile>,
    /// The paths of those that were not empty before the run.
    used: Vec<PathBuf>,
}

impl ReportFiles {
    pub(super) fn named_by(flags: &ReportFlags, lcov: Option<&Path>) -> Self {
        let junit = flags.junit.clone().map(|path| ReportFile { format: Format::Junit, path });
        let html = flags.html.clone().map(|path| ReportFile { format: Format::Html, path });
        let lcov = lcov.map(|path| ReportFile { format: Format::Lcov, path: path.into() });
        let files: Vec<_> = junit.into_iter().chain(html).chain(lcov).collect();

        let used = files.iter().filter(|file| file.has_content()).map(|file| file.path.clone()).collect();
        Self { files, used }
    }

    /// Does a run, which writes them. If it fails, they say that, and nothing else.
    pub(super) fn around<T>(&self, run: impl FnOnce() -> Result<T>) -> Result<T> {
        let outcome = self.begin().and_then(|()| run());
        if let Err(error) = &outcome {
            for file in &self.files {
                file.withdraw(&error.to_string());
            }
        }
        outcome
    }

    /// Marks each as unfinished, which is what a kill leaves.
    fn begin(&self) -> Result<()> {
        let begun = self.files.iter().try_for_each(|file| file.write_failure(UNFINISHED));
        for (position, one) in self.files.iter().enumerate() {
            if let Some(other) = self.files[position + 1..].iter().find(|other| is_same_file(&one.path, &other.path)) {
                return Err(Error::Usage(format!(
                    "{} and {} name the same file",
                    one.format.flag(),
                    other.format.flag()
                )));
            }
        }
        begun
    }

    pub(super) fn write(&self, render: impl Fn(Format) -> String) -> Result<()> {
        self.files.iter().try_for_each(|file| file.write_report(&render(file.format), self.used.contains(&file.path)))
    }
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    one == other || real_path(one).is_ok_and(|real| real_path(other).is_ok_and(|other| other == real))
}
