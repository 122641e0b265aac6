//! Rejected launches, and builds that fail.

use super::{check, only};
use crate::support::{Runtime, Scene};
use serde_json::json;

#[test]
fn like_rejections_are_one_finding_with_the_limit() {
    let outcome = check(&Scene::new(), 1, "--only bounds", "rejected");
    outcome.says("CL_INVALID_WORK_").says("a group has 1048576 work-items, and the device allows");
    let rejection = only("rejected", &outcome);
    assert_eq!([&rejection["kernel"], &rejection["count"]], [&json!("produce"), &json!(3)]);
}

#[test]
fn a_capture_mentions_a_rejected_launch() {
    Scene::new()
        .ok("clreplay capture -o c -- runs rejected")
        .says("warning: the driver rejected a launch of `produce`");
}

#[test]
fn a_capture_mentions_a_failed_build() {
    Scene::new()
        .ok("clreplay capture -o c -- runs build_probes")
        .says("warning: clBuildProgram failed")
        .says("no_such");
}

#[test]
fn a_run_for_todays_programs_mentions_one_too() {
    let scene = Scene::new();
    scene.ok("clreplay capture -o c -- runs build_probes");
    assert_eq!(
        scene.ok("clreplay validate c --json --app runs build_probes").json()["warning_names"],
        json!(["failed_build"])
    );
}

#[test]
fn a_failed_build_keeps_its_source_options_and_log() {
    let scene = Scene::new();
    let build = only("build", &check(&scene, 1, "", "build_fails"));
    assert_eq!([&build["file"], &build["line"]], [&json!("c/build-1/kernel.cl"), &json!(2)]);
    assert_eq!(scene.read("c/build-1/options.txt"), "-DLEVEL=3");
    assert!(scene.read("c/build-1/log.txt").contains("no_such_name"));
}

#[test]
fn an_error_in_a_header_is_in_the_users_own_file() {
    let scene = Scene::on(&[need!(Runtime::intel(), "Intel's runtime")]);
    let build = only("build", &check(&scene, 1, "", "header_fails"));
    assert_eq!([&build["file"], &build["line"]], [&json!("broken.h"), &json!(3)]);
}

#[test]
fn a_failed_link_keeps_its_inputs() {
    let scene = Scene::new();
    only("build", check(&scene, 1, "", "link_fails").says("clLinkProgram"));
    assert!(scene.read("c/build-1/unit0/kernel.cl").contains("missing"));
}

#[test]
fn a_program_that_kills_the_compiler_is_kept() {
    let scene = Scene::new();
    only("build", check(&scene, 1, "", "compiler_dies").says("while this program was being built"));
    assert!(scene.read("c/build-1/kernel.cl").contains("__debug crash"));
}

#[test]
fn a_build_that_is_meant_to_fail_can_be_allowed() {
    check(&Scene::new(), 1, "--only bounds", "build_probes").says("--allow failed_build");
    check(&Scene::new(), 0, "--only bounds --allow failed_build", "build_probes");
}
