//! What follows from all the results together. Every report says it.

use super::explanation::title;
use clreplay_engine::wording::{count, one_line};
use clreplay_engine::{Context, Report, Whose};
use std::collections::BTreeMap;

pub(super) fn conclusions(report: &Report) -> Vec<String> {
    if report.command == "check" {
        return Vec::new();
    }
    [whose_programs(report), drivers(report), divergence(report)].concat()
}

/// Whose source ran, and so what was tested.
pub(super) fn whose_programs(report: &Report) -> Vec<String> {
    let mut by_origin = BTreeMap::<_, Vec<_>>::new();
    for result in &report.dispatches {
        if let Some(whose) = result.context.program {
            by_origin.entry(whose).or_default().push(&result.context);
        }
    }

    let mut lines = Vec::new();
    for (&whose, contexts) in &by_origin {
        let share =
            if by_origin.len() > 1 { format!(" of {}", count(contexts.len(), "dispatch")) } else { String::new() };
        lines.push(format!("programs{share}: {}", describe_programs(whose, contexts)));
    }
    lines
}

fn describe_programs(whose: Whose, contexts: &[&Context]) -> String {
    let changed = contexts.iter().filter(|context| context.program_changed == Some(true)).count();
    let all_ran = contexts.iter().all(|context| context.program_changed.is_some());
    let origin = match whose {
        Whose::Application => "today's, from the application",
        Whose::OtherCaptures => "today's, from other captures",
        Whose::Source => "today's, from source files",
        Whose::Capture if changed > 0 => "from the captures, with edits or other options",
        Whose::Capture if all_ran => return "as captured, so only the driver was tested; --app tests today's".into(),
        Whose::Capture => "from the captures",
    };
    if changed > 0 {
        return format!("{origin}; changed for {changed} of {}", count(contexts.len(), "dispatch"));
    }
    if all_ran { format!("{origin}; none has changed") } else { origin.into() }
}

/// Each pair of drivers that differ.
fn drivers(report: &Report) -> Vec<String> {
    let mut lines = Vec::new();
    for result in &report.dispatches {
        let (Some(expected), Some(actual)) = (&result.context.expected_driver, &result.context.actual_driver) else {
            continue;
        };
        let line = one_line(format!("drivers: expected outputs from {expected}, actual from {actual}"));
        if expected != actual && !lines.contains(&line) {
            lines.push(line);
        }
    }
    lines
}

fn divergence(report: &Report) -> Vec<String> {
    let Some(first) = report.first_origin() else { return Vec::new() };
    let mut lines = vec![format!("first divergence: {}", title(&first.context))];
    for earlier in report.origins().take_while(|&result| !std::ptr::eq(result, first)) {
        lines.push(format!("before it, only the order of atomics differs in: {}", title(&earlier.context)));
    }
    lines
}
