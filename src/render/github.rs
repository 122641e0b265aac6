//! Annotations and the step summary, when running in GitHub Actions.

use super::conclusions::conclusions;
use super::device_names::DeviceNames;
use super::explanation::{Explanation, against_noise, headline, hint, title};
use super::faults::{cause_headline, cause_lines, fault_headline, fault_lines};
use super::warnings::WarningTally;
use crate::console::Stream;
use clreplay_engine::format::MANIFEST;
use clreplay_engine::wording::{one_line, printable};
use clreplay_engine::{Context, DispatchResult, Error, Report, Result, Verdict, Warning};
use std::fs::OpenOptions;
use std::io::{self, Write};
use std::path::{self, MAIN_SEPARATOR};
use std::path::{Path, PathBuf};

/// The most rows of a summary. GitHub refuses one of more than 1 MiB.
const MOST_ROWS: usize = 500;
const LONGEST_CELL: usize = 400;

pub(super) fn annotate(report: &Report, stream: Stream) {
    if std::env::var("GITHUB_ACTIONS").is_ok_and(|value| value == "true") {
        stream.raw(&annotations(report));
    }
}

pub(super) fn append_summary(summary: impl FnOnce() -> String) -> Result<()> {
    let path = PathBuf::from(std::env::var_os("GITHUB_STEP_SUMMARY").unwrap_or_default());
    if path.as_os_str().is_empty() {
        return Ok(());
    }
    append(&path, &summary()).map_err(|error| {
        Error::file(&path, format!("cannot write the step summary: {error}\nto do without, unset GITHUB_STEP_SUMMARY"))
    })
}

fn append(path: &Path, text: &str) -> io::Result<()> {
    OpenOptions::new().append(true).create(true).open(path)?.write_all(text.as_bytes())
}

fn annotations(report: &Report) -> String {
    let devices = DeviceNames::of(report);
    let mut text = String::new();
    let level = if report.fails_by_own_warnings() { "error" } else { "warning" };
    for warning in &report.warnings {
        text += &format!("::{level}::{}\n", as_message(&warning.to_string()));
    }

    let mut tally = WarningTally::default();
    for result in &report.dispatches {
        let warnings = tally.add(&result.context, &result.warnings);
        if !result.verdict.passes() || !warnings.is_empty() {
            let level = if report.fails(result) { "error" } else { "warning" };
            text += &annotation(level, result, &warnings, &devices);
        }
        text += &annotations_on_lines(result);
    }
    text
}

fn annotation(level: &str, result: &DispatchResult, warnings: &[Warning], devices: &DeviceNames) -> String {
    let mut title = format!("{} {}", result.verdict.words(), title(&result.context));
    if devices.are_several()
        && let Some(device) = devices.name(&result.context)
    {
        title += &format!(" on {device}");
    }

    let Context { source, path, .. } = &result.context;
    let file = as_property(&in_workspace(source.clone().unwrap_or(format!("{path}/{MANIFEST}"))));
    let title = as_property(&title);
    let message = as_message(&Explanation { warnings, ..Explanation::of(result) }.lines().join("\n"));
    format!("::{level} file={file},title={title}::{message}\n")
}

/// One for each fault and cause whose line is known.
fn annotations_on_lines(result: &DispatchResult) -> String {
    let faults = result.faults.iter().map(|fault| (fault.kind.words(), &fault.at, fault_lines(fault)));
    let cause = result.cause.iter().map(|cause| (cause.kind.words(), &cause.at, cause_lines(cause)));

    let mut text = String::new();
    for (kind, at, lines) in faults.chain(cause) {
        let (Some(file), Some(line)) = (&at.file, at.line) else { continue };
        let file = as_property(&in_workspace(file.clone()));
        let title = as_property(&format!("{kind} in {}", title(&result.context)));
        text += &format!("::error file={file},line={line},title={title}::{}\n", as_message(&lines.join("\n")));
    }
    text
}

/// A file's path relative to the workspace.
fn in_workspace(file: String) -> String {
    let path = path::absolute(&file).unwrap_or(file.into());
    let workspace = std::env::var_os("GITHUB_WORKSPACE").unwrap_or_default();
    let inside = path.strip_prefix(workspace).unwrap_or(&path);
    inside.display().to_string().replace(MAIN_SEPARATOR, "/")
}

fn as_message(text: &str) -> String {
    printable(text).replace('%', "%25").replace('\n', "%0A")
}

fn as_property(text: &str) -> String {
    as_message(text).replace(':', "%3A").replace(',', "%2C")
}

pub(super) fn summary(report: &Report) -> String {
    let mut text = format!("### clreplay {}: {}\n\n", report.command, report.summary());
    for line in conclusions(report).into_iter().chain(report.warnings.iter().map(Warning::to_string)) {
        text += &format!("{}\n\n", as_plain_markdown(&line));
    }

    text += "| Verdict | Kernel | Capture | Device | What |\n| --- | --- | --- | --- | --- |\n";
    let devices = DeviceNames::of(report);
    let mut results: Vec<_> = report.dispatches.iter().collect();
    results.sort_by_key(|result| !report.fails(result));
    for result in results.into_iter().take(MOST_ROWS) {
        text += &summary_row(result, &devices);
    }
    text + "\n"
}

fn summary_row(result: &DispatchResult, devices: &DeviceNames) -> String {
    let mut what = Vec::new();
    if let Some(error) = &result.error {
        what.extend(error.to_string().lines().map(String::from));
    }
    what.extend(result.cause.iter().map(cause_headline));
    what.extend(result.faults.iter().map(fault_headline));
    if result.verdict > Verdict::Identical {
        for arg in result.args.iter().filter(|arg| arg.verdict == result.verdict) {
            what.push(headline(arg));
            what.extend(against_noise(arg));
        }
    }
    what.extend(hint(&result.args).filter(|_| result.cause.is_none()).map(String::from));
    what.extend(result.warnings.iter().map(Warning::to_string));

    let context = &result.context;
    let kernel = context.kernel.as_deref().unwrap_or_default();
    let device = devices.name(context).unwrap_or_default();
    let cells = [result.verdict.words(), kernel, &context.path, &device, &what.join("; ")].map(as_plain_markdown);
    format!("| {} |\n", cells.join(" | "))
}

/// Turns whatever could be Markdown or HTML into a character reference.
pub(super) fn as_plain_markdown(text: &str) -> String {
    let mut plain = String::new();
    for character in one_line(text).chars().take(LONGEST_CELL) {
        if "\\`*[]<>|&#!~@$".contains(character) {
            plain += &format!("&#{};", character as u32);
        } else {
            plain.push(character);
        }
    }
    plain
}
