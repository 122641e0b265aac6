//! By-value arguments that a kernel has gained since its capture.

use super::{APP, GATE, add_a_value, project};
use crate::support::{Scene, check_each};

const SOURCE: &str = "-k shift --source shift.cl";

fn project_with_a_new_value() -> Scene {
    let scene = project();
    add_a_value(&scene);
    scene
}

#[test]
fn the_old_outputs_check_the_change() {
    let scene = project_with_a_new_value();
    check_each([SOURCE, APP], |way| {
        scene.exits(3, &format!("{GATE} {way}")).says("--arg times=");
        scene.ok(&format!("{GATE} --arg times=1 {way}")).says("the new argument `times` is given as 1");
        scene.exits(1, &format!("{GATE} --arg shift:times=2 {way}")).says("1 different");
    });
}

#[test]
fn the_rounding_noise_is_still_that_of_the_captured_kernel() {
    let scene = project_with_a_new_value();
    scene.exits(1, &format!("{GATE} --tolerance auto --arg times=2 {APP}")).says("1 different");
}

#[test]
fn a_file_gives_the_value_and_accept_stores_it() {
    let scene = project_with_a_new_value();
    scene.write("clreplay.toml", "[[kernel]]\nname = 'shift'\nargs.times.value = 1");
    scene.ok(&format!("{GATE} {APP}"));

    scene.ok(&format!("clreplay accept base {APP}")).says("1 accepted");
    scene.ok(&format!("{GATE} {APP}"));
    scene.ok(&format!("{GATE} --no-config"));
}

#[test]
fn a_rule_for_comparing_beside_a_value_is_an_error() {
    let scene = project_with_a_new_value();
    scene.write("clreplay.toml", "[[kernel]]\nname = 'shift'\nargs.times = { value = 1, atol = 100 }");
    scene.exits(2, &format!("{GATE} {APP}")).says("`value`");
}

#[test]
fn bench_and_tune_take_it() {
    let scene = project_with_a_new_value();
    scene.ok(&format!("clreplay bench base {SOURCE} --arg times=1 --runs 2")).says("speed-up");
    scene.ok(&format!("clreplay tune base {SOURCE} --arg times=1 --local 4")).says("best:");
}

#[test]
fn a_captured_value_is_never_replaced() {
    let outcome = project().exits(1, &format!("{GATE} --arg by=2 {SOURCE}"));
    outcome.says("`by` keeps its captured value").says("1 identical");
}

#[test]
fn a_value_of_another_type_is_an_error() {
    project_with_a_new_value().exits(2, &format!("{GATE} --arg times=1.5 {APP}")).says("times");
}

#[test]
fn a_mistyped_name_does_not_cost_the_old_outputs() {
    let scene = project_with_a_new_value();
    scene.exits(2, &format!("clreplay accept base --arg shift:time=1 {APP}")).says("has an argument `time`");

    scene.write("clreplay.toml", "[[kernel]]\nname = 'shift'\nargs.time.value = 1");
    scene.exits(1, &format!("{GATE} --arg times=1 {APP}")).says("has an argument `time`");
}
