//! JUnit XML: one test case for each dispatch and device.

use super::conclusions::conclusions;
use super::device_names::DeviceNames;
use super::explanation::{Explanation, program_line, title};
use super::faults::cause_headline;
use clreplay_engine::wording::{one_line, printable};
use clreplay_engine::{DispatchResult, Report, Verdict, Warning};
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};
use std::collections::HashMap;
use std::time::Duration;

/// How a report of ours starts, and what soon follows.
pub(super) const MARKS: (&str, &str) = ("<?xml", "<testsuites name=\"clreplay\"");

pub(super) fn render(report: &Report) -> String {
    let devices = DeviceNames::of(report);
    let mut suite = TestSuite::new(format!("clreplay {}", report.command));
    suite.set_system_out(printable(&conclusions(report).join("\n")));

    let mut uses_of_name = HashMap::new();
    for result in &report.dispatches {
        let class = devices.name(&result.context).unwrap_or("clreplay".into());
        let mut name = title(&result.context);

        // GitLab keeps only the first case of a name.
        let uses = uses_of_name.entry((class.clone(), name.clone())).or_insert(0);
        *uses += 1;
        if *uses > 1 {
            name += &format!(" ({uses})");
        }

        let mut case = test_case(name, result, report.fails(result));
        case.set_classname(class);
        suite.add_test_case(case);
    }
    if report.fails_by_own_warnings() {
        let warnings: Vec<_> = report.warnings.iter().map(Warning::to_string).collect();
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        status.set_message(printable(&warnings.join("\n")));
        suite.add_test_case(TestCase::new("configuration", status));
    }
    document(suite)
}

/// The report of a run that has no result.
pub(super) fn render_failure(cause: &str) -> String {
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
    status.set_message(one_line(cause.lines().next().unwrap_or_default()));
    status.set_description(printable(cause));

    let mut case = TestCase::new("run", status);
    case.set_classname("clreplay");
    let mut suite = TestSuite::new("clreplay");
    suite.add_test_case(case);
    document(suite)
}

pub(super) fn document(suite: TestSuite) -> String {
    let mut xml = quick_junit::Report::new("clreplay");
    xml.add_test_suite(suite);
    xml.to_string().expect("writing to a string does not fail")
}

fn test_case(name: String, result: &DispatchResult, fails: bool) -> TestCase {
    let lines = Explanation::of(result).lines();
    let text = printable(&lines.join("\n"));

    let mut status = status(result.verdict, fails);
    status.set_type(result.verdict.words());
    status.set_message(one_line(cause(result, &lines)));
    status.set_description(text.as_str());

    let mut case = TestCase::new(name, status);
    case.set_time(Duration::from_secs_f64(result.context.seconds));
    if !fails && !text.is_empty() {
        case.set_system_out(text);
    }
    case
}

/// The first line that says what is wrong, as opposed to whose program ran.
fn cause(result: &DispatchResult, lines: &[String]) -> String {
    if result.verdict.passes()
        && let Some(warning) = result.warnings.first()
    {
        return format!("warning: {warning}");
    }
    if let Some(cause) = &result.cause {
        return cause_headline(cause);
    }
    let program = program_line(&result.context);
    lines.iter().find(|&line| Some(line) != program.as_ref()).cloned().unwrap_or_default()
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
