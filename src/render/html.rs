//! One self-contained page, with no script.

use super::conclusions::conclusions;
use super::device_names::DeviceNames;
use super::explanation::{against_noise, device_table, headline, hint, largest_errors, program_line};
use super::faults::{coverage, heading, relation, wrong_side};
use super::page_budget::{Depth, Shown, fit};
use clreplay_engine::wording::{count, printable};
use clreplay_engine::{ArgResult, Bar, Cause, Counts, Detail, DispatchResult, Error, Fault, Report, Verdict, Warning};
use minijinja::Environment;
use minijinja::value::Serde;
use serde_json::{Value, json};
use std::collections::HashMap;

/// How a page of ours starts, and what soon follows.
pub(super) const MARKS: (&str, &str) = ("<!doctype html>", "<meta name=\"generator\" content=\"clreplay\">");
const REPORT: &str = include_str!("report.html");
/// The ending of a name turns escaping on.
const PARTS: [(&str, &str); 6] = [
    ("dispatch.html", include_str!("dispatch.html")),
    ("excerpt.html", include_str!("excerpt.html")),
    ("frame.html", include_str!("frame.html")),
    ("line.html", "<p>{% include 'title.html' %}</p>"),
    ("places.html", include_str!("places.html")),
    ("title.html", include_str!("title.html")),
];

pub(super) fn render(report: &Report) -> String {
    let devices = DeviceNames::of(report);
    let mut results: Vec<_> = report.dispatches.iter().collect();
    results.sort_by_key(|result| (!report.fails(result), is_unremarkable(result)));

    let templates = templates();
    let shown = fit(&by_importance(report, &results), |index, depth| {
        let name = if depth == Depth::Line { "line.html" } else { "dispatch.html" };
        let model = json!({ "dispatch": dispatch(report, results[index], &devices, depth) });
        let html = templates.get_template(name).and_then(|template| template.render(Serde(model)));
        printable(&html.expect("the template fits the model"))
    });
    let dispatches = shown.iter().filter(|shown| shown.depth > Depth::Absent).map(|shown| &shown.html);

    page(
        REPORT,
        json!({
            "command": report.command,
            "passed": report.passed(),
            "summary": report.summary(),
            "conclusions": conclusions(report),
            "warnings": texts(&report.warnings),
            "devices": device_table(report),
            "left_out": left_out(report, &results, &shown),
            "dispatches": Vec::from_iter(dispatches),
        }),
    )
}

/// Failures come first, and among those the first of each kernel, since the next ones are likely to be the same.
fn by_importance(report: &Report, results: &[&DispatchResult]) -> Vec<usize> {
    let mut seen = HashMap::<_, usize>::new();
    let mut ranks = Vec::new();
    for (index, result) in results.iter().enumerate() {
        let class = (!report.fails(result), is_unremarkable(result));
        let alike = seen.entry((class, &result.context.kernel)).or_default();
        ranks.push((class, *alike, index));
        *alike += 1;
    }
    ranks.sort_unstable();
    ranks.into_iter().map(|(_, _, index)| index).collect()
}

fn lacks_charts(result: &DispatchResult, depth: Depth) -> bool {
    result.lacks_details || (depth < Depth::Whole && result.args.iter().any(|arg| arg.detail.is_some()))
}

fn left_out(report: &Report, results: &[&DispatchResult], shown: &[Shown]) -> Vec<String> {
    let mut lines = Vec::new();
    let mut tell = |what: &str, is_meant: &dyn Fn(&DispatchResult, Depth) -> bool| {
        let meant: Vec<_> = results.iter().zip(shown).filter(|(result, shown)| is_meant(result, shown.depth)).collect();
        let failing = meant.iter().filter(|(result, _)| report.fails(result)).count();
        if !meant.is_empty() {
            lines.push(format!("{what} {} ({failing} failing).", count(meant.len(), "dispatch")));
        }
    };
    tell("the charts and pictures of", &|result, depth| depth >= Depth::Words && lacks_charts(result, depth));
    tell("all but the verdict of", &|_, depth| depth == Depth::Line);
    tell("all of", &|_, depth| depth == Depth::Absent);

    if let Some(last) = lines.last_mut() {
        *last +=
            " The summary counts them all, and --json has them all. For a whole page, select fewer, by -k or by path.";
    }
    lines
}

/// The page of a run that has no result.
pub(super) fn render_failure(cause: &str) -> String {
    page(REPORT, json!({ "passed": false, "summary": "no result", "error": cause }))
}

/// Fills a template that extends the frame.
pub(super) fn page(template: &str, model: Value) -> String {
    let rendered = templates().render_named_str("page.html", template, Serde(model));
    printable(&rendered.expect("the template fits the model"))
}

fn templates() -> Environment<'static> {
    let mut templates = Environment::new();
    for (name, source) in PARTS {
        templates.add_template(name, source).expect("a valid template");
    }
    templates
}

fn is_unremarkable(result: &DispatchResult) -> bool {
    matches!(result.verdict, Verdict::Ignored | Verdict::Identical | Verdict::Clean) && result.warnings.is_empty()
}

fn texts(warnings: &[Warning]) -> Vec<String> {
    warnings.iter().map(Warning::to_string).collect()
}

/// The page's class for a verdict.
fn tone(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Identical | Verdict::Clean => "good",
        Verdict::Ignored | Verdict::WithinTolerance | Verdict::Unchecked => "fair",
        Verdict::Different | Verdict::Nondeterministic | Verdict::Faulty | Verdict::Error => "bad",
    }
}

fn dispatch(report: &Report, result: &DispatchResult, devices: &DeviceNames, depth: Depth) -> Value {
    let fails = report.fails(result);
    let args: Vec<_> = result.args.iter().map(|one| arg(one, depth)).collect();
    json!({
        "context": result.context,
        "device": devices.name(&result.context),
        "program": program_line(&result.context),
        "error": result.error.as_ref().map(Error::to_string),
        "warnings": texts(&result.warnings),
        "allowed": texts(&result.allowed_warnings),
        "notes": result.notes,
        "hint": hint(&result.args).filter(|_| result.cause.is_none()),
        "cause": result.cause.as_ref().map(cause),
        "faults": result.faults.iter().map(fault).collect::<Vec<_>>(),
        "checks": coverage(result.checks.as_deref().unwrap_or_default()),
        "verdict": result.verdict.words(),
        "tone": if fails { "bad" } else { tone(result.verdict) },
        "open": fails,
        "lacks_charts": lacks_charts(result, depth),
        "args": args,
    })
}

fn cause(cause: &Cause) -> Value {
    json!({
        "heading": heading(cause.kind.words(), &cause.at),
        "statements": Vec::from_iter(cause.message.lines()),
        "wrong": wrong_side(cause),
        "at": cause.at,
        "experiments": cause.experiments,
    })
}

fn fault(fault: &Fault) -> Value {
    json!({
        "heading": heading(fault.kind.words(), &fault.at),
        "message": fault.message,
        "at": fault.at,
        "relation": fault.related.as_ref().map(|related| heading(relation(fault.kind), related)),
        "related": fault.related,
    })
}

fn arg(arg: &ArgResult, depth: Depth) -> Value {
    json!({
        "notes": arg.notes,
        "places": arg.places,
        "expected_hash": arg.expected_hash,
        "actual_hash": arg.actual_hash,
        "headline": headline(arg),
        "errors": largest_errors(arg),
        "noise": against_noise(arg),
        "tone": tone(arg.verdict),
        "charts": arg.detail.as_ref().filter(|_| depth == Depth::Whole).map(charts),
    })
}

fn charts(detail: &Detail) -> Value {
    json!({
        "bars": bars(&detail.histogram),
        "noise_bars": bars(&detail.against_noise),
        "cells": cells(&detail.map),
        "width": detail.map.len(),
        "pictures": detail.pictures,
    })
}

/// The bars of a histogram, with their widths in percent of the longest.
fn bars(histogram: &[Bar]) -> Vec<Value> {
    let longest = histogram.iter().map(|bar| bar.counts.total()).max().unwrap_or(1);
    let width = |count| (100.0 * share(count, longest)).ceil();

    let mut bars = Vec::new();
    for bar in histogram {
        let Counts { passing, failing } = bar.counts;
        bars.push(json!({
            "label": bar.label,
            "count": bar.counts.total(),
            "passing": width(passing),
            "failing": width(failing),
        }));
    }
    bars
}

/// The cells of the map that have differences. The more they have, the stronger their colour.
fn cells(map: &[Counts]) -> Vec<Value> {
    let densest = map.iter().map(|counts| counts.total()).max().unwrap_or(1);

    let mut cells = Vec::new();
    for (position, counts) in map.iter().enumerate() {
        if counts.total() > 0 {
            let opacity = 0.35 + 0.65 * share(counts.total(), densest);
            cells.push(json!({ "at": position, "fails": counts.failing > 0, "opacity": format!("{opacity:.2}") }));
        }
    }
    cells
}

fn share(count: u64, most: u64) -> f64 {
    count as f64 / most.max(1) as f64
}
