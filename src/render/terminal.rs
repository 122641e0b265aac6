//! The report for people.

use super::conclusions::conclusions;
use super::device_names::DeviceNames;
use super::explanation::{Explanation, device_table};
use super::warnings::WarningTally;
use crate::console::{self, Colour, Stream};
use clreplay_engine::wording::one_line;
use clreplay_engine::{Context, DispatchResult, Report, Verdict, Warning};

pub(super) fn colour(verdict: Verdict) -> Colour {
    match verdict {
        Verdict::Ignored | Verdict::Unchecked => Colour::Yellow,
        Verdict::Identical | Verdict::WithinTolerance | Verdict::Clean => Colour::Green,
        Verdict::Different | Verdict::Nondeterministic | Verdict::Faulty | Verdict::Error => Colour::Red,
    }
}

/// The lines on a dispatch's device and configuration, which many dispatches share.
pub(super) fn setting(context: &Context, devices: &DeviceNames) -> String {
    let mut lines = Vec::new();
    if let (Some(device), Some(choice)) = (devices.name(context), context.device_choice) {
        lines.push(format!("device: {device} ({choice})"));
    }
    if let Some(config) = &context.config {
        lines.push(format!("config: {}", one_line(config)));
    }
    lines.join("\n")
}

pub fn print_dispatch(stream: Stream, result: &DispatchResult) {
    print_with_warnings(stream, result, &result.warnings);
}

pub(super) fn print_with_warnings(stream: Stream, result: &DispatchResult, warnings: &[Warning]) {
    let label = format!("{:16}", result.verdict.words());
    let explanation = Explanation { warnings, ..Explanation::of(result) };
    stream.labelled(colour(result.verdict), &label, &explanation.with_title());
}

pub(super) fn print_summary(stream: Stream, report: &Report, tally: &WarningTally) {
    stream.line("");
    if let Some(rows) = device_table(report) {
        stream.line(&console::table(&rows));
        stream.line("");
    }
    for line in [tally.lines(), conclusions(report)].concat() {
        stream.line(&line);
    }
    if report.passed() {
        stream.labelled(Colour::Green, "passed", &report.summary());
    } else {
        stream.labelled(Colour::Red, "FAILED", &report.summary());
    }
}
