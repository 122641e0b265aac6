//! The report for people.

use super::conclusions::conclusions;
use super::device_names::DeviceNames;
use super::explanation::{Explanation, device_table};
use super::warnings::WarningTally;
use crate::console::{self, Colour, Line, Stream};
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
fn setting(context: &Context, devices: &DeviceNames) -> String {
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
    stream.print(&dispatch_line(result, &result.warnings));
}

/// All that the report says of one dispatch.
pub fn dispatch_text(result: &DispatchResult) -> String {
    dispatch_line(result, &result.warnings).text()
}

fn dispatch_line(result: &DispatchResult, warnings: &[Warning]) -> Line {
    let label = format!("{:16}", result.verdict.words());
    let explanation = Explanation { warnings, ..Explanation::of(result) };
    Line::Labelled { colour: colour(result.verdict), label, text: explanation.with_title() }
}

/// The whole report, as both streams of a terminal would show it.
pub fn report_text(report: &Report) -> String {
    let mut transcript = Transcript::default();
    let mut lines: Vec<_> = report.dispatches.iter().flat_map(|result| transcript.add(result)).collect();
    lines.extend(report.warnings.iter().map(console::warning_line));
    lines.extend(transcript.summary(report));
    lines.iter().map(Line::text).collect()
}

/// The lines of a report, result by result. It remembers what it has said, and does not repeat that.
#[derive(Default)]
pub(super) struct Transcript {
    devices: DeviceNames,
    setting: String,
    tally: WarningTally,
}

impl Transcript {
    pub(super) fn add(&mut self, result: &DispatchResult) -> Vec<Line> {
        let mut lines = Vec::new();
        self.devices.add(&result.context);
        let setting = setting(&result.context, &self.devices);
        if !setting.is_empty() && setting != self.setting {
            lines.push(Line::Plain(setting.clone()));
            self.setting = setting;
        }
        lines.push(dispatch_line(result, &self.tally.add(&result.context, &result.warnings)));
        lines
    }

    pub(super) fn summary(&self, report: &Report) -> Vec<Line> {
        let mut texts = vec![String::new()];
        if let Some(rows) = device_table(report) {
            texts.extend([console::table(&rows), String::new()]);
        }
        texts.extend(self.tally.lines());
        texts.extend(conclusions(report));

        let mut lines: Vec<_> = texts.into_iter().map(Line::Plain).collect();
        let (colour, label) = if report.passed() { (Colour::Green, "passed") } else { (Colour::Red, "FAILED") };
        lines.push(Line::Labelled { colour, label: label.into(), text: report.summary() });
        lines
    }
}
