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

/// Intel's runtime does not load after Debian 12's PoCL, and the file system decides which comes first.
fn with_clashing_drivers_in_either_order(intel: Runtime, story: impl Fn(&Scene)) {
    let scene = Scene::with_case("cases plain");
    for runtimes in [[Runtime::pocl(), intel.clone()], [intel, Runtime::pocl()]] {
        scene.switch_to(&runtimes);
        story(&scene);
    }
}

#[test]
fn drivers_that_cannot_share_a_process_all_run_under_their_listed_indices() {
    with_clashing_drivers_in_either_order(need!(Runtime::intel(), "Intel's runtime"), |scene| {
        let listed = scene.ok("clreplay devices --json").json();
        let names: Vec<_> = listed["devices"].as_array().unwrap().iter().map(|device| device["name"].clone()).collect();
        assert_eq!(names.len(), 2);
        assert_eq!(scene.ok("clreplay validate c --device all --strict --json").each("device"), names);
    });
}

#[test]
fn a_driver_that_cannot_share_a_process_is_found_by_its_name_and_by_its_capture() {
    with_clashing_drivers_in_either_order(need!(Runtime::intel(), "Intel's runtime"), |scene| {
        scene.write("k.cl", "kernel void k(global int *x) { x[0] = 1; }");
        scene.ok("clreplay run k.cl --global 1 --arg x=zeros:1 --device Intel -o intel --force");
        scene.ok("clreplay validate c intel --strict");
    });
}

#[test]
fn a_driver_that_crashes_as_it_loads_costs_only_its_own_devices() {
    let scene = Scene::with_case("cases plain");
    scene.write("driver.c", "void abort(void); __attribute__((constructor)) void load(void) { abort(); }");
    scene.ok("cc -shared -fPIC driver.c -o driver.so");
    scene.switch_to(&[Runtime(scene.path("driver.so").display().to_string()), Runtime::pocl()]);
    scene.ok("clreplay validate c --strict");
}
