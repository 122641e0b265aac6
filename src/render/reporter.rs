//! Shows the results of `validate` and `diff` as they come, and writes the reports at the end.

use super::device_names::DeviceNames;
use super::report_file::{Format, ReportFiles};
use super::warnings::WarningTally;
use super::{github, html, junit, terminal};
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
    devices: DeviceNames,
    /// What was last said of the device and the configuration, which is not repeated.
    setting: String,
    /// The warnings about the run. They are shown at its end, where they are seen.
    warnings: Vec<Warning>,
    tally: WarningTally,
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
        files.write(|format| if format == Format::Junit { junit::render(&report) } else { html::render(&report) })?;
        github::append_summary(|| github::summary(&report))?;
        Ok(report.status())
    })
}

impl<'a> Reporter<'a> {
    fn new(flags: &'a ReportFlags, stream: Stream) -> Self {
        Self {
            flags,
            stream,
            bar: ProgressBar::hidden(),
            finished: 0,
            devices: DeviceNames::default(),
            setting: String::new(),
            warnings: Vec::new(),
            tally: WarningTally::default(),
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
            terminal::print_summary(self.stream, report, &self.tally);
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
            self.devices.add(&result.context);
            let setting = terminal::setting(&result.context, &self.devices);
            self.bar.suspend(|| {
                if !setting.is_empty() && setting != self.setting {
                    self.stream.line(&setting);
                    self.setting = setting;
                }
                terminal::print_with_warnings(self.stream, result, &self.tally.add(&result.context, &result.warnings));
            });
        }
        self.finished += 1;
        self.advanced(self.finished);
    }

    fn warning(&mut self, warning: &Warning) {
        self.warnings.push(warning.clone());
    }
}
