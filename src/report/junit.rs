//! JUnit XML: one test case for each dispatch and device.

use super::{Report, Verdict, terminal};
use crate::console::{one_line, printable};
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

pub(super) const MARK: &str = "<testsuites name=\"clreplay";

pub(super) fn render(report: &Report) -> String {
    let mut suite = TestSuite::new(format!("clreplay {}", report.command));
    for result in &report.dispatches {
        let lines = terminal::explanation(result);
        let text = printable(&lines.join("\n"));
        let mut status = match result.verdict {
            Verdict::Error => TestCaseStatus::non_success(NonSuccessKind::Error),
            _ if report.fails(result) => TestCaseStatus::non_success(NonSuccessKind::Failure),
            Verdict::Ignored => TestCaseStatus::skipped(),
            _ => TestCaseStatus::success(),
        };
        status
            .set_type(result.verdict.words())
            .set_message(one_line(lines.first().map_or("", |line| line)))
            .set_description(&*text);
        let mut case = TestCase::new(terminal::title(result), status);
        case.set_classname(one_line(result.device.as_deref().unwrap_or("clreplay")));
        case.set_time(std::time::Duration::from_secs_f64(result.seconds));
        if !report.fails(result) && !text.is_empty() {
            case.set_system_out(text);
        }
        suite.add_test_case(case);
    }
    if report.strict && !report.warnings.is_empty() {
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        status.set_message(printable(&report.warnings.join("\n")));
        suite.add_test_case(TestCase::new("configuration", status));
    }
    let mut xml = quick_junit::Report::new("clreplay");
    xml.add_test_suite(suite);
    xml.to_string().expect("writing to a string does not fail")
}
