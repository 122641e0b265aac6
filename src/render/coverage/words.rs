//! The words on coverage that every report quotes.

use crate::render::conclusions::whose_programs;
use crate::render::explanation::Explanation;
use clreplay_engine::wording::{count, listed, one_line};
use clreplay_engine::{CoverageReport, DispatchResult, Figures, MutantFate, Sampling, Whose};

/// A row for each kernel, between a heading and the total.
pub(super) fn table(report: &CoverageReport) -> Vec<Vec<String>> {
    let row = |name: &str, dispatches: usize, without_change: usize, figures: Figures| {
        let mut row = vec![name.to_owned(), dispatches.to_string(), without_change.to_string()];
        row.extend([figures.lines, figures.branches].iter().chain(&figures.mutants).map(ToString::to_string));
        row
    };

    let mut heading = ["Kernel", "Dispatches", "No change", "Lines", "Branches"].map(String::from).to_vec();
    heading.extend(report.total.mutants.map(|_| "Mutants caught".into()));
    let mut rows = vec![heading];
    for kernel in &report.kernels {
        rows.push(row(&kernel.kernel, kernel.dispatches, kernel.dispatches_without_change, kernel.figures));
    }
    if report.kernels.len() > 1 {
        let dispatches = report.kernels.iter().map(|kernel| kernel.dispatches).sum();
        let without_change = report.kernels.iter().map(|kernel| kernel.dispatches_without_change).sum();
        rows.push(row("(all)", dispatches, without_change, report.total));
    }
    rows
}

/// What there is to say beside the figures.
pub(super) fn conclusions(report: &CoverageReport) -> Vec<String> {
    let mut lines = Vec::new();
    let mut contexts = report.validation.dispatches.iter().map(|result| &result.context);
    if contexts.any(|context| context.program != Some(Whose::Capture) || context.program_changed == Some(true)) {
        lines.extend(whose_programs(&report.validation));
    }
    if !report.kernels_without_dispatch.is_empty() {
        lines.push(format!("no dispatch, and so in no figure: {}", listed(&report.kernels_without_dispatch)));
    }
    lines.extend(report.sampling.as_ref().map(|sampling| mutants_line(report, sampling)));
    lines.extend(report.sampling.as_ref().and_then(sample_line));

    if let Some(pruned) = &report.pruned {
        let kept = pruned.dispatches.len();
        lines.push(format!(
            "pruned: {kept} of {} copied to {}",
            count(pruned.of, "dispatch"),
            one_line(&pruned.folder)
        ));
        lines.extend(pruned.notes.iter().map(|note| format!("note: {}", one_line(note))));
    }
    lines
}

fn mutants_line(report: &CoverageReport, sampling: &Sampling) -> String {
    let mut parts = Vec::new();
    for fate in [MutantFate::Caught, MutantFate::Survived, MutantFate::NeverRun, MutantFate::Unjudged] {
        let number = report.mutants.iter().filter(|mutant| mutant.fate == fate).count();
        if number > 0 || fate == MutantFate::Caught {
            parts.push(format!("{number} {}", fate_words(fate)));
        }
    }
    format!("mutants: {} of {} tried; {}", sampling.tried, sampling.possible, parts.join(", "))
}

fn sample_line(sampling: &Sampling) -> Option<String> {
    let Sampling { seed, most_per_kernel, budget_seconds, .. } = sampling;
    if sampling.budget_spent {
        return Some(format!("that is a sample, with --seed {seed}: the --budget of {budget_seconds} s ran out"));
    }
    if sampling.tried < sampling.possible {
        return Some(format!(
            "that is a sample, with --seed {seed}: --sample allows {most_per_kernel} for each kernel"
        ));
    }
    None
}

pub(super) fn fate_words(fate: MutantFate) -> &'static str {
    match fate {
        MutantFate::Caught => "caught",
        MutantFate::Survived => "survived",
        MutantFate::NeverRun => "never run",
        MutantFate::Unjudged => "not judged",
    }
}

/// ``never true: `x > 0` ``.
pub(super) fn missed_arm(code: &str, arm: &str) -> String {
    if matches!(arm, "true" | "false") {
        format!("never {arm}: `{code}`")
    } else {
        format!("never takes {arm}: `switch ({code})`")
    }
}

/// The dispatches that fail or have warnings.
pub(super) fn remarkable(report: &CoverageReport) -> impl Iterator<Item = &DispatchResult> {
    report.validation.dispatches.iter().filter(|result| !result.verdict.passes() || !result.warnings.is_empty())
}

/// How a dispatch validates. Its outputs are of interest only if it fails.
pub(super) fn explanation(result: &DispatchResult) -> Explanation<'_> {
    let whole = Explanation::of(result);
    if result.verdict.passes() { Explanation { args: &[], notes: &[], ..whole } } else { whole }
}
