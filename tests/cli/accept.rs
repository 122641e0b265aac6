//! Making today's results the baseline.

use crate::gate::{BLUR, GATE, changed_project, workflow_exits};
use crate::support::Scene;

const ACCEPT: &str = "clreplay accept baseline --device cpu";

fn accepted_project() -> Scene {
    let scene = changed_project();
    scene.ok(ACCEPT).says("accepted");
    scene
}

#[test]
fn an_accepted_change_passes_the_workflow() {
    assert_eq!(workflow_exits(&accepted_project()), [0, 0]);
}

#[test]
fn the_baseline_takes_the_accepted_source() {
    let scene = accepted_project();
    scene.ok(&format!("{GATE} --no-config")).omits("edited");
    scene.ok(&format!("cmp {BLUR} baseline/0000-blur/kernel.cl"));
}

#[test]
fn accepting_again_changes_nothing_and_nothing_stale_is_left() {
    let scene = accepted_project();
    scene.ok(ACCEPT).says("unchanged").omits("accepted");

    let files = [".gitattributes", "capture.json", "data", "include", "kernel.cl"];
    assert_eq!(scene.names_in("baseline/0000-blur"), files);
    assert_eq!(scene.names_in("baseline/0000-blur/data").len(), 4, "three of memory, and the original program");
}

/// Two captures that share files, of which the first was edited by hand and then given another source.
fn accepted_over_an_edit() -> Scene {
    let scene = Scene::new();
    scene.ok("clreplay capture -k scale --count 2 -o c -- scenes sequence");
    scene.ok("sed 's/= 2/= 3/' c/0001-scale/kernel.cl > new.cl");
    scene.edit("c/0001-scale/kernel.cl", "*= 2", "*= 77");
    scene.ok("clreplay accept c/0001-scale --source new.cl").omits("edited");
    scene
}

#[test]
fn captures_that_share_files_with_the_accepted_one_are_spared() {
    accepted_over_an_edit().ok("clreplay validate c --strict").omits("edited");
}

#[test]
fn an_edit_that_is_replaced_is_kept() {
    accepted_over_an_edit().ok("grep -q 77 c/0001-scale/kernel.cl.edited-*");
}

#[test]
fn a_linked_program_takes_a_source_for_the_kernels_unit() {
    let scene = Scene::with_case("cases compile_link");
    scene.ok("sed 's/+ i/+ 2 * i/' c/0000-target/unit0/kernel.cl > new.cl");
    scene.exits(1, "clreplay validate c --source new.cl");

    scene.ok("clreplay accept c --source new.cl");
    scene.ok("clreplay validate c --strict");
    scene.ok("cmp new.cl c/0000-target/unit0/kernel.cl");
}
