//! Runs that crash, hang, or show nothing.

use super::{check, findings, only};
use crate::support::Scene;

#[test]
fn the_dispatch_that_crashes_is_kept_with_its_inputs() {
    let scene = Scene::new();
    let found = findings(&check(&scene, 1, "--only bounds", "kernel_crashes"));
    assert!(found.iter().all(|finding| finding["number"] == 41), "{found:?}");
    assert!(found.iter().any(|finding| finding["kind"] == "crash"), "{found:?}");
    assert_eq!(scene.names_in("c"), ["0041-poke"]);
    scene.exits(3, "clreplay validate c");
}

#[test]
fn a_crash_on_the_host_fails_the_run_and_blames_no_kernel() {
    let outcome = check(&Scene::new(), 5, "--only bounds", "host_crashes");
    assert!(findings(outcome.says("SIGABRT")).is_empty(), "{outcome}");
}

#[test]
fn a_kernel_that_never_ends_is_kept_and_ends_the_application() {
    let hang = only("hang", &check(&Scene::new(), 1, "--timeout 0.5", "kernel_hangs"));
    assert_eq!(hang["path"], "c/0000-spin");
}

#[test]
fn a_run_without_a_kernel_is_no_pass() {
    check(&Scene::new(), 4, "", "no_kernel").says("no kernel ran");
}

#[test]
fn nor_is_one_without_opencl() {
    Scene::new().exits(4, "clreplay check -- true").says("the layer never got in");
}

#[test]
fn nor_one_without_the_kernel_that_is_named() {
    check(&Scene::new(), 4, "-k prodcue", "sound_halves").says("produce");
}
