//! Today's work sizes, and which launch stands for a dispatch.

use super::{APP, GATE, assert_verdicts, in_both_ways, project, project_with};
use crate::support::Scene;

const TWO_VALUES: &str = "shift.cl shift 8 [8],1\nshift.cl shift 8 [8],2\n";

fn assert_warns_of_new_work_sizes(scene: &Scene) {
    in_both_ways(scene, 1, |outcome| {
        outcome.says("the baseline lacks `shift` with global 4");
    });
}

#[test]
fn work_sizes_are_todays_where_the_arguments_agree() {
    let scene = project();
    scene.edit("plan", "shift 8", "shift 7");
    assert_verdicts(&scene, 1, &["identical", "identical", "different"]);
    scene.exits(1, &format!("{GATE} {APP}")).says("today's work sizes are global 7");
}

#[test]
fn local_memory_goes_with_todays_work_sizes() {
    let scene = Scene::new();
    scene.write(
        "k.cl",
        "kernel void k(global float *x, local float *tile) {
            tile[get_local_id(0)] = x[get_global_id(0)];
            barrier(CLK_LOCAL_MEM_FENCE);
            x[get_global_id(0)] = tile[get_local_id(0) ^ 1];
        }",
    );
    scene.write("plan", "k.cl k 64/2 [64],<2>\n");
    scene.ok("clreplay capture -o base -- generator");

    scene.write("plan", "k.cl k 64/64 [64],<64>\n");
    scene.ok(&format!("clreplay accept base {APP}"));
    scene.ok("clreplay inspect base").says("256 bytes");
    scene.ok(GATE);
}

#[test]
fn other_arguments_keep_the_stored_work_sizes_and_are_named() {
    let scene = project();
    scene.edit("plan", "shift 8 [8],1", "shift 64 [64],1");
    scene.ok(&format!("{GATE} {APP}")).says("it keeps its work sizes, global 8").says("(x)");

    scene.edit("plan", "shift 64 [64],1", "shift 8 [8],5");
    scene.ok(&format!("{GATE} {APP}")).says("today's launch has other arguments (by)");
}

#[test]
fn work_sizes_that_lead_past_the_memory_fail_and_are_not_accepted() {
    let scene = project_with("shift.cl shift 8 [8],1\n");
    scene.edit("plan", "shift 8", "shift 9");
    scene.exits(1, &format!("{GATE} {APP}")).says("1 different");
    scene.exits(3, &format!("clreplay accept base {APP}")).says("out of bounds");
}

#[test]
fn other_work_sizes_in_a_repeat_that_the_baseline_passed_over_are_a_warning() {
    let scene = project_with(&"shift.cl shift 8 [8],1\n".repeat(3));
    scene.ok("sed -i '3s/shift 8/shift 4/' plan");
    assert_warns_of_new_work_sizes(&scene);

    scene.ok(&format!("clreplay accept base {APP}")).says("1 added, 1 unchanged");
    scene.ok(&format!("{GATE} {APP}"));
}

#[test]
fn another_seed_does_not_hide_other_work_sizes() {
    let scene = project_with("shift.cl shift 8 [8],17\n");
    scene.write("plan", "shift.cl shift 4 [8],42\n");
    assert_warns_of_new_work_sizes(&scene);
}

#[test]
fn a_baseline_of_first_dispatches_does_not_lack_the_later_ones() {
    let scene = project_with("shift.cl shift 8 [8],1\nshift.cl shift 4 [8],1\n");
    scene.ok("clreplay capture -k shift --force -o base -- generator").says("captured 1 dispatch");
    scene.ok(&format!("{GATE} {APP}"));
}

#[test]
fn offsets_are_selected_and_checked() {
    let scene = project_with("shift.cl shift 4/2 [8],1\nshift.cl shift 4/2 [8],1\nshift.cl shift 4/2+4 [8],1\n");
    assert_eq!(scene.names_in("base"), ["0000-shift", "0002-shift"]);

    scene.edit("plan", "+4", "+2");
    assert_verdicts(&scene, 1, &["identical", "different"]);
}

#[test]
fn a_launch_that_takes_the_wrong_one_of_its_kernels_programs_fails() {
    let scene = project_with("scale.cl scale 8 [8],8 -DGAIN=2\nscale.cl scale 4 [4],4 -DGAIN=3\n");
    scene.ok("sed -i 'y/23/32/' plan");
    assert_verdicts(&scene, 1, &["different", "different"]);
}

#[test]
fn a_launch_that_is_gone_is_a_warning() {
    let scene = project_with(TWO_VALUES);
    scene.edit("plan", "[8],2", "[8],1");
    scene.exits(1, &format!("{GATE} {APP}")).says("launch_missing applies to 1 dispatch: shift");
}

#[test]
fn a_dispatch_that_is_named_alone_does_not_take_its_neighbours_program() {
    let scene = project();
    scene.edit("plan", "-DGAIN=3", "-DGAIN=4 -DMUCH_ELSE");
    scene.ok(&format!("clreplay accept base/0001-scale -k scale {APP}")).says("1 accepted").omits("warning");
    scene.ok("clreplay inspect base/0001-scale").says("-DGAIN=4");
}

#[test]
fn varied_says_when_it_has_no_room_for_a_value() {
    let scene = project_with(TWO_VALUES);
    scene.ok("for by in 1 2 3 4 5; do echo shift.cl shift 8 [8],$by; done > plan");
    scene.ok("clreplay capture --varied -o c -- generator").says("`shift` ran with more values than --varied takes");
}
