//! `auto` in the reports, and in the commands beside `validate`.

use super::{AUTO, REGROUPED, WRONG_WEIGHT, weighted_sum, write_edited};
use crate::support::{Scene, check_each};
use serde_json::json;

#[test]
fn a_plain_failure_points_to_auto_and_recommends_no_number() {
    let scene = weighted_sum();
    write_edited(&scene, WRONG_WEIGHT);
    let line = "GITHUB_ACTIONS=true GITHUB_STEP_SUMMARY=summary.md clreplay validate c --source edited.cl --html r.html --junit r.xml";
    let terminal = scene.exits(1, line).out;

    check_each([terminal, scene.read("r.html"), scene.read("r.xml"), scene.read("summary.md")], |report| {
        assert!(report.contains("--tolerance auto"));
        assert!(!["--ulp", "--rtol", "--atol", "--int-tol"].iter().any(|flag| report.contains(flag)));
    });
    let report = scene.exits(1, "clreplay validate c --source edited.cl --json");
    assert_eq!(report.arg(0)["passes_with"].as_array().unwrap().len(), 3);
}

#[test]
fn a_measured_failure_says_how_far_outside_it_is_in_every_report() {
    let scene = weighted_sum();
    write_edited(&scene, WRONG_WEIGHT);
    scene.exits(1, &format!("{AUTO} --source edited.cl --html r.html --junit r.xml")).omits("hint:");

    assert!(scene.read("r.xml").contains("s rounding noise"));
    let page = scene.read("r.html");
    assert!(page.contains("s rounding noise") && page.contains("Errors against the rounding noise"), "{page}");
}

#[test]
fn bench_times_a_variant_that_only_rounds_otherwise() {
    let scene = weighted_sum();
    write_edited(&scene, REGROUPED);
    scene.ok("clreplay bench c --source edited.cl --runs 3 --tolerance auto").says("speed-up");

    write_edited(&scene, WRONG_WEIGHT);
    scene.exits(1, "clreplay bench c --source edited.cl --runs 3 --tolerance auto").says("rounding noise");
}

#[test]
fn tune_drops_the_bugs_and_measures_the_noise_once() {
    let scene = weighted_sum();
    write_edited(&scene, [REGROUPED[0], "WAY == 0 ? x * 0.3f + y * 0.7f : (x * 3 + y * (6 + WAY)) * 0.1f"]);
    let outcome = scene.ok("clreplay tune c --source edited.cl -D WAY=0,1,2 --local 64 --tolerance auto --json -v");

    let candidates = outcome.json()["candidates"].as_array().unwrap().clone();
    let verdict = |way: &str| candidates.iter().find(|one| one["defines"] == json!([way])).unwrap()["verdict"].clone();
    assert_eq!(["WAY=0", "WAY=1", "WAY=2"].map(verdict), ["identical", "within_tolerance", "different"]);
    assert_eq!(outcome.err.matches("-ast-dump").count(), 1, "{outcome}");
}

#[test]
fn tune_has_no_result_if_it_cannot_measure() {
    let scene = weighted_sum();
    write_edited(&scene, [REGROUPED[0], "WAY ? (x * 3 + y * 7) * 0.1f : x * 0.3f + y * 0.7f"]);
    let tune = "CLREPLAY_CLANG=/nowhere clreplay tune c --source edited.cl -D WAY=0,1 --local 64";

    scene.ok(tune).says("add --tolerance auto");
    scene.exits(3, &format!("{tune} --tolerance auto")).says("install the package `clang`");
}

#[test]
fn tune_tells_the_warnings_of_its_winner() {
    let source = "kernel void k(global float *out) {
        float x = (get_global_id(0) + 1) / 65.0f;
        for (int step = 0; step < STEPS; step++) x = 3.9f * x * (1 - x);
        out[get_global_id(0)] = x;
    }";
    let scene = Scene::with_kernel(source, "--global 64 --arg out=zeros:64 -D STEPS=2000");
    let outcome = scene.ok("clreplay tune c -D STEPS=100 --local 64 --tolerance auto --json");
    assert_eq!(outcome.json()["warning_names"], json!(["wide_noise"]), "{outcome}");
}

#[test]
fn a_dump_cannot_vouch_for_the_program_that_gives_the_noise() {
    let scene = weighted_sum();
    scene.ok("clreplay export c --format intel -o dump");
    write_edited(&scene, REGROUPED);
    scene.ok("clreplay validate dump --source edited.cl --tolerance auto --strict");

    scene.ok("cp edited.cl $(find dump -name kernel.cl)");
    let outcome = scene.exits(1, "clreplay validate dump --tolerance auto --strict --json");
    assert_eq!(outcome.each("warning_names"), [json!(["unpinned_program"])]);
}

/// One step of a calculation, whose source and input the next call chooses.
fn run_step(scene: &Scene, run: &str, step: &str, formula: &str, input: &str) {
    let source = format!(
        "kernel void {step}(global const float *in, global float *out) {{
            float x = in[get_global_id(0)];
            out[get_global_id(0)] = {formula};
        }}"
    );
    scene.write("step.cl", source);
    let args = format!("--global 256 --arg in={input} --arg out=zeros:256");
    scene.ok(&format!("clreplay run step.cl -o {run}/{step} --save saved/{run}-{step} {args}"));
}

/// Two runs of two steps. The second step makes the differences of the first far larger than its own noise.
fn two_runs(first_steps: [&str; 2], second_steps: [&str; 2]) -> Scene {
    let scene = Scene::new();
    for ((run, first), second) in ["a", "b"].into_iter().zip(first_steps).zip(second_steps) {
        run_step(&scene, run, "first", first, "range:256");
        run_step(&scene, run, "second", second, &format!("saved/{run}-first/out.npy"));
    }
    scene
}

const TWO_WAYS: [&str; 2] = ["100 + x / 255", "x == 0 ? 100 : (25500 + x) * (1 / 255.0f)"];

#[test]
fn diff_passes_rounding_and_what_later_kernels_make_of_it() {
    let scene = two_runs(TWO_WAYS, ["x - 100"; 2]);
    scene.exits(1, "clreplay diff a b").says("--tolerance auto");

    let outcome = scene.ok("clreplay diff a b --tolerance auto --strict --json");
    assert_eq!(outcome.each("verdict"), ["within_tolerance"; 2]);
}

#[test]
fn diff_finds_a_bug_behind_rounding() {
    let scene = two_runs(TWO_WAYS, ["x - 100", "x - 100.0001f"]);
    let outcome = scene.exits(1, "clreplay diff a b --tolerance auto --json");
    assert_eq!(outcome.each("divergence"), [json!(null), json!("origin")]);
}

#[test]
fn diff_does_not_excuse_inputs_that_no_rounding_explains() {
    let scene = two_runs(["100 + x / 255", "100 + x / 254"], ["x - 100"; 2]);
    let outcome = scene.exits(1, "clreplay diff a b --tolerance auto --json");
    assert_eq!(outcome.each("divergence"), ["origin", "inherited"]);
}

#[test]
fn diff_does_not_take_what_another_rule_excuses_for_rounding() {
    let scene = two_runs(["x / 255", "x == 9 ? 1e6f : x / 255"], ["in[9] * 0.3f + x"; 2]);
    check_each(["--outliers 1%", "--ignore first:out --ignore second:in"], |flags| {
        let outcome = scene.exits(1, &format!("clreplay diff a b --tolerance auto --json {flags}"));
        assert_eq!(outcome.each("verdict")[1], "different");
    });
}

#[test]
fn diff_needs_a_device_only_to_measure() {
    let scene = two_runs(TWO_WAYS, ["x - 100"; 2]);
    scene.switch_to(&[]);
    scene.ok("clreplay diff a a --tolerance auto");
    scene.exits(3, "clreplay diff a b --tolerance auto").says("cannot be measured: no OpenCL device");
}
