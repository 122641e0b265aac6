//! `validate --app` and `--programs-from`.

use super::{APP, GATE, add_a_kernel, assert_verdicts, in_both_ways, project, project_with};
use crate::support::{Runtime, Scene, check_each};

#[test]
fn the_report_says_whose_programs_ran() {
    let scene = project();
    scene.ok(GATE).says("programs: as captured, so only the driver was tested");
    scene.ok(&format!("{GATE} {APP}")).says("programs: today's, from the application; none has changed");

    scene.edit("shift.cl", "+= by", "-= -(float)by");
    let outcome = scene.ok(&format!("{GATE} {APP}"));
    outcome.says("changed for 1 of 3 dispatches").says("program: from dispatch 2 of the application (changed)");
}

#[test]
fn every_report_says_so() {
    let scene = project();
    scene.ok(&format!("GITHUB_ACTIONS=true GITHUB_STEP_SUMMARY=s.md {GATE} --junit r.xml --html r.html {APP}"));
    check_each(["s.md", "r.xml", "r.html"], |file| assert!(scene.read(file).contains("from the application")));
}

#[test]
fn a_junit_message_names_the_difference_and_not_the_pairing() {
    let scene = project();
    scene.edit("shift.cl", "+= by", "-= by");
    scene.exits(1, &format!("{GATE} --junit r.xml {APP}"));
    assert!(scene.read("r.xml").contains("<failure message=\"x (argument 0, float): 8 of 8 elements differ"));
}

#[test]
fn json_has_the_pairing_and_not_the_applications_output() {
    let scene = project();
    add_a_kernel(&scene);
    let outcome = scene.ok(&format!("clreplay validate base --json {APP}"));

    assert_eq!(outcome.each("program"), ["application"; 3]);
    assert_eq!(outcome.each("program_changed"), [false; 3]);
    assert_eq!(outcome.each("partner")[2], "dispatch 3 of the application");
    assert!(outcome.err.contains("all launched"));
}

#[test]
fn a_bug_in_one_program_of_a_name_fails_that_one_alone() {
    let scene = project();
    scene.edit("scale.cl", "*= GAIN", "*= GAIN + (GAIN == 3)");
    assert_verdicts(&scene, 1, &["identical", "different", "identical"]);
}

#[test]
fn programs_of_one_name_may_change_places() {
    let scene = project();
    scene.edit("scale.cl", "*= GAIN", "*= 1.0f * GAIN");
    scene.ok("tac plan > reversed && mv reversed plan");
    assert_verdicts(&scene, 0, &["identical"; 3]);
}

#[test]
fn build_options_are_todays() {
    let scene = project();
    scene.edit("plan", "-DGAIN=3", "-DGAIN=4");
    assert_verdicts(&scene, 1, &["identical", "different", "identical"]);
    scene.exits(1, &format!("{GATE} {APP}")).says("today's build options are `-DGAIN=4`, and were `-DGAIN=3`");
}

#[test]
fn headers_are_todays() {
    let scene = Scene::new();
    scene.write("include/gain.h", "#define GAIN 2\n");
    scene.write("k.cl", "#include <gain.h>\nkernel void k(global float *x) { x[0] *= GAIN; }");
    scene.write("plan", "k.cl k 1 [1] -I include\n");
    scene.ok("clreplay capture -o base -- generator");

    scene.edit("include/gain.h", "2", "3");
    assert_verdicts(&scene, 1, &["different"]);
}

#[test]
fn a_program_that_is_loaded_from_its_binary_is_todays_source() {
    let scene = project();
    scene.ok(&format!("RELOAD=1 {GATE} {APP}")).says("none has changed");

    scene.edit("shift.cl", "+= by", "-= by");
    scene.exits(1, &format!("RELOAD=1 {GATE} {APP}")).says("1 different");
}

#[test]
fn a_kernel_that_is_gone_never_passes() {
    let scene = project();
    scene.ok("sed -i /shift/d plan");
    assert_verdicts(&scene, 3, &["identical", "identical", "error"]);
    scene.exits(3, &format!("clreplay validate base {APP}")).says("has no launch of this kernel");
}

#[test]
fn a_program_that_is_gone_never_passes() {
    let scene = project();
    scene.ok("sed -i /GAIN=3/d plan");
    assert_verdicts(&scene, 3, &["identical", "error", "identical"]);
}

#[test]
fn a_kernel_that_the_baseline_lacks_is_a_warning() {
    let scene = project();
    add_a_kernel(&scene);
    in_both_ways(&scene, 1, |outcome| assert_eq!(outcome.json()["warning_names"][0], "new_kernel"));

    scene.ok(&format!("clreplay validate base {APP}")).says("the baseline lacks `negate`");
    scene.ok(&format!("{GATE} -k 's*' {APP}"));
}

#[test]
fn a_new_kernel_can_be_allowed_by_its_name() {
    let scene = project();
    add_a_kernel(&scene);
    scene.write("clreplay.toml", "[[kernel]]\nname = 'shift'\nallow = ['new_kernel']");
    scene.exits(1, &format!("{GATE} {APP}"));

    scene.edit("clreplay.toml", "shift", "negate");
    scene.ok(&format!("{GATE} {APP}")).omits("warning");

    scene.edit("clreplay.toml", "name = 'negate'", "folder = '0000-scale'");
    scene.exits(2, &format!("{GATE} {APP}")).says("a new kernel has no folder");
}

#[test]
fn a_shard_changes_no_partner() {
    let scene = project();
    let outcome = scene.ok(&format!("{GATE} --shard 2/3 --json {APP}"));
    assert_eq!(outcome.each("partner"), ["dispatch 1 of the application"]);
}

#[test]
fn the_application_sees_the_baselines_limit_on_groups() {
    let scene = Scene::new();
    scene.ok("clreplay capture --max-group-size 4 -o base -- launches largest_groups");
    scene.ok(&format!("{GATE} --app launches largest_groups")).omits("work sizes");
}

#[test]
fn the_application_wins_over_a_files_source() {
    let scene = project();
    scene.ok("cp shift.cl old.cl");
    scene.write("clreplay.toml", "[[kernel]]\nname = 'shift'\nsource = 'old.cl'");
    scene.edit("shift.cl", "+= by", "-= by");

    scene.ok(GATE);
    scene.exits(1, &format!("{GATE} {APP}"));
    scene.exits(2, &format!("{GATE} --source shift.cl {APP}"));
}

#[test]
fn a_files_macros_do_not_hide_the_applications() {
    let scene = project_with("scale.cl scale 8 [8],8 -DGAIN=2\n");
    scene.write("clreplay.toml", "[[kernel]]\nname = 'scale'\ndefine = ['GAIN=2']");
    scene.edit("plan", "-DGAIN=2", "-DGAIN=9");
    assert_verdicts(&scene, 1, &["different"]);
}

#[test]
fn an_edit_inside_the_baseline_does_not_stand_in_for_todays_program() {
    let scene = project();
    scene.edit("shift.cl", "+= by", "-= by");
    scene.edit("base/0002-shift/kernel.cl", "+= by", "+= by + 0");
    assert_verdicts(&scene, 1, &["identical", "identical", "different"]);
}

#[test]
fn the_rest_of_the_line_is_the_applications() {
    let scene = project();
    scene.ok(&format!("{GATE} --app sh -c 'echo \"$@\"; generator' sh --json --html r.html")).says("--json --html");
    assert!(!scene.path("r.html").exists());
    scene.ok(&format!("{GATE} --app -- generator"));
}

#[test]
fn an_application_that_fails_never_passes() {
    let scene = project();
    let gate = "clreplay validate base --app sh -c 'generator; exit 7'";
    scene.write("clreplay.toml", "allow = ['application_failed']");
    scene.exits(5, gate).says("status 7").says("3 identical");

    scene.edit("shift.cl", "+= by", "-= by");
    scene.exits(1, gate).says("status 7").says("1 different");
}

#[test]
fn an_application_that_launches_nothing_never_passes() {
    let scene = project();
    check_each([("false", 5), ("true", 4), ("./missing", 2)], |(application, code)| {
        scene.exits(code, &format!("clreplay validate base --junit r.xml --app {application}"));
        assert!(scene.read("r.xml").contains("<error"));
    });
}

#[test]
fn a_program_that_no_longer_builds_never_passes() {
    let scene = project();
    scene.edit("shift.cl", "+= by", "+= bye");
    let outcome = scene.exits(5, &format!("clreplay validate base {APP}"));
    outcome.says("bye").says("had not made this launch").omits("remove");
}

#[test]
fn todays_programs_from_one_runtime_are_judged_on_another() {
    let intel = need!(Runtime::intel(), "Intel's runtime");
    let scene = project_with("scale.cl scale 8 [8],8 -DGAIN=0.1f\n");
    scene.edit("scale.cl", "*= GAIN", "/= 10");
    scene.ok("clreplay capture -o harmless -- generator");
    scene.edit("scale.cl", "/= 10", "/= 10.01f");
    scene.ok("clreplay capture -o wrong -- generator");

    scene.switch_to(&[intel]);
    let gate = format!("{GATE} --device cpu --tolerance auto --programs-from");
    scene.ok(&format!("{gate} harmless")).says("drivers: expected outputs from");
    scene.exits(1, &format!("{gate} wrong")).says("1 different");
}
