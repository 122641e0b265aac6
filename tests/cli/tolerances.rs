//! Tolerances, outliers, ignored arguments and free order.

use crate::support::{Scene, check_each};

/// Eight integer types, and then two floating-point ones.
const TYPES: [&str; 10] =
    ["char", "uchar2", "short3", "ushort4", "int8", "uint16", "long", "ulong2", "float3", "double4"];

/// A capture with an argument of each type, all of them set to `VALUE`, which is 4.
fn one_argument_of_each_type() -> Scene {
    let params = TYPES.map(|name| format!("global {name} *p_{name}")).join(", ");
    let body = TYPES.map(|name| format!("*p_{name} = ({name})VALUE;\n")).concat();
    let args = TYPES.map(|name| format!("--arg p_{name}=zeros:1")).join(" ");
    Scene::with_kernel(&format!("kernel void k({params}) {{ {body} }}"), &format!("-D VALUE=4 --global 1 {args}"))
}

#[test]
fn every_built_in_type_has_its_own_tolerance() {
    let scene = one_argument_of_each_type();
    let (integers, floats) = TYPES.split_at(8);
    let cases = [
        ("--int-tol 1 --atol 1.9", 1, &TYPES[..]),
        ("--atol 2", 1, integers),
        ("--int-tol 2 --rtol 0.49", 1, floats),
        ("--int-tol 2 --rtol 0.5", 0, &[]),
    ];
    check_each(cases, |(flags, code, failing)| {
        let args = scene.exits(code, &format!("clreplay validate c -D VALUE=6 --json {flags}")).args();
        let different = args.iter().filter(|arg| arg["verdict"] == "different");
        let types: Vec<_> = different.map(|arg| arg["type"].as_str().unwrap()).collect();
        assert_eq!(types, failing);
    });
}

fn two_ramps() -> Scene {
    let source = "kernel void k(global float *x, global int *y) { int i = get_global_id(0); x[i] = i; y[i] = i; }";
    Scene::with_kernel(source, "--global 100 --arg x=zeros:100 --arg y=zeros:100")
}

/// Changes the source of the two ramps, and checks the exit code that each set of flags then gives.
#[track_caller]
fn check_change(from: &str, to: &str, exits: &[(&str, i32)]) {
    let scene = two_ramps();
    scene.edit("k.cl", from, to);
    check_each(exits, |(flags, code)| {
        scene.exits(*code, &format!("clreplay validate c --source k.cl {flags}"));
    });
}

#[test]
fn outliers_are_allowed_up_to_their_share() {
    check_change("x[i] = i", "x[i] = i < 2 ? 50 : i", &[("--outliers 2%", 0), ("--outliers 0.019", 1)]);
}

#[test]
fn a_nan_is_no_outlier() {
    check_change("x[i] = i", "x[i] = i == 1 ? NAN : i", &[("--outliers 50% --atol 1e30", 1)]);
}

#[test]
fn only_the_ignored_argument_may_differ() {
    check_change("x[i] = i", "x[i] = i < 2 ? 50 : i", &[("--ignore x", 0), ("--ignore y", 1)]);
}

#[test]
fn ignoring_every_output_is_a_warning() {
    let line = "clreplay validate c --ignore x --ignore y --strict";
    two_ramps().exits(1, line).says("changed no memory that is compared");
}

#[test]
fn only_the_unordered_argument_may_change_its_order() {
    check_change("y[i] = i", "y[99 - i] = i", &[("", 1), ("--unordered y", 0), ("--unordered x", 1)]);
}

#[test]
fn an_unordered_argument_must_keep_its_values() {
    check_change("y[i] = i", "y[99 - i] = i | 1", &[("--unordered y", 1)]);
}

#[test]
fn a_difference_comes_with_its_likely_causes() {
    let scene = two_ramps();
    scene.edit("k.cl", "x[i] = i", "x[i] = native_sqrt((float)i)");

    let outcome = scene.exits(1, "clreplay validate c --source k.cl --options -cl-fast-relaxed-math");
    outcome.says("native_sqrt").says("-cl-fast-relaxed-math");
}

#[test]
fn the_warning_about_an_empty_kernel_is_judged_under_the_rules() {
    let source = "kernel void k(global int *x, global float *y, global int *z) {
        int i = get_global_id(0); x[i] = 7; y[i] += 0.25f; z[i] = 3 - i; }";
    let scene = Scene::with_kernel(source, "--global 4 --arg x=zeros:1000 --arg y=1,2,3,4 --arg z=0,1,2,3");
    let excusing = ["--outliers 1%", "--atol 0.5", "--unordered z"];
    let warnings =
        |flags: &[&str]| scene.ok(&format!("clreplay validate c --json {}", flags.join(" "))).each("warning_names");

    assert_eq!(warnings(&excusing), [serde_json::json!(["no_change"])]);
    check_each(0..excusing.len(), |left_out| {
        let mut flags = excusing.to_vec();
        flags.remove(left_out);
        assert_eq!(warnings(&flags), [serde_json::json!([])]);
    });
}
