//! `bench` and `tune`. Times are only checked where they differ a thousandfold.

use crate::support::{Scene, check_each};
use serde_json::json;

/// A kernel in which `STEPS` changes only the time. With `CHEAT` at 1 it is fastest and wrong, at 2 it crashes, and
/// at 3 it does not build.
const SLOW: &str = "kernel void k(global uint *x) {
    uint i = get_global_id(0);
    #if CHEAT == 2
    x[(ulong)(x[i] + 1) << 44] = 1;
    #elif CHEAT == 3
    nonsense
    #elif CHEAT == 0
    for (volatile int step = 0; step < STEPS; step++);
    x[i] = x[i] * 3 + 1;
    #endif
}";

const SAVE_SLOW_BASELINE: &str = "clreplay bench c --runs 5 --json > slow.json";

fn slow_kernel() -> Scene {
    Scene::with_kernel(SLOW, "-D CHEAT=0 -D STEPS=2000000 --global 4 --arg x=range:4")
}

#[test]
fn bench_gives_the_speed_up_of_a_right_variant() {
    let report = slow_kernel().ok("clreplay bench c --runs 5 -D STEPS=1 --json");
    assert_eq!(report.each("runs"), [5]);
    assert!(report.each("speedup")[0].as_f64().unwrap() > 1.0, "{report}");
}

#[test]
fn bench_rejects_a_faster_but_wrong_variant() {
    slow_kernel().exits(1, "clreplay bench c --runs 3 -D CHEAT=1").says("rejected").omits("speed-up");
}

#[test]
fn bench_takes_another_local_size_as_a_variant() {
    slow_kernel().ok("clreplay bench c --runs 3 --local 2").says("speed-up");
}

#[test]
fn bench_reports_the_original_when_a_variant_does_not_build() {
    let report = slow_kernel().exits(3, "clreplay bench c --runs 1 -D CHEAT=3 --json");
    assert_eq!(report.each("verdict"), ["identical"]);
}

#[test]
fn bench_refuses_a_local_size_with_other_dimensions() {
    slow_kernel().exits(2, "clreplay bench c --local 2,2");
}

#[test]
fn bench_fails_against_a_faster_baseline() {
    let scene = slow_kernel();
    scene.ok("clreplay bench c --runs 9 -D STEPS=1 --json > fast.json");
    scene.exits(1, "clreplay bench c --runs 5 --baseline fast.json --max-slowdown 50").says("TOO SLOW");
}

#[test]
fn bench_passes_against_a_slower_baseline() {
    let scene = slow_kernel();
    scene.ok(SAVE_SLOW_BASELINE);
    scene.ok("clreplay bench c --runs 5 -D STEPS=1 --baseline slow.json --max-slowdown 0");
}

#[test]
fn bench_refuses_a_baseline_of_another_kernel() {
    let scene = slow_kernel();
    scene.ok(SAVE_SLOW_BASELINE);
    scene.edit("slow.json", "\"kernel\": \"k\"", "\"kernel\": \"other\"");
    scene.exits(2, "clreplay bench c --runs 1 --baseline slow.json").says("has no time");
}

#[test]
fn bench_names_a_baseline_that_is_no_report() {
    slow_kernel().exits(2, "clreplay bench c --baseline k.cl").says("k.cl");
}

#[test]
fn tune_drops_what_is_wrong_crashes_or_does_not_build() {
    let result = slow_kernel().ok("clreplay tune c -D CHEAT=0,1,2,3 -D STEPS=1,2000000 --local auto --json").json();
    assert_eq!(result["best"]["defines"], json!(["CHEAT=0", "STEPS=1"]));

    let candidates = result["candidates"].as_array().unwrap();
    check_each(candidates, |candidate| {
        let dropped = &candidate["dropped"];
        match candidate["defines"][0].as_str() {
            Some("CHEAT=1") => assert!(dropped.as_str().unwrap().contains("wrong"), "{candidate}"),
            Some("CHEAT=2") => assert!(dropped.as_str().unwrap().contains("crashed"), "{candidate}"),
            Some("CHEAT=3") => assert!(dropped.as_str().unwrap().contains("build"), "{candidate}"),
            _ => assert!(dropped.is_null(), "{candidate}"),
        }
    });
    check_each(["CHEAT=0", "CHEAT=1", "CHEAT=2", "CHEAT=3"], |define| {
        assert!(candidates.iter().any(|candidate| candidate["defines"][0] == define), "{define} was not tried");
    });
}

#[test]
fn tune_searches_local_sizes_and_keeps_only_right_ones() {
    let source = "kernel void k(global int *x) { x[get_global_id(0)] = get_local_size(0) > 2; }";
    let scene = Scene::with_kernel(source, "--global 8 --local 4 --arg x=zeros:8");
    let result = scene.ok("clreplay tune c --json").json();
    assert_eq!(result["best"]["verdict"], "identical");

    let candidates = result["candidates"].as_array().unwrap();
    check_each([(1, "different"), (2, "different"), (8, "identical")], |(size, verdict)| {
        let candidate = candidates.iter().find(|candidate| candidate["local"] == json!([size])).unwrap();
        assert_eq!(candidate["verdict"], verdict);
    });
}

#[test]
fn tune_holds_another_source_against_the_capture() {
    let scene = slow_kernel();
    scene.edit("k.cl", "step < STEPS", "step < 1");
    scene.write("today.toml", "[[kernel]]\nname = \"k\"\nsource = \"k.cl\"\n");

    check_each(["--source k.cl", "--config today.toml"], |flags| {
        let result = scene.ok(&format!("clreplay tune c {flags} --local 2 --json")).json();
        assert_eq!(result["best"]["changed_source"], true);
        let [original, best] = ["original", "best"].map(|row| result[row]["median_ns"].as_f64().unwrap());
        assert!(original > 10.0 * best, "{result}");
    });
}

#[test]
fn the_capture_does_not_win_for_a_source_that_is_never_right() {
    let scene = slow_kernel();
    scene.edit("k.cl", "* 3", "* 4");
    scene.exits(1, "clreplay tune c --source k.cl -D STEPS=1,2 --local 2").says("the original").omits("best:");
}
