//! `--prune`.

use super::{TWO_WAYS, capture_plan, launched_along};
use crate::support::{Scene, check_each};

const CHECKSUMS: &str = "find c -type f -exec md5sum {} + | sort";

#[test]
fn one_dispatch_for_each_way_stays_and_the_originals_are_untouched() {
    let scene = launched_along(&[0, 0, 1, 0, 2]);
    let before = scene.ok(CHECKSUMS).out;
    scene.ok("clreplay coverage c --prune few").says("pruned: 2 of 5 dispatches copied to few");

    assert_eq!(scene.names_in("few"), ["0000-k", "0002-k"]);
    assert_eq!(scene.ok(CHECKSUMS).out, before);
    scene.ok("rm -r c && clreplay coverage few --min-lines 100 --min-branches 100 --strict");
}

#[test]
fn with_mutants_a_dispatch_stays_for_its_catches() {
    let scene = Scene::new();
    scene.write("k.cl", "kernel void k(global float *x, uint gain) { x[0] = x[0] * gain * 3; }");
    capture_plan(&scene, "k.cl k 1 [2],0\nk.cl k 1 [2],0\nk.cl k 1 [2],5\nk.cl k 1 [2],6\n");

    scene.ok("clreplay coverage c --prune by_lines && clreplay coverage c --min-mutants 100 --prune by_mutants");
    scene.exits(1, "clreplay coverage by_lines --min-mutants 100");
    scene.ok("clreplay coverage by_mutants --min-mutants 100");
    assert_eq!(scene.names_in("by_mutants"), ["0000-k", "0002-k"]);
}

#[test]
fn a_dispatch_that_changes_memory_is_preferred() {
    let scene = Scene::new();
    scene.write("k.cl", "kernel void k(global float *x, uint gain) { x[0] *= gain; }");
    capture_plan(&scene, "k.cl k 1 [1],1\nk.cl k 1 [1],2\n");
    scene.ok("clreplay coverage c --prune few");
    assert_eq!(scene.names_in("few"), ["0001-k"]);
}

#[test]
fn the_pruned_baseline_passes_the_strict_gate() {
    let scene = Scene::new();
    scene.write("k.cl", TWO_WAYS);
    capture_plan(&scene, "k.cl k 8 [8],[8],0\nk.cl k 4 [8],[8],0\nk.cl k 8 [8],[8],0 -DOTHER\n");
    scene.ok("clreplay coverage c --prune few && clreplay validate few --strict --app generator");
    assert_eq!(scene.names_in("few"), ["0000-k", "0002-k"]);
}

#[test]
fn what_fails_or_cannot_be_measured_stays() {
    let scene = launched_along(&[0, 0, 0]);
    scene.ok("clreplay capture -k target -o c/binary -- cases from_binary");
    scene.edit("c/0002-k/kernel.cl", "+ 1", "+ 2");
    scene.ok("clreplay coverage c --prune few");

    assert_eq!(scene.names_in("few"), ["0000-k", "0002-k", "binary"]);
    scene.exits(1, "clreplay validate few").says("2 identical, 1 different");
}

#[test]
fn names_folders_and_the_rules_among_them_come_along() {
    let scene = launched_along(&[0, 1, 1]);
    scene.ok("mkdir c/deep && mv c/0001-k c/deep/second && mv c/0002-k c/deep/third");
    scene.write("c/clreplay.toml", "[[kernel]]\nfolder = 'deep/second'\natol = 0.5\n");

    scene.ok("clreplay coverage c --strict --prune few").says("c/clreplay.toml was copied too");
    assert_eq!(scene.names_in("few/deep"), ["second"]);
    scene.ok("clreplay validate few --strict").says("config: few/clreplay.toml");
}

#[test]
fn dispatches_of_one_name_under_two_paths_stay_apart() {
    let scene = launched_along(&[0]);
    scene.ok("mv c a");
    capture_plan(&scene, "k.cl k 8 [8],[8],1\n");
    scene.ok("clreplay coverage a c/0000-k --prune few && ls few/a/0000-k few/c/0000-k");
    scene.ok("clreplay coverage c/0000-k --prune one && ls one/0000-k/capture.json");
}

#[test]
fn a_folder_in_use_or_inside_a_capture_is_refused() {
    let scene = launched_along(&[0]);
    scene.write("mine/notes.txt", "mine");
    let before = scene.ok(CHECKSUMS).out;
    check_each(
        [("mine", "is not empty"), ("c", "is not empty"), ("c/0000-k/new/few", "lies in the capture")],
        |(folder, cause)| {
            scene.exits(2, &format!("clreplay coverage c --prune {folder}")).says(cause);
        },
    );
    assert_eq!(scene.ok(CHECKSUMS).out, before);
    assert_eq!(scene.names_in("mine"), ["notes.txt"]);
}

#[test]
fn a_damaged_capture_leaves_no_half_baseline() {
    let scene = launched_along(&[0, 1]);
    scene.exits(2, "rm c/0001-k/data/* && clreplay coverage c --prune few");
    assert!(!scene.path("few").exists());
}

#[test]
fn copies_that_come_under_other_rules_are_a_warning() {
    let rules = [("clreplay.toml", "[[kernel]]\nfolder = 'c/*'\natol = 1"), ("other/clreplay.toml", "atol = 1000")];
    check_each(rules, |(file, text)| {
        let scene = launched_along(&[0]);
        scene.write(file, text);
        scene
            .exits(1, "clreplay coverage c --strict --prune other/few")
            .says("the pruned baseline comes under other rules");
    });
}

#[test]
fn a_report_inside_the_new_baseline_is_refused_before_it_is_begun() {
    let scene = Scene::on(&[]);
    scene.exits(2, "clreplay coverage c --prune few --lcov few/c.info").says("name a file outside it");
    assert!(!scene.path("few").exists());
}
