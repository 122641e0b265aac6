//! What could not be checked is said, and is never clean.

use super::{LAUNCH, PAST_THE_END, RACY, SOUND};
use crate::support::{Runtime, Scene};
use serde_json::json;

const NO_CLANG: &str = "CLREPLAY_CLANG=/nowhere/clang";
const NO_OCLGRIND: &str = "CLREPLAY_OCLGRIND=/nowhere/oclgrind.so";

#[test]
fn the_report_says_how_much_each_check_covered() {
    need!(Runtime::oclgrind(), "Oclgrind");
    let scene = Scene::with_kernel(SOUND, "--global 1048576 --local 64 --arg in=1 --arg out=zeros:1048576");
    let checks = &scene.ok("clreplay check c --json").each("checks")[0];

    assert_eq!(checks[0], json!({ "check": "bounds", "on": "device", "work_items": 1 << 20, "of": 1 << 20 }));
    assert_eq!((&checks[3]["check"], &checks[3]["on"]), (&json!("races"), &json!("oclgrind")));
    assert!((128..=16384).contains(&checks[3]["work_items"].as_u64().unwrap()), "{checks}");
}

#[test]
fn without_oclgrind_races_are_a_warning() {
    let scene = Scene::with_kernel(RACY, LAUNCH);
    let report = scene.ok(&format!("{NO_OCLGRIND} clreplay check c"));
    report
        .says("not checked for races, barriers: CLREPLAY_OCLGRIND: /nowhere")
        .says("1 not all checked")
        .omits("clean");
    scene.exits(1, &format!("{NO_OCLGRIND} clreplay check c --strict"));
    scene.ok(&format!("{NO_OCLGRIND} clreplay check c --strict --allow not_checked"));
}

#[test]
fn without_clang_oclgrind_stands_in_for_bounds() {
    need!(Runtime::oclgrind(), "Oclgrind");
    let report = Scene::with_kernel(PAST_THE_END, LAUNCH).exits(1, &format!("{NO_CLANG} clreplay check c"));
    report.says("out of bounds at c/0000-k/kernel.cl:3").says("not checked for bounds, nan, uninitialized");
}

#[test]
fn with_neither_there_is_no_result() {
    let scene = Scene::with_kernel(SOUND, LAUNCH);
    scene.exits(3, &format!("{NO_CLANG} {NO_OCLGRIND} clreplay check c")).says("no check could run").says("clang");
}

#[test]
fn guard_zones_still_show_a_write_of_a_kernel_that_cannot_be_instrumented() {
    let scene = Scene::with_kernel(&SOUND.replace("(0)]", "(0) + 1]"), LAUNCH);
    let report = scene.exits(1, &format!("{NO_CLANG} clreplay check c --only bounds"));
    report.says("out of bounds: the kernel writes at offset 256 of `out`, which has 256 bytes");
}

#[test]
fn an_access_of_unknown_bounds_is_named() {
    let scene = Scene::with_kernel(&SOUND.replace("in[0]", "\"text\"[in[1]]"), LAUNCH);
    scene.ok("clreplay check c --only bounds").says("the memory that is reached at kernel.cl:1 is not known");
}

#[test]
fn outputs_that_change_from_run_to_run_blame_no_variable() {
    let source = "kernel void k(global const int *in, global int *out) {
        int spare;
        for (int turn = 0; turn < 100; turn++) out[1 + get_global_id(0)] ^= atomic_inc(out) * turn;
    }";
    let scene = Scene::with_kernel(source, "--global 65536 --local 64 --arg in=0 --arg out=zeros:65537");
    assert_eq!(scene.ok("clreplay check c --only uninitialized --json").each("findings"), [json!([])]);
}

#[test]
fn a_kernel_that_never_ends_is_a_hang() {
    let scene = Scene::with_kernel(SOUND, LAUNCH);
    scene.write("k.cl", "kernel void k(global const int *in, volatile global int *out) { while (!out[0]); }");
    let report = scene.exits(1, "clreplay check c --source k.cl --only bounds --timeout 1 --json");
    assert_eq!(report.each("findings")[0][0]["kind"], "hang");
}

#[test]
fn a_kernel_that_does_not_build_cannot_be_checked() {
    let scene = Scene::with_kernel(SOUND, LAUNCH);
    scene.edit("c/0000-k/kernel.cl", "in[0]", "missing");
    scene.exits(3, "clreplay check c").says("missing");
}
