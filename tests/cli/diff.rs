//! Lining up two runs.

mod signatures;

use crate::support::{Scene, check_each};
use serde_json::json;

/// Captures `scenes sequence` once for each name, and then takes the drivers away, since `diff` needs none. In `drift`
/// the kernel `shift` adds a little more, and `extra` also starts with one more dispatch.
fn runs(names: [&str; 2]) -> Scene {
    let scene = Scene::new();
    for name in names {
        let variables = match name {
            "drift" => "DRIFT=0.001f",
            "extra" => "DRIFT=0.001f EXTRA=1",
            _ => "",
        };
        scene.ok(&format!("{variables} clreplay capture --all -o {name} -- scenes sequence"));
    }
    scene.switch_to(&[]);
    scene
}

#[test]
fn equal_runs_are_identical() {
    runs(["a", "same"]).ok("clreplay diff a same").says("7 identical");
}

#[test]
fn the_first_divergence_is_named() {
    runs(["a", "drift"]).exits(1, "clreplay diff a drift").says("first divergence: shift  a/0004-shift");
}

#[test]
fn a_tolerance_covers_a_drift() {
    runs(["a", "drift"]).ok("clreplay diff a drift --atol 0.01");
}

#[test]
fn the_first_divergence_is_told_from_what_inherits_it() {
    let report = runs(["a", "extra"]).exits(1, "clreplay diff a extra --json");
    let expected = json!([null, null, null, null, "origin", "inherited", "inherited", "no_partner"]);
    assert_eq!(json!(report.each("divergence")), expected);
    assert_eq!(report.each("partner")[4], "extra/0005-shift");
}

#[test]
fn a_dispatch_without_a_partner_is_no_divergence() {
    let scene = runs(["drift", "extra"]);
    scene.exits(1, "clreplay diff drift extra").says("no partner in drift").omits("first divergence");
}

#[test]
fn a_dispatch_that_is_not_selected_needs_no_partner() {
    runs(["drift", "extra"]).ok("clreplay diff drift extra -k 's*'");
}

#[test]
fn missing_data_is_an_error_even_in_equal_runs() {
    let scene = runs(["a", "same"]);
    scene.ok("rm same/0002-scale/data/*");
    scene.exits(2, "clreplay diff a same");
}

#[test]
fn pointers_at_other_addresses_are_no_difference() {
    let scene = Scene::new();
    check_each(["cases svm_list", "memory svm_stores_pointers", "memory svm_in_struct"], |case| {
        scene.ok(&format!("clreplay capture --force -o a -- {case}"));
        scene.ok(&format!("clreplay capture --force -o b -- {case}"));
        scene.ok("clreplay diff a b").says("1 identical");
    });
}

#[test]
fn another_value_is_another_input() {
    let scene = Scene::with_kernel("kernel void k(global int *x, int n) { *x = n; }", "--global 1 --arg x=0 --arg n=1");
    scene.ok("clreplay run k.cl -o d --global 1 --arg x=0 --arg n=2");
    scene.exits(1, "clreplay diff c d").says("inputs already differ: n");
}

/// Two runs that differ in the fourth float: `c`, where it is the padding of a `float3`, and `d` with this type.
fn runs_that_differ_in_padding(other_type: &str) -> Scene {
    let source = "kernel void k(global T *x) { x->x = 1; }";
    let scene = Scene::with_kernel(source, "-D T=float3 --global 1 --arg x=zeros:1");
    scene.write("x.bin", [0f32, 0.0, 0.0, 7.0].map(f32::to_le_bytes).concat());
    scene.ok(&format!("clreplay run k.cl -o d -D T={other_type} --global 1 --arg x=x.bin"));
    scene
}

#[test]
fn padding_in_both_runs_is_not_compared() {
    runs_that_differ_in_padding("float3").ok("clreplay diff c d");
}

#[test]
fn padding_in_one_run_only_is_compared() {
    runs_that_differ_in_padding("float4").exits(1, "clreplay diff c d");
}

#[test]
fn ignoring_everything_is_a_warning() {
    runs_that_differ_in_padding("float4")
        .exits(1, "clreplay diff c d --ignore x --strict")
        .says("nothing was compared");
}
