//! NaNs, unwritten memory and shared buffers that only a later dispatch has.

use super::{check, only};
use crate::support::{Runtime, Scene, check_each};
use serde_json::json;

#[test]
fn the_dispatch_that_makes_the_first_nan_is_found_in_any_type() {
    check_each(["nan_in_floats", "nan_in_a_struct", "nan_in_bytes"], |case| {
        let scene = Scene::new();
        let nan = only("nan", &check(&scene, 1, "--only nan", case));
        assert_eq!(
            [&nan["number"], &nan["line"], &nan["file"]],
            [&json!(21), &json!(4), &json!("c/0021-target/kernel.cl")]
        );
        assert_eq!(scene.names_in("c"), ["0021-target"]);
    });
}

#[test]
fn intended_nans_hide_no_other_and_those_that_are_let_go_are_told() {
    let outcome = check(&Scene::new(), 1, "--only nan", "nan_among_intended");
    assert_eq!(only("nan", &outcome)["number"], 21);
    assert_eq!(outcome.json()["warning_names"], json!(["not_watched"]));
}

#[test]
fn an_integer_is_no_nan() {
    check(&Scene::new(), 0, "--only nan", "sound_integers");
}

#[test]
fn a_nan_of_a_binary_has_no_line() {
    let nan = only("nan", &check(&Scene::new(), 1, "--only nan", "nan_in_a_binary"));
    assert_eq!([&nan["number"], &nan["line"], &nan["argument"]], [&json!(21), &json!(null), &json!("out")]);
}

#[test]
fn a_later_dispatch_that_reads_an_unwritten_buffer_is_found() {
    let outcome = check(&Scene::new(), 1, "--only uninitialized", "unwritten_later");
    assert_eq!(only("uninitialized", &outcome)["number"], 13);
}

#[test]
fn a_word_that_an_earlier_kernel_has_left_out_is_unwritten() {
    let scene = Scene::new();
    let outcome = check(&scene, 1, "--only uninitialized", "unwritten_by_a_kernel");
    assert_eq!(only("uninitialized", &outcome)["kernel"], "consume");
    scene.exits(1, "clreplay check c --only uninitialized");
}

#[test]
fn zeros_that_a_kernel_has_stored_are_written() {
    check(&Scene::new(), 0, "--only uninitialized", "sound_zeros");
}

#[test]
fn a_download_of_an_unwritten_buffer_is_found() {
    let outcome = check(&Scene::new(), 1, "--only uninitialized", "unwritten_download");
    only("uninitialized", outcome.says("clEnqueueReadBuffer"));
}

#[test]
fn mapping_a_new_buffer_for_its_pinned_memory_reads_nothing() {
    check(&Scene::new(), 0, "--only uninitialized", "sound_pinned");
}

#[test]
fn the_one_launch_that_works_in_place_is_checked() {
    need!(Runtime::oclgrind(), "Oclgrind");
    assert_eq!(only("race", &check(&Scene::new(), 1, "--only races", "once_in_place"))["number"], 4);
}

#[test]
fn inspect_counts_nans_and_infinities() {
    let source =
        "kernel void k(global float *x, global int *n) { x[get_global_id(0)] /= get_global_id(0) > 2; n[0] = -1; }";
    let scene = Scene::with_kernel(source, "--global 8 --arg x=range:8 --arg n=range:1");
    scene.ok("clreplay inspect c").says("(1 NaN, 2 infinities)");

    let args = scene.ok("clreplay inspect --json c").args();
    assert_eq!([&args[0]["before"]["nans"], &args[0]["after"]["nans"], &args[0]["after"]["infinities"]], [0, 1, 2]);
    assert_eq!(args[1]["after"]["nans"], json!(null));
}
