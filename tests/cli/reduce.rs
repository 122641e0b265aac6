//! `clreplay reduce`. Most faults are planted under `__OPTIMIZE__`, and run on Intel's runtime, which builds quickly.

mod breakdowns;
mod guards;
mod references;
mod shapes;
mod stopping;

use crate::support::{Runtime, Scene};
use serde_json::Value;

/// A kernel with room for a fault.
const KERNEL: &str = "#define TWICE(x) ((x) * 2)
float total(float x, int terms) { float sum = 0; for (int term = 0; term < terms; term++) sum += x * term; return sum; }
kernel void k(global const float *in, global float *out, global int *count, int n) {
    int i = get_global_id(0);
    if (i >= n) return;
    float value = total(in[i], 3);
    count[i] = TWICE(i);
FAULT
    out[i] = value;
}
";
const LAUNCH: &str = "--global 64 --local 8 --arg in=range:64 --arg out=zeros:64 --arg count=zeros:64 --arg n=60";

/// Code that only an optimizing compiler sees.
fn if_optimized(code: &str) -> String {
    format!("#ifdef __OPTIMIZE__\n{code}\n#endif")
}

/// The capture `c` of a source without its fault, and `faulty.cl` with it.
fn planted_in(runtime: Runtime, source: &str, launch: &str, fault: &str) -> Scene {
    let scene = Scene::on(&[runtime]);
    scene.write("k.cl", source.replace("FAULT", ""));
    scene.write("faulty.cl", source.replace("FAULT", fault));
    scene.ok(&format!("clreplay run k.cl -o c {launch}"));
    scene
}

fn planted(runtime: Runtime, fault: &str) -> Scene {
    planted_in(runtime, KERNEL, LAUNCH, fault)
}

/// Reduces into `small`, to the end.
#[track_caller]
fn reduce(scene: &Scene, arguments: &str) -> Value {
    let reduction = scene.ok(&format!("clreplay reduce {arguments} -o small --budget 3000 --json")).json();
    assert_eq!(reduction["ending"], "finished");
    reduction
}

fn reduced_source(scene: &Scene) -> String {
    scene.ok("cat small/*/kernel.cl").out
}

fn number(value: &Value) -> u64 {
    value.as_u64().unwrap_or_else(|| panic!("{value} is no count"))
}

#[test]
fn a_difference_becomes_a_few_tidy_lines_with_their_own_names() {
    let scene = planted(Runtime::pocl(), &if_optimized("value = value + 1;"));
    let reduction = reduce(&scene, "c --source faulty.cl");

    assert_eq!(reduction["failure"], "differs");
    assert!(reduction["reference"].as_str().unwrap().ends_with("with -cl-opt-disable"));
    assert_eq!(reduction["after"], serde_json::json!({"lines": 7, "work_items": 1, "arguments": 1, "bytes": 4}));
    assert_eq!(reduction["warning_names"], serde_json::json!(["not_the_driver"]));
    assert!(reduced_source(&scene).starts_with("kernel void k(global float *out) {\n    float value = "));

    scene.exits(1, "clreplay validate small --tolerance auto");
    scene.ok("clreplay validate small --options -cl-opt-disable && clreplay check small --strict");
}

#[test]
fn what_does_not_fail_is_refused_and_nothing_is_written() {
    let scene = planted(Runtime::pocl(), "");
    scene.exits(4, "clreplay reduce c -o small").says("nothing to reduce").says("--reference");
    scene.exits(4, "clreplay reduce c -o small --reference cpu");
    scene.exits(3, "clreplay reduce c -o small --reference nothing").says("nothing");
    assert!(!scene.path("small").exists());
}

#[test]
fn it_overwrites_nothing() {
    let scene = planted(Runtime::pocl(), "value++;");
    scene.exits(2, "clreplay reduce c --source faulty.cl -o c").says("overwrites nothing");
    scene.ok("clreplay validate c");
    assert_eq!(scene.names_in("c"), ["0000-k"]);
}

#[test]
fn damage_is_no_failure_to_reduce() {
    let scene = planted(Runtime::pocl(), "");
    scene.ok("for chunk in c/*/data/*; do echo > $chunk; done");
    scene.exits(2, "clreplay reduce c -o small").says("damaged");
    scene.exits(2, "clreplay reduce c -o small --reference cpu").says("damaged");
}

#[test]
fn without_clang_it_names_the_package() {
    let scene = planted(Runtime::pocl(), "value++;");
    scene.exits(3, "CLREPLAY_CLANG=missing clreplay reduce c --source faulty.cl -o small").says("the package `clang`");
}

#[test]
fn a_files_source_is_for_the_capture_and_not_for_its_reproducer() {
    let scene = planted(need!(Runtime::intel(), "Intel's CPU runtime"), &if_optimized("value = value + 1;"));
    scene.write("clreplay.toml", "[[kernel]]\nname = 'k'\nsource = ['faulty.cl']\n");
    scene.ok("clreplay export c --format c -o x").says("this is the captured program");

    assert_eq!(reduce(&scene, "c")["after"]["arguments"], 1);
    scene.exits(1, "clreplay validate small");
}

#[test]
fn a_write_into_a_guard_zone_passes_nowhere_for_want_of_one() {
    let scene = planted(need!(Runtime::intel(), "Intel's CPU runtime"), &if_optimized("count[64] = 1;"));
    scene.ok("clreplay reduce c --source faulty.cl --guard -o small --budget 0.01").says("wrote");

    scene.exits(1, "clreplay validate small");
    scene.exits(3, "clreplay export small --format c -o x").says("guard zones");
}
