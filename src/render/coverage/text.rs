//! Coverage for a terminal.

use super::words::{conclusions, explanation, fate_words, missed_arm, remarkable, table};
use crate::console::{self, Colour, Stream, say};
use crate::render::explanation::Explanation;
use crate::render::terminal::colour;
use crate::render::warnings::WarningTally;
use clreplay_engine::wording::one_line;
use clreplay_engine::{CoverageReport, KernelCoverage, MutantFate, MutantResult};

/// For each kernel and each kind of gap.
const MOST_LISTED: usize = 20;

pub(super) fn print(report: &CoverageReport) {
    let tally = print_dispatches(report);
    for kernel in &report.kernels {
        let gaps = gaps(report, kernel);
        if !gaps.is_empty() {
            Stream::Out.labelled(
                Colour::Yellow,
                "gaps in",
                &format!("{}\n{}", one_line(&kernel.kernel), gaps.join("\n")),
            );
        }
    }

    if !report.kernels.is_empty() {
        say(format!("\n{}\n", console::table(&table(report))));
    }
    for line in [tally.lines(), conclusions(report), report.shortfalls.clone()].concat() {
        say(line);
    }
    if report.passed() {
        Stream::Out.labelled(Colour::Green, "passed", &report.summary());
    } else {
        Stream::Out.labelled(Colour::Red, "FAILED", &report.summary());
    }
}

fn print_dispatches(report: &CoverageReport) -> WarningTally {
    let mut tally = WarningTally::default();
    for result in remarkable(report) {
        let warnings = tally.add(&result.context, &result.warnings);
        if !result.verdict.passes() || !warnings.is_empty() {
            let text = Explanation { warnings: &warnings, ..explanation(result) }.with_title();
            Stream::Out.labelled(colour(result.verdict), result.verdict.words(), &text);
        }
    }
    tally
}

/// What lies in code that never runs is left out, as it adds nothing.
pub(super) fn gaps(report: &CoverageReport, kernel: &KernelCoverage) -> Vec<String> {
    let lines = kernel
        .lines_never_run
        .iter()
        .map(|missed| at(&missed.file, missed.line, &format!("never run: {}", missed.quote)));

    let arms = kernel.branches_never_taken.iter().filter(|missed| missed.is_reached);
    let arms = arms.map(|missed| at(&missed.file, missed.line, &missed_arm(&missed.code, &missed.arm)));

    let survivors = report.mutants.iter().filter(|mutant| mutant.fate == MutantFate::Survived);
    let survivors = survivors.filter(|mutant| mutant.kernels.contains(&kernel.kernel)).map(survivor);
    [
        first_of(lines.collect(), "lines"),
        first_of(arms.collect(), "branches"),
        first_of(survivors.collect(), "survivors"),
    ]
    .concat()
}

fn at(file: &str, line: usize, what: &str) -> String {
    one_line(format!("{file}:{line}: {what}"))
}

fn survivor(mutant: &MutantResult) -> String {
    let heading = at(&mutant.file, mutant.line, &format!("{} ({})", fate_words(mutant.fate), mutant.kind.words()));
    format!("{heading}\n  - {}\n  + {}", one_line(&mutant.before), one_line(&mutant.after))
}

fn first_of(mut all: Vec<String>, what: &str) -> Vec<String> {
    if all.len() > MOST_LISTED {
        let more = all.split_off(MOST_LISTED).len();
        all.push(format!("and {more} more {what}; --html and --json have them all"));
    }
    all
}
