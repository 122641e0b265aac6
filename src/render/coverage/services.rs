//! Coverage for CI services: JUnit XML, and GitHub's step summary.

use super::text::gaps;
use super::words::{conclusions, explanation, remarkable, table};
use crate::console;
use crate::render::github::as_plain_markdown;
use crate::render::junit::document;
use clreplay_engine::CoverageReport;
use clreplay_engine::wording::{one_line, printable};
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

/// One test case, since the minimums are about the whole.
pub(super) fn junit(report: &CoverageReport) -> String {
    let mut lines = report.shortfalls.clone();
    lines.extend(report.validation.warnings.iter().map(ToString::to_string));
    lines.extend(remarkable(report).map(|result| explanation(result).with_title()));
    lines.push(console::table(&table(report)));
    lines.extend(conclusions(report));
    lines.extend(report.kernels.iter().flat_map(|kernel| gaps(report, kernel)));
    let text = printable(&lines.join("\n"));

    let mut status =
        if report.passed() { TestCaseStatus::success() } else { TestCaseStatus::non_success(NonSuccessKind::Failure) };
    status.set_message(one_line(report.shortfalls.first().unwrap_or(&report.summary())));
    status.set_description(text.as_str());

    let mut case = TestCase::new("coverage", status);
    case.set_classname("clreplay");
    if report.passed() {
        case.set_system_out(text);
    }
    let mut suite = TestSuite::new("clreplay coverage");
    suite.add_test_case(case);
    document(suite)
}

pub(super) fn step_summary(report: &CoverageReport) -> String {
    let outcome = if report.passed() { "passed" } else { "failed" };
    let mut text = format!("### clreplay coverage {outcome}: {}\n\n", report.summary());
    for line in [report.shortfalls.clone(), conclusions(report)].concat() {
        text += &format!("{}\n\n", as_plain_markdown(&line));
    }

    let mut rows = table(report);
    rows.insert(1, vec!["---".into(); rows[0].len()]);
    for row in rows {
        let cells: Vec<_> = row.iter().map(|cell| as_plain_markdown(cell)).collect();
        text += &format!("| {} |\n", cells.join(" | "));
    }
    text + "\n"
}
