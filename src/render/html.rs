//! One self-contained page, with no script.

use super::conclusions::conclusions;
use super::device_names::DeviceNames;
use super::explanation::{against_noise, device_table, headline, hint, largest_errors, program_line};
use super::faults::{coverage, heading, relation, wrong_side};
use clreplay_engine::wording::printable;
use clreplay_engine::{ArgResult, Bar, Cause, Counts, Detail, DispatchResult, Error, Fault, Report, Verdict, Warning};
use serde_json::{Value, json};

/// How a page of ours starts, and what soon follows.
pub(super) const MARKS: (&str, &str) = ("<!doctype html>", "<meta name=\"generator\" content=\"clreplay\">");
const REPORT: &str = include_str!("report.html");

pub(super) fn render(report: &Report) -> String {
    let devices = DeviceNames::of(report);
    let mut results: Vec<_> = report.dispatches.iter().collect();
    results.sort_by_key(|result| (!report.fails(result), is_unremarkable(result)));
    let dispatches: Vec<_> = results.iter().map(|result| dispatch(report, result, &devices)).collect();

    page(
        REPORT,
        json!({
            "command": report.command,
            "passed": report.passed(),
            "summary": report.summary(),
            "conclusions": conclusions(report),
            "warnings": texts(&report.warnings),
            "devices": device_table(report),
            "dispatches": dispatches,
        }),
    )
}

/// The page of a run that has no result.
pub(super) fn render_failure(cause: &str) -> String {
    page(REPORT, json!({ "passed": false, "summary": "no result", "error": cause }))
}

/// Fills a template that extends the frame.
pub(super) fn page(template: &str, model: Value) -> String {
    // The name's ending turns escaping on.
    let mut templates = minijinja::Environment::new();
    templates.add_template("excerpt.html", include_str!("excerpt.html")).expect("a valid template");
    templates.add_template("frame.html", include_str!("frame.html")).expect("a valid template");
    let rendered = templates.render_named_str("page.html", template, minijinja::value::Serde(model));
    printable(&rendered.expect("the template fits the model"))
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

fn dispatch(report: &Report, result: &DispatchResult, devices: &DeviceNames) -> Value {
    let fails = report.fails(result);
    let args: Vec<_> = result.args.iter().map(arg).collect();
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

fn arg(arg: &ArgResult) -> Value {
    json!({
        "result": ArgResult { detail: None, ..arg.clone() },
        "headline": headline(arg),
        "errors": largest_errors(arg),
        "noise": against_noise(arg),
        "tone": tone(arg.verdict),
        "charts": arg.detail.as_ref().map(charts),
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
