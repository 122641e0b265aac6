//! The names of warnings, and the log of `-v`.

use crate::gate::project;
use crate::support::Scene;
use serde_json::json;

/// A capture in `c`, beside a link to the folder above, which has another.
fn with_link_upwards() -> Scene {
    let scene = Scene::with_case("cases plain");
    scene.ok("cp -r c elsewhere && ln -s .. c/more");
    scene
}

#[test]
fn a_dispatchs_warning_has_its_text_and_its_name() {
    let scene = Scene::with_kernel("kernel void k(global int *a) {}", "--global 1 --arg a=1");
    let outcome = scene.ok("clreplay validate c --json");
    assert_eq!(outcome.each("warnings"), [json!(["the dispatch changed no memory, so an empty kernel would pass it"])]);
    assert_eq!(outcome.each("warning_names"), [json!(["no_change"])]);
}

#[test]
fn a_runs_warning_is_named_by_every_command_that_compares() {
    let scene = Scene::with_case("cases plain");
    scene.write("clreplay.toml", "[[kernel]]\nname = 'absent'\nulp = 1");
    for command in ["validate c", "diff c c", "bench c --runs 1", "tune c --local auto"] {
        let json = scene.ok(&format!("clreplay {command} --json")).json();
        assert_eq!(json["warning_names"], json!(["unmatched_kernel_rule"]), "{command}");
    }
}

#[test]
fn a_link_upwards_is_a_warning_in_the_report() {
    let outcome = with_link_upwards().ok("clreplay validate c --json");
    assert_eq!(outcome.json()["warning_names"], json!(["skipped_link"]));
    assert_eq!(outcome.err.matches("c/more is a link").count(), 1);
}

#[test]
fn a_link_upwards_fails_a_strict_gate() {
    with_link_upwards().exits(1, "clreplay validate c --strict").says("c/more is a link");
}

#[test]
fn a_link_upwards_is_mentioned_where_it_may_explain_an_error() {
    let scene = with_link_upwards();
    scene.exits(4, "clreplay validate c -k absent").says("c/more is a link");
    scene.ok("rm -r c/0000-target");
    scene.exits(4, "clreplay validate c").says("c/more is a link");
}

#[test]
fn there_is_no_log_unless_it_is_asked_for() {
    Scene::new().ok("clreplay capture --validate -o c -- cases plain").omits("debug ");
}

#[test]
fn the_log_of_a_capture_has_the_launcher_and_the_layer() {
    let scene = Scene::new();
    let bare = scene.ok("cases plain").out;
    let outcome = scene.ok("clreplay -v capture -o c -- cases plain");

    outcome.says(" launcher: starting ");
    assert!(outcome.err.lines().any(|line| line.contains(" layer: ") && line.contains("target")), "{outcome}");
    assert_eq!(outcome.out, bare);
}

#[test]
fn the_layers_log_does_not_go_through_the_applications_standard_error() {
    let scene = Scene::new();
    scene.ok("clreplay capture -v -o c -- sh -c 'cases plain 2> own.txt'").says(" layer: ");
    assert!(!scene.read("own.txt").contains("debug "));
}

#[test]
fn the_log_of_a_validation_has_the_worker_and_leaves_the_json_alone() {
    let outcome = project().ok("clreplay validate baseline -k threshold --json -v");
    outcome.says(" engine: reading clreplay.toml").says(" replay: ");
    outcome.assert_all_identical();
}

#[test]
fn the_log_keeps_a_name_on_its_line() {
    let scene = Scene::with_case("cases plain");
    scene.ok("mv c \"$(printf 'c\\n::error::forged')\"");
    scene.ok("clreplay validate -v .").says("engine: validating ./c\\n::error").omits("\n::error");
}

#[test]
fn the_applications_own_v_is_not_ours() {
    Scene::new().exits(4, "clreplay capture echo -v").says("-v\n").omits("debug ");
}
