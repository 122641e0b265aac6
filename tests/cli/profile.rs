//! Finding the kernels that take an application's time.

use crate::support::{Scene, check_each};
use serde_json::{Value, json};
use std::cmp::Reverse;

fn profiled_kernels(scene: &Scene, application: &str) -> Vec<Value> {
    let profile = scene.ok(&format!("clreplay profile --json -- {application}")).json();
    profile["kernels"].as_array().unwrap().clone()
}

#[test]
fn a_kernel_has_its_dispatches_sizes_and_time() {
    let kernels = profiled_kernels(&Scene::new(), "scenes sequence");
    let scale = kernels.iter().find(|kernel| kernel["kernel"] == "scale").unwrap();
    assert_eq!(scale["count"], 4);
    assert_eq!(scale["dispatches"], json!([1, 2, 3, 5]));
    assert_eq!(scale["work_sizes"][0]["global"], json!([512]));
    assert!(scale["total_ns"].as_u64().unwrap() > 0);
}

#[test]
fn kernels_are_ranked_by_their_time() {
    let kernels = profiled_kernels(&Scene::new(), "scenes sequence");
    assert_eq!(kernels.len(), 3);
    assert!(kernels.is_sorted_by_key(|kernel| Reverse(kernel["total_ns"].as_u64().unwrap())), "{kernels:?}");
}

#[test]
fn the_suggested_command_captures_the_hottest_kernel() {
    let scene = Scene::new();
    let hottest = profiled_kernels(&scene, "scenes sequence").remove(0);
    scene.ok(hottest["capture_command"].as_str().unwrap());
    assert_eq!(scene.ok("clreplay inspect captures --json").each("kernel"), [hottest["kernel"].clone()]);
}

#[test]
fn threads_early_exits_and_command_buffers_lose_no_kernel() {
    let scene = Scene::new();
    check_each([("threads", 4), ("exit_after_finish", 1), ("command_buffer", 1)], |(case, programs)| {
        assert_eq!(profiled_kernels(&scene, &format!("cases {case}")).len(), programs);
    });
}

#[test]
fn an_application_without_kernels_is_exit_4() {
    Scene::new().exits(4, "clreplay profile -- scenes no_kernel");
}
