//! Shows the results of `validate` and `diff` as they come, and writes the reports at the end.

use super::report_file::{Format, ReportFiles};
use super::terminal::Transcript;
use super::{github, html, junit};
use crate::console::{self, Stream};
use crate::flags::report::ReportFlags;
use clreplay_engine::wording::one_line;
use clreplay_engine::{DispatchResult, Progress, Report, Result, Status, Warning};
use indicatif::{ProgressBar, ProgressStyle};

pub struct Reporter<'a> {
    flags: &'a ReportFlags,
    stream: Stream,
    bar: ProgressBar,
    finished: usize,
    /// The warnings about the run. They are shown at its end, where they are seen.
    warnings: Vec<Warning>,
    transcript: Transcript,
    /// Whether each result is shown as it comes.
    is_live: bool,
}

/// Does a run, and delivers its result everywhere. If either fails, the report files say that, and nothing else.
pub fn report(
    flags: &ReportFlags,
    stream: Stream,
    run: impl FnOnce(&mut Reporter) -> Result<Report>,
) -> Result<Status> {
    let files = ReportFiles::named_by(flags, None);
    files.around(|| {
        let mut reporter = Reporter::new(flags, stream);
        let outcome = run(&mut reporter);
        reporter.end_progress();

        let report = outcome?;
        reporter.print(&report)?;
        write_files(&files, &report)?;
        github::append_summary(|| github::summary(&report))?;
        Ok(report.status())
    })
}

/// Does a run, and writes its report files, for a caller that shows the result itself.
pub fn report_quietly(flags: &ReportFlags, run: impl FnOnce() -> Result<Report>) -> Result<Report> {
    let files = ReportFiles::named_by(flags, None);
    files.around(|| {
        let report = run()?;
        write_files(&files, &report)?;
        Ok(without_details(&report))
    })
}

fn write_files(files: &ReportFiles, report: &Report) -> Result<()> {
    files.write(|format| if format == Format::Junit { junit::render(report) } else { html::render(report) })
}

impl<'a> Reporter<'a> {
    fn new(flags: &'a ReportFlags, stream: Stream) -> Self {
        Self {
            flags,
            stream,
            bar: ProgressBar::hidden(),
            finished: 0,
            warnings: Vec::new(),
            transcript: Transcript::default(),
            is_live: !flags.json,
        }
    }

    /// One that shows only the progress, and then the warnings about the run.
    pub(super) fn without_results(flags: &'a ReportFlags) -> Self {
        Self { is_live: false, ..Self::new(flags, Stream::Out) }
    }

    pub(super) fn end_progress(&self) {
        self.bar.finish_and_clear();
        for warning in &self.warnings {
            console::warning(warning);
        }
    }

    fn print(&self, report: &Report) -> Result<()> {
        if self.flags.json {
            console::json(&without_details(report));
            github::annotate(report, Stream::Err);
        } else {
            for line in self.transcript.summary(report) {
                self.stream.print(&line);
            }
            github::annotate(report, self.stream);
        }
        self.stream.check()
    }
}

/// Only the page shows the pictures, and the JSON leaves them out.
pub(super) fn without_details(report: &Report) -> Report {
    let mut report = report.clone();
    for arg in report.dispatches.iter_mut().flat_map(|result| &mut result.args) {
        arg.detail = None;
    }
    report
}

impl Progress<DispatchResult> for Reporter<'_> {
    fn planned(&mut self, total: usize) {
        let style =
            ProgressStyle::with_template("{bar:30} {pos}/{len} {elapsed} {wide_msg}").expect("a valid template");
        self.bar = ProgressBar::new(total as u64).with_style(style);
    }

    fn starting(&mut self, what: &str) {
        self.bar.set_message(one_line(what));
    }

    fn advanced(&mut self, ready: usize) {
        self.bar.set_position(self.bar.position().max(ready as u64));
    }

    fn finished(&mut self, result: &DispatchResult) {
        if self.is_live {
            let lines = self.transcript.add(result);
            self.bar.suspend(|| lines.iter().for_each(|line| self.stream.print(line)));
        }
        self.finished += 1;
        self.advanced(self.finished);
    }

    fn warning(&mut self, warning: &Warning) {
        self.warnings.push(warning.clone());
    }
}
