//! Shows the progress of `coverage`, and delivers its result everywhere.

use super::{page, services, text};
use crate::console::{self, Stream};
use crate::flags::report::ReportFlags;
use crate::render::report_file::{Format, ReportFiles};
use crate::render::reporter::{Reporter, without_details};
use crate::render::{github, lcov};
use clreplay_engine::{CoverageReport, Result, Status};
use std::path::Path;

pub fn report(
    flags: &ReportFlags,
    tracefile: Option<&Path>,
    run: impl FnOnce(&mut Reporter) -> Result<CoverageReport>,
) -> Result<Status> {
    let files = ReportFiles::named_by(flags, tracefile);
    files.around(|| {
        let mut reporter = Reporter::without_results(flags);
        let outcome = run(&mut reporter);
        reporter.end_progress();

        let mut report = outcome?;
        report.validation = without_details(&report.validation);
        if flags.json {
            console::json(&report);
        } else {
            text::print(&report);
        }
        Stream::Out.check()?;

        if let Some(path) = tracefile {
            lcov::write_generated_sources(&report, path)?;
        }
        files.write(|format| match format {
            Format::Junit => services::junit(&report),
            Format::Html => page::render(&report),
            Format::Lcov => lcov::render(&report, tracefile.expect("it has named the file")),
        })?;
        github::append_summary(|| services::step_summary(&report))?;
        Ok(report.status())
    })
}
