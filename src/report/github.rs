//! Annotations and the step summary, when running in GitHub Actions.

use super::{Report, terminal};
use crate::console::{self, Stream, one_line, printable};
use std::io::Write;

/// GitHub refuses a summary of more than 1 MiB.
const MOST_ROWS: usize = 500;

pub(super) fn publish(report: &Report, stream: Stream) {
    if std::env::var("GITHUB_ACTIONS").is_ok_and(|value| value == "true") {
        stream.raw(&annotations(report));
    }
    if let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) {
        let file = std::fs::OpenOptions::new().append(true).create(true).open(&path);
        if let Err(error) = file.and_then(|mut file| file.write_all(summary(report).as_bytes())) {
            console::warning(&format!("cannot write the step summary to {}: {error}", path.display()));
        }
    }
}

fn annotations(report: &Report) -> String {
    let data = |text: &str| printable(text).replace('%', "%25").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let workspace = std::env::var("GITHUB_WORKSPACE").map(|root| root + "/").unwrap_or_default();
    let mut text: String = report.warnings.iter().map(|warning| format!("::warning::{}\n", data(warning))).collect();
    for result in report.dispatches.iter().filter(|result| report.fails(result) || !result.warnings.is_empty()) {
        let level = if report.fails(result) { "error" } else { "warning" };
        let file = result.source.clone().unwrap_or(format!("{}/{}", result.path, clreplay_format::MANIFEST));
        let file = std::path::absolute(&file).map_or(file, |path| path.display().to_string());
        let title = format!("{} {}", result.verdict.words(), terminal::title(result));
        let (file, message) =
            (property(file.strip_prefix(&workspace).unwrap_or(&file)), data(&terminal::explanation(result).join("\n")));
        text += &format!("::{level} file={file},title={}::{message}\n", property(&title));
    }
    text
}

/// Whatever could be Markdown or HTML becomes a character reference.
fn plain(text: &str) -> String {
    let escape = |c: char| if "\\`*[]<>|&#!~@$".contains(c) { format!("&#{};", c as u32) } else { c.into() };
    one_line(text).chars().take(400).map(escape).collect()
}

fn summary(report: &Report) -> String {
    let mut text = format!("### clreplay {}: {}\n\n", report.command, report.summary());
    text.extend(
        terminal::conclusions(report).iter().chain(&report.warnings).map(|line| format!("{}\n\n", plain(line))),
    );
    text += "| Verdict | Kernel | Capture | Device | What |\n| --- | --- | --- | --- | --- |\n";
    let mut results: Vec<_> = report.dispatches.iter().collect();
    results.sort_by_key(|result| !report.fails(result));
    for result in results.iter().take(MOST_ROWS) {
        let args = result
            .args
            .iter()
            .filter(|arg| arg.verdict == result.verdict && result.verdict > super::Verdict::Identical);
        let what: Vec<_> =
            result.error.iter().cloned().chain(args.map(terminal::headline)).chain(result.warnings.clone()).collect();
        let (kernel, device) =
            (result.kernel.as_deref().unwrap_or_default(), result.device.as_deref().unwrap_or_default());
        let cells = [result.verdict.words(), kernel, &result.path, device, &what.join("; ")].map(plain);
        text += &format!("| {} |\n", cells.join(" | "));
    }
    text + "\n"
}
