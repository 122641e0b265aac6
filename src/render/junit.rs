//! JUnit XML: one test case for each dispatch and device.

use super::explanation::{Explanation, title};
use clreplay_engine::wording::{one_line, printable};
use clreplay_engine::{DispatchResult, Report, Verdict, Warning};
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};
use std::time::Duration;

pub(super) const MARK: &str = "<testsuites name=\"clreplay";

pub(super) fn render(report: &Report) -> String {
    let mut suite = TestSuite::new(format!("clreplay {}", report.command));
    for result in &report.dispatches {
        suite.add_test_case(test_case(result, report.fails(result)));
    }
    if report.fails_by_own_warnings() {
        let warnings: Vec<_> = report.warnings.iter().map(Warning::to_string).collect();
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        status.set_message(printable(&warnings.join("\n")));
        suite.add_test_case(TestCase::new("configuration", status));
    }

    let mut xml = quick_junit::Report::new("clreplay");
    xml.add_test_suite(suite);
    xml.to_string().expect("writing to a string does not fail")
}

fn test_case(result: &DispatchResult, fails: bool) -> TestCase {
    let lines = Explanation::of(result).lines();
    let text = printable(&lines.join("\n"));

    let mut status = status(result.verdict, fails);
    status.set_type(result.verdict.words());
    status.set_message(one_line(lines.first().map_or("", String::as_str)));
    status.set_description(text.as_str());

    let mut case = TestCase::new(title(&result.context), status);
    case.set_classname(one_line(result.context.device.as_deref().unwrap_or("clreplay")));
    case.set_time(Duration::from_secs_f64(result.context.seconds));
    if !fails && !text.is_empty() {
        case.set_system_out(text);
    }
    case
}

fn status(verdict: Verdict, fails: bool) -> TestCaseStatus {
    if verdict == Verdict::Error {
        return TestCaseStatus::non_success(NonSuccessKind::Error);
    }
    if fails {
        return TestCaseStatus::non_success(NonSuccessKind::Failure);
    }
    if verdict == Verdict::Ignored { TestCaseStatus::skipped() } else { TestCaseStatus::success() }
}
