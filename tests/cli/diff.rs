//! Lining up two runs.

use crate::support::Scene;
use serde_json::json;

#[test]
fn the_first_divergence_is_told_from_what_inherits_it() {
    let scene = Scene::new();
    scene.ok("for run in a same; do clreplay capture --all -o $run -- scenes sequence; done");
    scene.ok("DRIFT=0.001f clreplay capture --all -o drift -- scenes sequence");
    scene.ok("DRIFT=0.001f EXTRA=1 clreplay capture --all -o extra -- scenes sequence");
    scene.switch_to(&[]);
    scene.ok("clreplay diff a same").says("7 identical");
    scene.exits(1, "clreplay diff a drift").says("first divergence: shift  a/0004-shift");
    scene.ok("clreplay diff a drift --atol 0.01");
    let report = scene.exits(1, "clreplay diff a extra --json");
    assert_eq!(
        json!(report.each("divergence")),
        json!([null, null, null, null, "origin", "inherited", "inherited", "no_partner"])
    );
    assert_eq!(report.each("partner")[4], "extra/0005-shift");
    scene.exits(1, "clreplay diff drift extra").says("no partner in drift").omits("first divergence");
    scene.ok("clreplay diff drift extra -k 's*'");
    scene.exits(2, "rm same/0002-scale/data/* && clreplay diff a same");
}

#[test]
fn pointers_at_other_addresses_are_no_difference() {
    let scene = Scene::new();
    for case in ["cases svm_list", "memory svm_stores_pointers", "memory svm_in_struct"] {
        scene
            .ok(&format!("for run in a b; do clreplay capture --force -o $run -- {case}; done && clreplay diff a b"))
            .says("1 identical");
    }
}

#[test]
fn another_value_is_another_input() {
    let scene = Scene::with_kernel("kernel void k(global int *x, int n) { *x = n; }", "--global 1 --arg x=0 --arg n=1");
    scene
        .exits(1, "clreplay run k.cl -o d --global 1 --arg x=0 --arg n=2 && clreplay diff c d")
        .says("inputs already differ: n");
}

#[test]
fn padding_in_one_run_only_is_compared() {
    let scene = Scene::with_kernel(
        "kernel void k(global T *x) { ((global float *)x)[3] = W; }",
        "-D T=float3 -D W=0 --global 1 --arg x=zeros:1",
    );
    scene.ok("clreplay run k.cl -o same -D T=float3 -D W=7 --global 1 --arg x=zeros:1 && clreplay diff c same");
    scene.exits(1, "clreplay run k.cl -o d -D T=float4 -D W=7 --global 1 --arg x=zeros:1 && clreplay diff c d");
    scene.exits(1, "clreplay diff c d --ignore x --strict").says("nothing was compared");
}
