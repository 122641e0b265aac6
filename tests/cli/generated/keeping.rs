//! `accept --app` and `--programs-from`.

use super::{APP, GATE, add_a_kernel, add_a_value, project, project_with};
use crate::support::{Running, Scene, TEMPORARY};

const ACCEPT: &str = "clreplay accept base";
const AS_CAPTURED: [&str; 3] = ["0000-scale", "0001-scale", "0002-shift"];

/// Demands that the baseline passes by itself, and with today's programs.
#[track_caller]
fn assert_up_to_date(scene: &Scene) {
    scene.ok(GATE);
    scene.ok(&format!("{GATE} {APP}")).says("none has changed");
}

fn checksums(scene: &Scene, folder: &str) -> String {
    scene.ok(&format!("find {folder} -type f | sort | xargs md5sum")).out
}

#[test]
fn new_outputs_are_taken_and_the_rest_is_left_alone() {
    let scene = project();
    let untouched = checksums(&scene, "base/0000-scale");
    scene.edit("shift.cl", "+= by", "-= by");

    scene.ok(&format!("{ACCEPT} {APP}")).says("3 dispatches: 1 accepted, 2 unchanged");
    assert_eq!(checksums(&scene, "base/0000-scale"), untouched);
    assert_eq!(scene.names_in("base"), AS_CAPTURED);
    assert_up_to_date(&scene);
}

#[test]
fn the_stored_inputs_stay() {
    let scene = project();
    scene.edit("shift.cl", "+= by", "-= by");
    scene.edit("plan", "[8],1", "[8],5");

    scene.ok(&format!("{ACCEPT} {APP}"));
    scene.ok("clreplay inspect base -k shift").says("by = 1").says("after   0.0, 1.0, 2.0");
}

#[test]
fn a_new_kernel_is_added() {
    let scene = project();
    add_a_kernel(&scene);

    scene.ok(&format!("{ACCEPT} {APP}")).says("added      negate").says("1 added, 3 unchanged");
    assert_eq!(scene.names_in("base").len(), 4);
    assert_up_to_date(&scene);
}

#[test]
fn a_new_program_never_takes_the_folder_of_an_old_one() {
    let scene = project();
    scene.write("plan", format!("scale.cl scale 8 [8],8 -DGAIN=7\n{}", scene.read("plan")));

    scene.ok(&format!("{ACCEPT} {APP}")).says("1 added, 3 unchanged");
    assert_eq!(scene.names_in("base"), ["0000-scale", "0000-scale.2", "0001-scale", "0002-shift"]);
    assert_up_to_date(&scene);
}

#[test]
fn a_kernel_with_another_signature_is_captured_again_in_its_folder() {
    let scene = project();
    scene.write("base/0002-shift/notes.txt", "mine");
    add_a_value(&scene);
    scene.exits(3, &format!("{GATE} {APP}")).says("signature has changed").says("accept --app");

    scene.ok(&format!("{ACCEPT} {APP}")).says("1 recaptured").says("its signature has changed");
    assert_eq!(scene.names_in("base"), AS_CAPTURED);
    assert_eq!(scene.read("base/0002-shift/notes.txt"), "mine");
    assert_up_to_date(&scene);
}

#[test]
fn a_program_that_runs_past_the_stored_buffers_is_captured_again() {
    let scene = project();
    scene.edit("shift.cl", "+= by;", "+= by; x[get_global_id(0) + 8] = 0;");
    scene.edit("plan", "shift 8 [8]", "shift 8 [16]");

    scene.ok(&format!("{ACCEPT} {APP}")).says("1 recaptured").says("runs past the stored ones");
    scene.ok(&format!("{GATE} --guard {APP}"));
}

#[test]
fn a_kernel_that_is_gone_stays_and_is_an_error() {
    let scene = project();
    scene.ok("sed -i /shift/d plan");

    scene.exits(3, &format!("{ACCEPT} {APP}")).says("remove this dispatch's folder");
    assert_eq!(scene.names_in("base"), AS_CAPTURED);
}

#[test]
fn a_failed_application_changes_nothing() {
    let scene = project();
    let before = checksums(&scene, "base");
    scene.edit("shift.cl", "+= by", "-= by");
    add_a_kernel(&scene);

    scene.exits(5, &format!("{ACCEPT} --app sh -c 'generator; false'"));
    assert_eq!(checksums(&scene, "base"), before);
    assert_eq!(scene.names_in("base"), AS_CAPTURED);
}

#[test]
fn only_the_selected_kernels_are_taken() {
    let scene = project();
    scene.edit("scale.cl", "*= GAIN", "/= GAIN");
    add_a_kernel(&scene);

    scene.ok(&format!("{ACCEPT} -k shift {APP}")).says("1 dispatch: 1 accepted");
    scene.exits(1, &format!("{GATE} {APP}")).says("2 different").says("lacks `negate`");
}

#[test]
fn another_runs_captures_are_copied_and_not_moved() {
    let scene = project();
    add_a_value(&scene);
    add_a_kernel(&scene);
    scene.ok("clreplay capture -o today -- generator");
    let before = checksums(&scene, "today");

    scene.ok(&format!("{ACCEPT} --programs-from today")).says("1 added, 1 recaptured, 2 unchanged");
    assert_eq!(checksums(&scene, "today"), before);
    scene.ok("rm -r today");
    assert_up_to_date(&scene);
}

#[test]
fn ctrl_c_in_the_application_leaves_nothing_behind() {
    let scene = project();
    let accept = Running::start(&scene, &format!("{ACCEPT} --app sh -c 'generator; : > launched; exec sleep 600'"));
    accept.wait_until("the application has launched", || scene.path("launched").exists());
    accept.press_ctrl_c();

    assert!(!accept.finish().success());
    assert_eq!(scene.names_in("base"), AS_CAPTURED);
    assert_eq!(scene.names_in(TEMPORARY), [""; 0]);
}

#[test]
fn the_repeats_of_a_new_kernel_are_not_added() {
    let scene = project();
    for _ in 0..3 {
        add_a_kernel(&scene);
    }
    scene.ok(&format!("{ACCEPT} {APP}")).says("1 added, 3 unchanged");
}

#[test]
fn an_update_leaves_another_applications_kernel_of_that_name() {
    let scene = project();
    let before = checksums(&scene, "base/0000-scale base/0001-scale base/0002-shift");
    scene.edit("scale.cl", "*= GAIN", "+= GAIN");
    scene.ok("cp $(command -v generator) other && clreplay capture --update --all -o base -- ./other");
    assert_eq!(checksums(&scene, "base/0000-scale base/0001-scale base/0002-shift"), before);
}

#[test]
fn an_update_does_not_take_a_namesake_for_a_leftover() {
    let scene = project_with("shift.cl shift 8 [8],1\nshift.cl shift 8 [8],2\nshift.cl shift 4 [8],1\n");
    scene.ok("sed -i 2d plan && clreplay capture --update --varied -o base -- generator").says("kept 0001-shift");
    assert_eq!(scene.names_in("base").len(), 3);
}

#[test]
fn a_dispatch_is_captured_again_with_its_own_work_sizes() {
    let scene = project_with("shift.cl shift 8 [8],1\nshift.cl shift 4 [8],1\n");
    scene.edit("shift.cl", "uint by", "global float *more, uint by");
    scene.write("plan", "shift.cl shift 2 [8],[1],1\nshift.cl shift 8 [8],[1],2\nshift.cl shift 4 [8],[1],3\n");

    scene.ok(&format!("{ACCEPT} {APP}")).says("1 added, 2 recaptured");
    scene.ok("clreplay inspect base/0001-shift").says("global 4");
    assert_up_to_date(&scene);
}

#[test]
fn one_accept_completes_a_baseline_of_first_dispatches() {
    let scene = project();
    scene
        .ok("echo 'scale.cl scale 4 [8],8 -DGAIN=2' >> plan && clreplay capture -k scale --force -o base -- generator");
    scene.ok(&format!("{ACCEPT} {APP}")).says("2 added");
    assert_up_to_date(&scene);
}
