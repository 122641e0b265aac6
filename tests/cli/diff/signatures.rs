//! Two runs whose dispatches differ in more than their data.

use crate::support::{Outcome, Scene, check_each};
use serde_json::{Value, json};

/// Runs a kernel into `a` and one into `b`. Each is what follows its name, and the flags of `run`.
fn runs(first: [&str; 2], second: [&str; 2]) -> Scene {
    let scene = Scene::new();
    add_step(&scene, "k", first, second);
    scene
}

fn add_step(scene: &Scene, kernel: &str, first: [&str; 2], second: [&str; 2]) {
    for (run, [code, flags]) in [("a", first), ("b", second)] {
        scene.write("k.cl", format!("kernel void {kernel}{code}"));
        let work = if flags.contains("--global") { "" } else { "--global 1" };
        scene.ok(&format!("clreplay run k.cl -o {run}/{kernel} {work} {flags}"));
    }
}

fn fails(scene: &Scene) -> Outcome {
    scene.exits(1, "clreplay diff a b --json")
}

/// The result for the one dispatch, which has a difference of this kind.
fn failure(scene: &Scene, divergence: &str) -> Value {
    let result = fails(scene).dispatches().remove(0);
    assert_eq!(result["divergence"], divergence, "{result}");
    result
}

const INCREMENT: [&str; 2] = ["(global int *x) { x[0] += 1; }", "--arg x=5,6"];

#[test]
fn another_work_size_is_no_inheritance_and_both_are_given() {
    let code = "(global int *x) { if (!get_global_id(0)) x[0] = get_global_size(0); }";
    let scene = runs([code, "--global 8 --arg x=0"], [code, "--global 128 --arg x=0"]);
    assert_eq!(failure(&scene, "origin")["differences"]["work"]["actual"]["global"], json!([128]));
    scene.exits(1, "clreplay diff a b").says("global 8 local auto in the first run, global 128");
}

#[test]
fn an_extra_input_is_no_inheritance() {
    let scene =
        runs(INCREMENT, ["(global int *table, global int *x) { x[0] += *table; }", "--arg table=2 --arg x=5,6"]);
    let result = failure(&scene, "origin");
    assert_eq!((&result["args"][0]["name"], &result["args"][0]["mismatches"]), (&json!("x"), &json!(1)));

    let table = json!([{"name": "table", "aspect": "presence", "expected": null, "actual": "4 bytes"}]);
    assert_eq!(result["differences"]["arguments"], table);
}

#[test]
fn an_extra_input_with_equal_outputs_passes_with_a_note() {
    let scene =
        runs(INCREMENT, ["(global int *table, global int *x) { x[0] += *table; }", "--arg table=1 --arg x=5,6"]);
    scene.ok("clreplay diff a b --strict").says("only the second run has `table`");
}

#[test]
fn an_output_that_one_run_lacks_fails_unless_it_is_ignored() {
    let scene = runs(INCREMENT, ["(global int *x, global int *y) { x[0] += 1; *y = 1; }", "--arg x=5,6 --arg y=0"]);
    check_each([("a b", "second"), ("b a", "first")], |(order, owner)| {
        scene.exits(1, &format!("clreplay diff {order}")).says(&format!("1 byte of it that only the {owner} run has"));
        scene.ok(&format!("clreplay diff {order} --ignore y"));
    });
}

#[test]
fn a_longer_buffer_fails_only_if_its_end_is_written() {
    let code = "(global int *x) { x[get_global_id(0)] += 1; }";
    let scene = runs([code, "--global 2 --arg x=5,6"], [code, "--global 2 --arg x=5,6,7"]);
    scene.ok("clreplay diff a b").says("`x` is 8 bytes in the first run, 12 bytes in the second");

    scene.ok("clreplay run k.cl -o longer --global 3 --arg x=5,6,7");
    scene.exits(1, "clreplay diff a longer").says("only the second run has");
}

#[test]
fn reordered_and_renamed_arguments_are_paired() {
    let first = ["(global int *x, global float *in, int n) { *x = *in + n; }", "--arg x=0 --arg in=3 --arg n=1"];
    let second = ["(int n, global int *x, global float *y) { *x = *y + n; }", "--arg x=0 --arg y=3 --arg n=1"];
    let report = runs(first, second).ok("clreplay diff a b --json");
    assert_eq!(report.args().len(), 2);
    assert_eq!(report.each("differences")[0]["arguments"][0]["aspect"], "name");
}

#[test]
fn data_in_a_moved_argument_is_inherited() {
    let scene = runs(INCREMENT, ["(int n, global int *x) { x[0] += n; }", "--arg n=1 --arg x=4,6"]);
    assert_eq!(failure(&scene, "inherited")["differences"]["inputs"], json!(["x"]));
}

#[test]
fn a_value_that_goes_with_the_work_is_no_data() {
    let code = "(global int *x, int n, local int *tile) { if (!get_global_id(0)) *x = n; }";
    let flags = |size, n| format!("--global {size} --local {size} --arg x=0 --arg n={n} --arg tile=local:{size}");
    check_each(
        [(16, "origin", "work_value"), (4, "origin", "work_value"), (9, "inherited", "value")],
        |(n, kind, aspect)| {
            let result = failure(&runs([code, &flags(2, 8)], [code, &flags(4, n)]), kind);
            let value = json!({"name": "n", "aspect": aspect, "expected": "8", "actual": n.to_string()});
            assert_eq!(result["differences"]["arguments"][0], value);
        },
    );
}

#[test]
fn one_number_in_two_types_is_the_same_data() {
    let flags = "--arg x=0 --arg n=5";
    failure(
        &runs(["(global int *x, int n) { *x = n; }", flags], ["(global int *x, long n) { *x = -n; }", flags]),
        "origin",
    );
}

#[test]
fn the_old_contents_of_an_output_are_no_input() {
    let code = "(global int *x) { x[0] = N; }";
    let scene = runs([code, "-D N=1 --arg x=7,8"], [code, "-D N=2 --arg x=9,9"]);
    let options = json!({"expected": ["-DN=1"], "actual": ["-DN=2"]});
    assert_eq!(failure(&scene, "origin")["differences"]["options"], options);
}

#[test]
fn old_contents_that_survive_are_inherited() {
    let code = "(global int *x) { x[0] = 1; }";
    let scene = runs([code, "--arg x=7,8"], [code, "--arg x=9,9"]);
    failure(&scene, "inherited");
    scene.exits(1, "clreplay diff a b").says("comes from the host");
}

#[test]
fn the_first_line_in_which_the_programs_differ_is_shown() {
    let scene = runs(["(global int *x) {\n*x = 1;\n}", "--arg x=0"], ["(global int *x) {\n*x = 2;\n}", "--arg x=0"]);
    let line = json!({"file": "kernel.cl", "line": 2, "expected": "*x = 1;", "actual": "*x = 2;"});
    assert_eq!(failure(&scene, "origin")["differences"]["program"]["first_line"], line);
}

#[test]
fn another_order_of_atomics_fails_but_gives_way_as_the_first_divergence() {
    let list = "(global int *n, global int *x) { x[atomic_inc(n)] = A; x[atomic_inc(n)] = 3 - A; }";
    let scene = runs([list, "-D A=1 --arg n=0 --arg x=0,0"], [list, "-D A=2 --arg n=0 --arg x=0,0"]);
    assert_eq!(fails(&scene).json()["first_divergence"], "a/k/0000-k");

    add_step(&scene, "later", INCREMENT, ["(global int *x) { x[0] += 2; }", INCREMENT[1]]);
    assert_eq!(fails(&scene).json()["first_divergence"], "a/later/0000-later");
}

#[test]
fn rounding_is_told_from_a_bug_across_signatures() {
    let first = ["(global float *x) { x[get_global_id(0)] /= 255; }", "--global 64 --arg x=range:64"];
    let code = "(global float *table, global float *x) { x[get_global_id(0)] *= *table; }";
    let flags = |factor: f32| format!("--global 64 --arg table={factor} --arg x=range:64");
    let scene = runs(first, [code, &flags(1.0 / 255.0)]);
    scene.ok("clreplay diff a b --tolerance auto").says("1 within tolerance");

    scene.ok(&format!("clreplay run k.cl -o wrong {}", flags(1.0 / 254.0)));
    scene.exits(1, "clreplay diff a wrong --tolerance auto").says("a difference starts here");
}

#[test]
fn arguments_that_overlap_in_one_run_only_are_named() {
    let code = "(global int *in, global int *out) { *out = *in + 1; }";
    let scene = runs([code, "--arg in=5 --arg out=5"], [code, "--arg in=5 --arg out=5"]);
    let mut manifest: Value = serde_json::from_str(&scene.read("b/k/0000-k/capture.json")).unwrap();
    let launch = &mut manifest["launch"];
    launch["args"][1]["binding"] = launch["args"][0]["binding"].clone();
    launch["allocations"].as_array_mut().unwrap().remove(0);
    scene.write("b/k/0000-k/capture.json", manifest.to_string());

    failure(&scene, "origin");
    scene
        .exits(1, "clreplay diff a b --tolerance auto")
        .says("`in` overlaps nothing in the first run, `out` in the second");
}

#[test]
fn an_input_image_of_another_shape_is_other_data() {
    let code = "(read_only image2d_t in, global int *x) { *x = get_image_width(in) + read_imagef(in, (int2)0).x; }";
    let scene = runs([code, "--arg in=zeros:2x4x1 --arg x=0"], [code, "--arg in=zeros:4x2x1 --arg x=0"]);
    assert_eq!(failure(&scene, "inherited")["differences"]["inputs"], json!(["in"]));
}
