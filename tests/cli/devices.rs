//! Which device a replay runs on, and what happens when none will do.

use crate::support::{Runtime, Scene};

/// A capture from PoCL, on a machine that has these drivers.
fn captured_on_pocl_and_moved_to(runtimes: &[Runtime]) -> Scene {
    let scene = Scene::with_case("cases plain");
    scene.switch_to(runtimes);
    scene
}

#[test]
fn a_selector_that_matches_no_device_is_an_error() {
    Scene::with_case("cases plain").exits(3, "clreplay validate c --device gpu").says("no device matches");
}

#[test]
fn validate_needs_a_driver() {
    captured_on_pocl_and_moved_to(&[]).exits(3, "clreplay validate c").says("no OpenCL device");
}

#[test]
fn listing_no_device_is_an_error() {
    Scene::on(&[]).exits(3, "clreplay devices");
}

#[test]
fn inspect_and_diff_need_no_driver() {
    let scene = captured_on_pocl_and_moved_to(&[]);
    scene.ok("clreplay inspect c");
    scene.ok("clreplay diff c c");
}

#[test]
fn a_device_is_listed_with_its_limits() {
    let scene = Scene::on(&[need!(Runtime::oclgrind(), "Oclgrind")]);
    assert_eq!(scene.ok("clreplay devices --json").json()["devices"][0]["limits"]["local_memory"], 32768);
}

#[test]
fn another_device_is_a_warning() {
    let scene = captured_on_pocl_and_moved_to(&[need!(Runtime::oclgrind(), "Oclgrind")]);
    scene.ok("clreplay validate c").says("is not here");
    scene.exits(1, "clreplay validate c --strict");
}

#[test]
fn another_device_that_was_asked_for_is_no_warning() {
    let scene = captured_on_pocl_and_moved_to(&[need!(Runtime::oclgrind(), "Oclgrind")]);
    scene.ok("clreplay validate c --strict --device oclgrind");
}

#[test]
fn the_device_of_the_capture_is_preferred() {
    let scene = captured_on_pocl_and_moved_to(&[need!(Runtime::oclgrind(), "Oclgrind"), Runtime::pocl()]);
    scene.ok("clreplay validate c --strict").says("the device of the capture");
}

#[test]
fn several_devices_make_a_table() {
    let scene = captured_on_pocl_and_moved_to(&[need!(Runtime::oclgrind(), "Oclgrind"), Runtime::pocl()]);
    scene.ok("clreplay validate c --device all").says("kernel  capture").says("2 identical");
}

#[test]
fn several_devices_keep_the_order_of_their_flags() {
    let scene = captured_on_pocl_and_moved_to(&[need!(Runtime::oclgrind(), "Oclgrind"), Runtime::pocl()]);
    assert_eq!(scene.ok("clreplay validate c --device 1 --device 0 --json").each("device_index"), [1, 0]);
}

#[test]
fn all_devices_without_that_of_the_capture_is_a_warning() {
    let scene = captured_on_pocl_and_moved_to(&[need!(Runtime::oclgrind(), "Oclgrind")]);
    scene.exits(1, "clreplay validate c --device all --strict").says("is not among those here");
}
