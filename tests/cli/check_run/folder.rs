//! What a run leaves in its folder.

use super::check;
use crate::support::Scene;
use serde_json::json;

#[test]
fn a_long_sound_run_checks_its_first_and_last_dispatches_and_leaves_nothing() {
    let scene = Scene::new();
    let outcome = scene.ok("clreplay check --json --only bounds -- runs sound_long_run");
    assert_eq!(outcome.each("number"), [0, 1, 299]);
    assert_eq!(outcome.each("path")[0], json!(null));
    assert_eq!(scene.names_in("."), [""; 0]);
}

#[test]
fn a_used_folder_needs_force() {
    let scene = Scene::new();
    check(&scene, 1, "", "build_fails");
    check(&scene, 2, "", "build_fails").says("--force");
}

#[test]
fn force_removes_earlier_faults_and_no_other_file() {
    let scene = Scene::new();
    scene.ok("clreplay capture -o c -- runs sound_halves");
    scene.write("c/notes.txt", "mine");
    check(&scene, 1, "--force", "build_fails");
    assert_eq!(scene.names_in("c"), ["build-1", "notes.txt"]);

    scene.edit("c/build-1/kernel.cl", "no_such_name", "1");
    check(&scene, 0, "--force --only bounds", "sound_halves");
    assert_eq!(scene.names_in("c/build-1"), ["kernel.cl"]);
}
