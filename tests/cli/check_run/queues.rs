//! Commands that nothing orders.

use super::{check, only};
use crate::support::{Runtime, Scene, check_each};
use serde_json::json;

const RACES: &str = "--only races";

#[test]
fn a_race_names_both_kernels_and_keeps_the_later() {
    let scene = Scene::new();
    let outcome = check(&scene, 1, RACES, "kernel_then_kernel");
    outcome.says("`produce` (dispatch 0) writes").says("`consume` (dispatch 1) reads").says("wait list");
    assert_eq!(only("queue_race", &outcome)["argument"], "in");
    assert_eq!(scene.names_in("c"), ["0001-consume"]);
    scene.ok("clreplay validate c");
}

#[test]
fn any_kind_of_command_can_race() {
    let cases = [
        "kernel_then_write",
        "kernel_then_read",
        "write_then_copy",
        "unmap_then_kernel",
        "through_a_sub_buffer",
        "out_of_order",
        "queue_made_later",
    ];
    check_each(cases, |case| drop(only("queue_race", &check(&Scene::new(), 1, RACES, case))));
}

#[test]
fn a_store_that_changes_nothing_races_too() {
    only("queue_race", &check(&Scene::new(), 1, RACES, "zeros_over_zeros"));
}

#[test]
fn a_user_event_orders_only_what_the_host_has_waited_for() {
    only("queue_race", &check(&Scene::new(), 1, RACES, "user_event_set_too_early"));
}

#[test]
fn a_selected_kernel_races_with_one_that_is_not() {
    let outcome = check(&Scene::new(), 1, "--only races -k consume", "kernel_then_kernel");
    assert_eq!(outcome.each("kernel"), ["consume"]);
}

#[test]
fn every_way_to_order_two_commands_counts() {
    let scene = Scene::on(&[need!(Runtime::intel(), "Intel's runtime")]);
    assert_eq!(check(&scene, 0, RACES, "sound_orders").json()["warnings"], json!([]));
}

#[test]
fn commands_that_share_a_buffer_and_no_written_byte_do_not_race() {
    check_each(["sound_readers", "sound_halves", "sound_interleaved", "sound_pipeline"], |case| {
        assert_eq!(check(&Scene::new(), 0, RACES, case).json()["warnings"], json!([]));
    });
}
