//! One self-contained page, with no script.

use super::{ArgResult, DispatchResult, Report, Verdict, terminal};
use crate::exit::Exit;
use serde_json::{Value, json};

pub(super) const MARK: &str = "<meta name=\"generator\" content=\"clreplay\">";

pub(super) fn render(report: &Report) -> String {
    let mut results: Vec<_> = report.dispatches.iter().collect();
    results.sort_by_key(|result| {
        (!report.fails(result), result.verdict <= Verdict::Identical && result.warnings.is_empty())
    });
    let page = json!({
        "command": report.command,
        "passed": report.exit() == Exit::Success,
        "summary": report.summary(),
        "conclusions": terminal::conclusions(report),
        "warnings": report.warnings,
        "devices": terminal::device_table(report),
        "dispatches": results.iter().map(|result| dispatch(report, result)).collect::<Vec<_>>(),
    });
    let mut templates = minijinja::Environment::new();
    // The name's ending turns escaping on.
    templates.add_template("report.html", include_str!("report.html")).expect("a valid template");
    let rendered =
        templates.get_template("report.html").and_then(|template| template.render(minijinja::value::Serde(page)));
    rendered.expect("the template fits the model")
}

fn tone(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Identical => "good",
        Verdict::Ignored | Verdict::WithinTolerance => "fair",
        _ => "bad",
    }
}

fn dispatch(report: &Report, result: &DispatchResult) -> Value {
    json!({
        "result": DispatchResult { args: Vec::new(), ..result.clone() },
        "verdict": result.verdict.words(),
        "tone": if report.fails(result) { "bad" } else { tone(result.verdict) },
        "open": report.fails(result),
        "args": result.args.iter().map(arg).collect::<Vec<_>>(),
    })
}

fn arg(arg: &ArgResult) -> Value {
    let share = |count: u64, most: Option<u64>| count as f64 / most.unwrap_or(1).max(1) as f64;
    let charts = arg.detail.as_ref().map(|detail| {
        let longest = detail.histogram.iter().map(|bar| bar.passing + bar.failing).max();
        let densest = detail.map.iter().map(|[passing, failing]| passing + failing).max();
        let bars = detail.histogram.iter().map(|bar| {
            let [passing, failing] = [bar.passing, bar.failing].map(|count| (100.0 * share(count, longest)).ceil());
            json!({ "label": bar.label, "count": bar.passing + bar.failing, "passing": passing, "failing": failing })
        });
        let cells = detail.map.iter().enumerate().filter(|(_, cell)| **cell != [0, 0]).map(|(at, [passing, failing])| {
            json!({ "at": at, "fails": *failing > 0, "opacity": format!("{:.2}", 0.35 + 0.65 * share(passing + failing, densest)) })
        });
        json!({ "bars": bars.collect::<Vec<_>>(), "cells": cells.collect::<Vec<_>>(), "width": detail.map.len(), "pictures": detail.pictures })
    });
    json!({
        "result": ArgResult { detail: None, ..arg.clone() },
        "headline": terminal::headline(arg),
        "errors": terminal::largest_errors(arg),
        "tone": tone(arg.verdict),
        "charts": charts,
    })
}
