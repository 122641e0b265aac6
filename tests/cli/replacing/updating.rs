//! `capture --update`.

use super::at_each_rename;
use crate::support::{Scene, check_each};

/// The application after it has gained a kernel in front, and its program has changed.
const EVOLVED: &str = "env EXTRA=1 OPTIONS=-DNEW launches evolving";

/// `0000-other`, and `0001-target` to `0003-target`.
fn baseline() -> Scene {
    let scene = Scene::new();
    scene.ok("clreplay capture --update --all -o c -- launches evolving").says("added 0000-other, 0001-target");
    scene
}

/// The folders in `c`, with a `*` after those of the changed program.
fn contents(scene: &Scene) -> String {
    let is_new = |name: &str| scene.read(&format!("c/{name}/capture.json")).contains("-DNEW");
    let names = scene.names_in("c").into_iter();
    names.map(|name| if is_new(&name) { name + "*" } else { name }).collect::<Vec<_>>().join(" ")
}

#[test]
fn only_the_selected_dispatches_are_replaced_though_their_numbers_have_shifted() {
    let cases = [
        ("-k target --count all", "0000-other 0002-target* 0003-target* 0004-target*"),
        ("-k target", "0000-other 0002-target 0002-target.2* 0003-target"),
        ("-k target --skip 2", "0000-other 0001-target 0002-target 0004-target*"),
        ("-n 4", "0000-other 0001-target 0002-target 0004-target*"),
        ("", "0000-extra* 0001-other* 0002-target 0002-target.2* 0003-target"),
    ];
    check_each(cases, |(flags, expected)| {
        let scene = baseline();
        scene.ok(&format!("clreplay capture --update {flags} -o c -- {EVOLVED}"));
        assert_eq!(contents(&scene), expected);
    });
}

#[test]
fn it_lists_what_it_did() {
    let outcome = baseline().ok(&format!("clreplay capture --update -k extra -k target -o c -- {EVOLVED}"));
    outcome.says("replaced 0001-target (by 0002-target.2)").says("added 0000-extra");
    outcome.says("kept 0002-target, 0003-target").omits("0000-other");
}

#[test]
fn another_dispatch_of_a_kernel_is_added() {
    let scene = Scene::with_case("launches evolving");
    scene.ok("clreplay capture --update -n 3 -o c -- launches evolving");
    assert_eq!(contents(&scene), "0001-target 0003-target");
}

#[test]
fn a_dispatch_that_is_gone_is_removed_only_after_a_whole_run() {
    let scene = baseline();
    let update = "RUNS=2 clreplay capture --update -k target --all -o c --";
    scene.exits(1, &format!("{update} sh -c 'launches evolving; false'")).says("kept 0003-target");

    scene.ok(&format!("{update} launches evolving")).says("removed 0003-target");
    assert_eq!(contents(&scene), "0000-other 0001-target 0002-target");
}

#[test]
fn the_users_files_names_and_edits_survive() {
    let scene = baseline();
    scene.write("c/0001-target/notes.txt", "first");
    scene.write("c/0002-target/kernel.cl", "my edit");
    scene.ok("mv c/0003-target c/last");

    scene.ok(&format!("clreplay capture --update -k target --all -o c -- {EVOLVED}")).says("kept an edited file");
    assert_eq!(scene.read("c/0002-target/notes.txt"), "first");
    scene.ok("grep -q 'my edit' c/0002-target.kernel.cl.edited-* && grep -q DNEW c/last/capture.json");
}

#[test]
fn a_crash_replaces_nothing_and_its_reproducer_goes_with_the_next_update() {
    let scene = Scene::with_case("launches evolving");
    let update = "clreplay capture --update -k target -o c -- launches evolving";
    scene.exits(128 + 11, &format!("CRASH=1 {update}"));
    assert_eq!(contents(&scene), "0001-target 0001-target.2");

    scene.ok(&format!("OPTIONS=-DNEW {update}"));
    assert_eq!(contents(&scene), "0001-target*");
}

#[test]
fn an_interrupted_update_leaves_a_whole_capture_of_the_dispatch() {
    let scene = Scene::new();
    scene.ok("clreplay capture -k target -o before -- launches evolving");
    at_each_rename(&scene, "clreplay capture --update -k target -o out -- launches evolving", || {
        scene.ok("grep -q '\"outputs_recorded\": true' out/*/capture.json");
    });
}

#[test]
fn a_used_folder_leads_to_update_first() {
    let scene = baseline();
    scene.exits(2, "clreplay capture -o c -- true").says("add --update").says("--force removes all");
    scene.exits(2, "clreplay capture --update --force -o c -- true");
    scene.exits(2, "clreplay capture --update -- true").says("--output");
}
