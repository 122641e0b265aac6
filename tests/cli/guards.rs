//! `--repeat` and `--guard`, which look for faults that one comparison does not show.

use crate::support::{Scene, check_each};

#[test]
fn repeats_restore_the_inputs() {
    Scene::with_case("cases in_place").ok("clreplay validate c --repeat 3");
}

#[test]
fn repeats_restore_stored_pointers_between_guard_zones() {
    Scene::with_case("memory svm_stores_pointers").ok("clreplay validate c --repeat 3 --guard");
}

#[test]
fn repeats_find_nondeterminism() {
    // What lies behind the buffer is no input, so it carries over from run to run.
    let scene = Scene::with_kernel("kernel void k(global int *x) { x[0] = ++x[100]; }", "--global 1 --arg x=0");
    let report = scene.exits(1, "clreplay validate c --repeat 2 --int-tol 9 --json");
    assert_eq!(report.each("verdict"), ["nondeterministic"]);
}

#[test]
fn guard_zones_leave_correct_kernels_alone() {
    check_each(["plain", "svm_base", "sub_overlap"], |case| {
        Scene::with_case(&format!("cases {case}")).ok("clreplay validate c --guard");
    });
}

#[test]
fn guard_zones_show_writes_out_of_bounds() {
    let cases = [
        ("plain", "1024", "bytes 4096 to 4099"),
        ("plain", "-2", "bytes -8 to -5"),
        ("svm_base", "1030", "bytes 4120 to 4123"),
    ];
    check_each(cases, |(case, index, bytes)| {
        let scene = Scene::with_case(&format!("cases {case}"));
        scene.edit("c/0000-target/kernel.cl", "; }", &format!("; out[{index}] = 0; }}"));
        scene.exits(1, "clreplay validate c --guard --ignore out").says("out of bounds").says(bytes);
    });
}
