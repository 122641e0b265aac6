//! The tracefile that genhtml, Codecov and others read.

use clreplay_engine::format::create_new;
use clreplay_engine::wording::one_line;
use clreplay_engine::{CoverageReport, Error, FileCoverage, Result, Share};
use std::collections::HashMap;
use std::io::Write;
use std::path::{Path, PathBuf};

/// A file of ours that holds no coverage.
pub(super) const EMPTY: &str = "TN:clreplay\n";
/// How a file of ours starts, and what soon follows.
pub(super) const MARKS: (&str, &str) = (EMPTY, "");

/// `path` is where the result goes.
pub(super) fn render(report: &CoverageReport, path: &Path) -> String {
    let mut text = EMPTY.to_owned();
    for file in &report.files {
        let mut lines = vec![format!("SF:{}", one_line(source_path(file, path).display()))];
        lines.extend(functions(file));
        lines.extend(branches(file));
        lines.extend(file.lines.iter().map(|line| format!("DA:{},{}", line.line, line.count)));
        lines.extend(totals("L", file.lines.iter().map(|line| line.count)));
        text += &format!("{}\nend_of_record\n", lines.join("\n"));
    }
    text
}

/// Writes the programs that are in no file beside the tracefile, since its readers need their text. Each name has the
/// hash of that, so a file that is there already stays.
pub(super) fn write_generated_sources(report: &CoverageReport, path: &Path) -> Result<()> {
    for file in report.files.iter().filter(|file| !file.is_on_disk && path.is_file()) {
        let source = source_path(file, path);
        if !source.exists() {
            let text = file.text.join("\n") + "\n";
            create_new(&source)?.write_all(text.as_bytes()).map_err(Error::at(&source))?;
        }
    }
    Ok(())
}

fn source_path(file: &FileCoverage, tracefile: &Path) -> PathBuf {
    if file.is_on_disk {
        return file.file.clone().into();
    }
    let mut folder = tracefile.as_os_str().to_owned();
    folder.push(".sources");
    Path::new(&folder).join(&file.file)
}

fn functions(file: &FileCoverage) -> Vec<String> {
    let mut uses_of_name = HashMap::new();
    let mut places = Vec::new();
    let mut counts = Vec::new();
    for function in &file.functions {
        // Readers take overloads for one function.
        let uses = uses_of_name.entry(&function.name).or_insert(0);
        *uses += 1;
        let name = if *uses == 1 { function.name.clone() } else { format!("{}.{uses}", function.name) };
        places.push(format!("FN:{},{name}", function.line));
        counts.push(format!("FNDA:{},{name}", function.count));
    }
    [places, counts, totals("FN", file.functions.iter().map(|function| function.count)).into()].concat()
}

fn branches(file: &FileCoverage) -> Vec<String> {
    let mut lines = Vec::new();
    for on_one_line in file.branches.chunk_by(|one, next| one.line == next.line) {
        for (block, branch) in on_one_line.iter().enumerate() {
            for (number, arm) in branch.arms.iter().enumerate() {
                let taken = if branch.is_reached() { arm.count.to_string() } else { "-".into() };
                lines.push(format!("BRDA:{},{block},{number},{taken}", branch.line));
            }
        }
    }
    lines.extend(totals("BR", file.branches.iter().flat_map(|branch| &branch.arms).map(|arm| arm.count)));
    lines
}

/// The records of how many were found, and how many were hit.
fn totals(prefix: &str, counts: impl Iterator<Item = u64>) -> [String; 2] {
    let Share { covered, total } = counts.map(|count| count > 0).collect();
    [format!("{prefix}F:{total}"), format!("{prefix}H:{covered}")]
}
