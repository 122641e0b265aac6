//! What lets a strict gate be green: acknowledged warnings, and kernels that are declared nondeterministic.

use crate::support::{Scene, check_each};

const STRICT: &str = "clreplay validate c --strict";

/// Two dispatches of `clear` and one of `idle`, none of which changes memory.
fn idle_kernels() -> Scene {
    let scene = Scene::new();
    scene
        .write("k.cl", "kernel void clear(global int *x) { x[0] = 0; } kernel void idle(global int *x) { x[0] *= 2; }");
    for (folder, kernel) in [("a", "clear"), ("b", "clear"), ("c", "idle")] {
        scene.ok(&format!("clreplay run k.cl -k {kernel} --global 1 --arg x=0,0 -o c/{folder}"));
    }
    scene
}

#[test]
fn a_warning_is_printed_once_with_what_it_applies_to() {
    let outcome = idle_kernels().exits(1, STRICT);
    outcome.says("no_change applies to 3 dispatches: clear, idle");
    assert_eq!(outcome.out.matches("changed no memory").count(), 1);
}

#[test]
fn a_warning_is_allowed_for_one_kernel_and_no_other() {
    let scene = idle_kernels();
    scene.write("clreplay.toml", "[[kernel]]\nname = 'clear'\nallow = ['no_change']");
    scene.exits(1, STRICT).says("no_change applies to 1 dispatch: idle");

    let outcome = scene.ok(&format!("{STRICT} -k clear --json"));
    assert_eq!(outcome.each("allowed_warnings")[0][0], "no_change");
    assert!(outcome.each("warnings")[0].as_array().unwrap().is_empty());
}

#[test]
fn a_warning_is_allowed_for_all_by_a_flag_or_the_top_of_the_file() {
    let scene = idle_kernels();
    scene.exits(1, &format!("{STRICT} --allow wide_noise"));
    scene.ok(&format!("{STRICT} --allow wide_noise,no_change"));

    scene.write("clreplay.toml", "allow = ['no_change']");
    scene.ok(STRICT);
}

#[test]
fn an_allowed_warning_excuses_no_difference() {
    let scene = idle_kernels();
    scene.edit("k.cl", "x[0] = 0", "x[0] = 1");
    scene.exits(1, &format!("{STRICT} --allow no_change --source k.cl")).says("2 different");
}

#[test]
fn a_misspelt_name_is_an_error() {
    let scene = idle_kernels();
    scene.exits(2, &format!("{STRICT} --allow nochange")).says("there are: no_change");

    scene.write("clreplay.toml", "allow = ['nochange']");
    scene.exits(2, STRICT).says("clreplay.toml").says("there are: no_change");
}

/// Each run adds 1 to what the run before it has left in local memory, which nothing restores.
const DRIFTING: &str = "kernel void k(global float *x) {
    volatile local uint runs[2];
    runs[1] = runs[0] == 0x5ca1ab1e ? runs[1] + 1 : 0;
    runs[0] = 0x5ca1ab1e;
    x[0] = 1000 + runs[1];
}";

#[test]
fn each_run_of_a_nondeterministic_kernel_is_judged_by_the_tolerance() {
    let scene = Scene::with_kernel(DRIFTING, "--global 1 --arg x=0,0");
    let validate = "POCL_MAX_PTHREAD_COUNT=1 clreplay validate c --repeat 20";
    scene.exits(1, &format!("{validate} --atol 100")).says("1 nondeterministic");

    scene.write("clreplay.toml", "[[kernel]]\nname = 'k'\nnondeterministic = true");
    check_each([("--atol 100", 0, "1 within tolerance"), ("--atol 5", 1, "1 different")], |(flags, code, words)| {
        scene.exits(code, &format!("{validate} {flags}")).says(words);
    });
}

#[test]
fn accept_keeps_the_outputs_of_a_nondeterministic_kernel_while_they_pass() {
    let scene = Scene::with_kernel(DRIFTING, "--global 1 --arg x=0,0");
    let accept = "POCL_MAX_PTHREAD_COUNT=1 clreplay accept c";
    scene.write("clreplay.toml", "[[kernel]]\nname = 'k'\nnondeterministic = true\natol = 100");
    scene.ok(accept).says("1 unchanged").omits("warning");

    scene.edit("clreplay.toml", "100", "0");
    scene.ok(accept).says("1 accepted");
}
