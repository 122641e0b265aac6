//! Shows the results of `validate` and `diff` as they come, and writes the reports at the end.

use super::{github, html, junit, report_file, terminal};
use crate::console::{self, Stream};
use crate::flags::report::ReportFlags;
use clreplay_engine::wording::one_line;
use clreplay_engine::{DispatchResult, Error, Progress, Report, Result, Status, Warning};
use indicatif::{ProgressBar, ProgressStyle};

pub struct Reporter<'a> {
    flags: &'a ReportFlags,
    stream: Stream,
    bar: ProgressBar,
    /// What was last said of the device and the configuration, which is not repeated.
    setting: String,
    /// The warnings about the run. They are shown at its end, where they are seen.
    warnings: Vec<Warning>,
}

impl<'a> Reporter<'a> {
    /// Makes a reporter, unless a report would overwrite a file of the user's.
    pub fn new(flags: &'a ReportFlags, stream: Stream) -> Result<Self> {
        if let Some(path) = &flags.junit {
            report_file::check_replaceable(path, junit::MARK)?;
        }
        if let Some(path) = &flags.html {
            report_file::check_replaceable(path, html::MARK)?;
        }
        if flags.junit.is_some() && flags.junit == flags.html {
            return Err(Error::Usage("--junit and --html name the same file".into()));
        }
        Ok(Self { flags, stream, bar: ProgressBar::hidden(), setting: String::new(), warnings: Vec::new() })
    }

    /// Ends the run with what the engine returned.
    pub fn finish(self, outcome: Result<Report>) -> Result<Status> {
        self.bar.finish_and_clear();
        for warning in &self.warnings {
            console::warning(warning);
        }
        let mut report = outcome?;

        // Only the page shows the pictures, and the JSON leaves them out.
        let page = self.flags.html.as_ref().map(|path| (path, html::render(&report)));
        for arg in report.dispatches.iter_mut().flat_map(|result| &mut result.args) {
            arg.detail = None;
        }

        if self.flags.json {
            console::json(&report);
            github::publish(&report, Stream::Err);
        } else {
            terminal::print_summary(self.stream, &report);
            github::publish(&report, self.stream);
        }
        if let Some((path, page)) = page {
            report_file::write(path, &page)?;
        }
        if let Some(path) = &self.flags.junit {
            report_file::write(path, &junit::render(&report))?;
        }
        Ok(report.status())
    }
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

    fn finished(&mut self, result: &DispatchResult) {
        if !self.flags.json {
            let setting = terminal::setting(&result.context);
            self.bar.suspend(|| {
                if !setting.is_empty() && setting != self.setting {
                    self.stream.line(&setting);
                    self.setting = setting;
                }
                terminal::print_dispatch(self.stream, result);
            });
        }
        self.bar.inc(1);
    }

    fn warning(&mut self, warning: &Warning) {
        self.warnings.push(warning.clone());
    }
}
