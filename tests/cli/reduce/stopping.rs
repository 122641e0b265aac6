//! The budget, and Ctrl-C.

use super::{if_optimized, planted, planted_in};
use crate::support::{Running, Runtime, TEMPORARY};

#[test]
fn a_spent_budget_leaves_a_capture_that_fails() {
    let scene = planted(Runtime::pocl(), &if_optimized("value = value + 1;"));
    let reduction = scene.ok("clreplay reduce c --source faulty.cl -o small --budget 0.01 --json").json();

    assert_eq!(reduction["ending"], "budget_spent");
    assert_eq!(reduction["after"], reduction["before"]);
    assert_eq!(reduction["warning_names"], serde_json::json!(["not_checked"]));
    assert!(scene.read("small/0000-k/capture.json").contains("has not been examined"));
    scene.exits(1, "clreplay validate small");
}

#[test]
fn ctrl_c_leaves_the_best_so_far_and_nothing_else() {
    // Each step that keeps this hang waits for it, so the search is not over before the signal.
    let source = "kernel void k(volatile global int *flag, global int *out) { *out = 1;\nFAULT\n}";
    let scene = planted_in(
        Runtime::pocl(),
        source,
        "--global 1 --arg flag=0 --arg out=0",
        &if_optimized("while (*flag == 0) {}"),
    );
    scene.write("log", "");
    let running =
        Running::start(&scene, "clreplay reduce c --source faulty.cl -o small --timeout 5 --budget 3000 >said 2>log");
    running.wait_until("the search has begun", || scene.read("log").contains("work-item"));
    running.press_ctrl_c();

    assert!(running.finish().success());
    assert!(scene.read("said").contains("interrupted"));
    assert_eq!(scene.names_in("small"), ["0000-k"]);
    assert_eq!(scene.names_in(TEMPORARY), [""; 0]);
    scene.exits(3, "clreplay validate small --timeout 1").says("timed out");
}
