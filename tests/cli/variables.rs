//! What a kernel leaves in program-scope variables is one of its outputs.

use crate::support::{Outcome, Runtime, Scene};
use serde_json::json;

const SOURCE: &str = "
global int state = 5;
static global float history[2][3];
kernel void k(global int *x) { x[0] = state; state += 10; history[1][2] = 0.5f; }";

fn captured(intel: Runtime, source: &str) -> Scene {
    let scene = Scene::on(&[intel]);
    scene.write("k.cl", source);
    scene.ok("clreplay run k.cl -o c --options -cl-std=CL3.0 --global 1 --arg x=0");
    scene
}

fn validate_with(scene: &Scene, exit: i32, [from, to]: [&str; 2], flags: &str) -> Outcome {
    scene.write("new.cl", scene.read("k.cl").replace(from, to));
    scene.exits(exit, &format!("clreplay validate c --source new.cl {flags}"))
}

#[test]
fn a_wrong_final_value_is_different() {
    let scene = captured(need!(Runtime::intel(), "Intel's runtime"), SOURCE);
    validate_with(&scene, 1, ["+= 10", "+= 11"], "").says("state[0]: expected 15, actual 16");
}

#[test]
fn a_harmless_change_passes_with_no_warning() {
    let scene = captured(need!(Runtime::intel(), "Intel's runtime"), SOURCE);
    validate_with(&scene, 0, ["+= 10", "-= -10"], "--strict");
}

#[test]
fn the_rules_apply_to_variables() {
    let scene = captured(need!(Runtime::intel(), "Intel's runtime"), SOURCE);
    let change = ["0.5f", "0.5001f"];
    validate_with(&scene, 1, change, "").says("history[1][2]: expected 0.5");
    validate_with(&scene, 0, change, "--atol 0.001 --strict");
    validate_with(&scene, 0, change, "--ignore history --strict");
}

#[test]
fn a_variable_that_cannot_be_read_is_a_warning() {
    let source =
        "global int *last; kernel void k(global int *x) { static global int calls; x[0] = ++calls; last = x; }";
    let scene = captured(need!(Runtime::intel(), "Intel's runtime"), source);
    let outcome = validate_with(&scene, 0, ["++calls", "1 + calls"], "");
    outcome.says("`calls` is inside a function").says("`last` holds an address");
}

#[test]
fn a_variable_that_is_gone_is_a_warning() {
    let scene = captured(need!(Runtime::intel(), "Intel's runtime"), SOURCE);
    let outcome = validate_with(&scene, 0, ["state", "count"], "--json");
    assert_eq!(outcome.each("warning_names"), [json!(["variables_unchecked"])]);
}

#[test]
fn a_kernel_that_sets_only_a_variable_is_not_like_an_empty_one() {
    let scene = captured(
        need!(Runtime::intel(), "Intel's runtime"),
        "global int state; kernel void k(global int *x) { state = 1; }",
    );
    scene.ok("clreplay validate c --strict");
    validate_with(&scene, 1, ["state = 1;", ""], "");
}

#[test]
fn the_earlier_dispatches_of_an_application_set_them_for_both_programs() {
    let scene = Scene::on(&[need!(Runtime::intel(), "Intel's runtime")]);
    scene.ok("clreplay capture -k target -o c -- cases global_variable");
    scene.ok("clreplay validate c --strict");

    scene.edit("c/0001-target/kernel.cl", "FACTOR = 1", "FACTOR = 2");
    let args = scene.ok("clreplay validate c --strict --json").args();
    assert_eq!((&args[2]["name"], &args[2]["verdict"]), (&json!("FACTOR"), &json!("identical")));
}

#[test]
fn what_a_cast_stores_in_the_padding_of_a_variable_is_compared() {
    let source = "global float3 list[2], one;
        kernel void k(global int *x) { vstore3((float3)(77), 1, (global float *)list); *(global float4 *)&one = (float4)(1, 1, 1, 55); }";
    let scene = captured(need!(Runtime::intel(), "Intel's runtime"), source);
    validate_with(&scene, 1, ["(77)", "(99, 77, 77)"], "").says("list[0].w");
    validate_with(&scene, 1, ["55", "99"], "").says("one[0].w");
}
