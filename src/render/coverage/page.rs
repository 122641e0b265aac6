//! Coverage as annotated source.

use super::words::{conclusions, explanation, missed_arm, remarkable, table};
use crate::render::html::page;
use clreplay_engine::{CoverageReport, FileCoverage, MutantFate, MutantResult, Share};
use serde::Serialize;
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// The lines that are shown on each side of code which a kernel reaches. A library's file has thousands of others.
const AROUND: usize = 6;
const LONGEST_LINE: usize = 400;

/// A line of a file, as the page shows it.
#[derive(Default, Serialize)]
struct Row<'a> {
    number: usize,
    text: String,
    count: Option<u64>,
    missed_arms: Vec<String>,
    survivors: Vec<&'a MutantResult>,
    /// Whether the line before it is left out.
    follows_a_gap: bool,
}

pub(super) fn render(report: &CoverageReport) -> String {
    let model = json!({
        "command": "coverage",
        "passed": report.passed(),
        "summary": report.summary(),
        "conclusions": ([report.shortfalls.clone(), conclusions(report)].concat()),
        "warnings": Vec::from_iter(report.validation.warnings.iter().map(ToString::to_string)),
        "table": table(report),
        "dispatches": Vec::from_iter(remarkable(report).map(|result| explanation(result).with_title())),
        "files": Vec::from_iter(report.files.iter().map(|one| file(report, one))),
    });
    page(include_str!("page.html"), model)
}

fn file(report: &CoverageReport, file: &FileCoverage) -> Value {
    let mut marked: BTreeMap<usize, Row> = BTreeMap::new();
    for line in &file.lines {
        marked.entry(line.line).or_default().count = Some(line.count);
    }
    for branch in file.branches.iter().filter(|branch| branch.is_reached()) {
        let missed = branch.arms.iter().filter(|arm| arm.count == 0).map(|arm| missed_arm(&branch.code, &arm.name));
        marked.entry(branch.line).or_default().missed_arms.extend(missed);
    }
    for mutant in report.mutants.iter().filter(|mutant| mutant.file == file.file && mutant.fate == MutantFate::Survived)
    {
        marked.entry(mutant.line).or_default().survivors.push(mutant);
    }

    let lines: Share = file.lines.iter().map(|line| line.count > 0).collect();
    let has_remarks = marked.values().any(|row| !row.missed_arms.is_empty() || !row.survivors.is_empty());
    let tone = match (lines.reaches(100.0), has_remarks) {
        (false, _) => "bad",
        (true, true) => "fair",
        (true, false) => "good",
    };
    json!({
        "name": file.file,
        "lines": lines.to_string(),
        "tone": tone,
        "functions": Vec::from_iter(file.functions.iter().map(|function| &function.name)),
        "rows": rows(&file.text, marked),
    })
}

/// The marked lines, and those around them.
fn rows<'a>(text: &[String], mut marked: BTreeMap<usize, Row<'a>>) -> Vec<Row<'a>> {
    let is_near = |number: &usize| marked.range(number.saturating_sub(AROUND)..=number + AROUND).next().is_some();
    let shown: Vec<usize> = (1..=text.len()).filter(is_near).collect();

    let mut rows: Vec<Row> = Vec::new();
    for number in shown {
        let follows_a_gap = rows.last().map_or(0, |last| last.number) + 1 < number;
        let text = text[number - 1].chars().take(LONGEST_LINE).collect();
        rows.push(Row { number, text, follows_a_gap, ..marked.remove(&number).unwrap_or_default() });
    }
    rows
}
