//! `coverage`: its counts, where it places them, its mutants, its gates, its reports, and pruning.

mod counts;
mod gates;
mod mutants;
mod places;
mod pruning;
mod reports;

use crate::support::Scene;
use serde_json::Value;

/// It goes one way for each value of `axis`, which is its last argument.
const TWO_WAYS: &str = "kernel void k(global const float *in, global float *out, uint axis) {
    int i = get_global_id(0);
    if (axis == 0)
        out[i] = in[i] + 1;
    else
        out[i] = in[i] * 3; // <b>second</b>
}
";

/// `TWO_WAYS` in `k.cl`, and a capture in `c` of its launches with these values of `axis`.
fn launched_along(axes: &[u32]) -> Scene {
    let scene = Scene::new();
    scene.write("k.cl", TWO_WAYS);
    let plan: Vec<_> = axes.iter().map(|axis| format!("k.cl k 8 [8],[8],{axis}\n")).collect();
    capture_plan(&scene, &plan.concat());
    scene
}

/// Captures all that the corpus's `generator` launches into `c`.
fn capture_plan(scene: &Scene, plan: &str) {
    scene.write("plan", plan);
    scene.ok("clreplay capture --all -o c -- generator");
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn file_names(report: &Value) -> Vec<&str> {
    list(&report["files"]).iter().map(|file| file["file"].as_str().unwrap()).collect()
}

/// Each line of a file that has code, with its count.
fn line_counts(report: &Value, name: &str) -> Vec<(u64, u64)> {
    let file = list(&report["files"]).iter().find(|file| file["file"] == name);
    let lines = list(&file.unwrap_or_else(|| panic!("no {name} in {:?}", file_names(report)))["lines"]);
    lines.iter().map(|line| (line["line"].as_u64().unwrap(), line["count"].as_u64().unwrap())).collect()
}
