//! Functions that are fetched by address, and extensions that a capture cannot hold.

use crate::support::{Runtime, Scene};

/// Builds the driver of `vendor.c`, and returns the end of a `capture` line that runs a program above it.
pub fn above_the_vendor(scene: &Scene, program: &str) -> String {
    scene.ok("test -e vendor.so || cc -shared -fPIC $ROOT/tests/cli/support/vendor.c -o vendor.so");
    format!("--entrance stand-in -- sh -c 'LD_PRELOAD=$LD_PRELOAD:$PWD/vendor.so exec {program}'")
}

/// Demands that the first of two dispatches is unsupported for this cause, and that the second replays.
#[track_caller]
fn assert_only_the_first_is_refused(scene: &Scene, application: &str, cause: &str) {
    scene.ok(&format!("clreplay capture --all -o c {application}")).says("cannot be replayed").says(cause);

    let validation = scene.exits(3, "clreplay validate c --json");
    assert_eq!(validation.each("verdict"), ["error", "identical"], "{validation}");
    validation.says(cause);
}

#[track_caller]
fn assert_refused(case: &str, cause: &str) {
    let scene = Scene::new();
    assert_only_the_first_is_refused(&scene, &above_the_vendor(&scene, &format!("extensions {case}")), cause);
}

#[track_caller]
fn assert_replays(case: &str, summary: &str) {
    let scene = Scene::new();
    let application = above_the_vendor(&scene, &format!("extensions {case}"));
    scene.ok(&format!("clreplay capture --all -o c {application}"));
    scene.ok("clreplay validate c --strict").says(summary);
}

#[test]
fn core_functions_that_are_fetched_by_address_are_hooked() {
    assert_replays("core_by_address", "1 dispatch: 1 identical");
}

#[test]
fn a_fetched_function_that_leads_into_the_loader_is_recorded_once() {
    let scene = Scene::new();
    scene.ok("cc -shared -fPIC $ROOT/tests/cli/support/vendor.c -o vendor.so");

    let application = "sh -c 'LD_PRELOAD=$LD_PRELOAD:$PWD/vendor.so exec extensions core_by_address'";
    scene.ok(&format!("clreplay capture --all --validate -- {application}")).says("1 dispatch: 1 identical");
}

#[test]
fn a_specialization_constant_that_is_set_by_address_is_recorded_on_both_entrances() {
    let scene = Scene::on(&[need!(Runtime::intel(), "Intel's runtime")]);
    for entrance in ["layer", "stand-in"] {
        let line = format!("clreplay capture --entrance {entrance} --validate -- extensions constant_by_address");
        scene.ok(&line).says("1 dispatch: 1 identical");
    }
}

#[test]
fn a_dispatch_that_counts_work_groups_is_captured() {
    assert_replays("by_groups", "1 dispatch: 1 identical");
}

#[test]
fn a_hint_to_the_scheduler_spoils_nothing() {
    assert_replays("scheduling_hint", "2 dispatches: 2 identical");
}

#[test]
fn a_variable_that_the_host_writes_is_refused() {
    let scene = Scene::on(&[need!(Runtime::intel(), "Intel's runtime")]);
    assert_only_the_first_is_refused(&scene, "-- extensions variable_written", "clEnqueueWriteGlobalVariableINTEL");
}

#[test]
fn a_variable_that_the_host_points_to_is_refused() {
    let scene = Scene::on(&[need!(Runtime::intel(), "Intel's runtime")]);
    let cause = "clGetDeviceGlobalVariablePointerINTEL";
    assert_only_the_first_is_refused(&scene, "-- extensions variable_pointed_to", cause);
}

#[test]
fn a_host_pipe_is_refused() {
    assert_refused("host_pipe", "clEnqueueWriteHostPipeINTEL");
}

#[test]
fn a_device_address_is_refused_however_it_reaches_the_kernel() {
    for case in ["device_address", "device_address_as_a_number", "device_pointers"] {
        assert_refused(case, "cl_ext_buffer_device_address");
    }
}

#[test]
fn imported_memory_and_its_parts_are_refused() {
    assert_refused("imported", "argument 0 is an object from clImportMemoryARM");
    assert_refused("part_of_imported", "argument 0 is a part of an object from clImportMemoryARM");
}

#[test]
fn arms_svm_is_refused() {
    assert_refused("arm_svm", "argument 0 is set with clSetKernelArgSVMPointerARM");
}

#[test]
fn unified_svm_is_refused_as_an_argument_and_behind_stored_pointers() {
    assert_refused("unified_svm", "cl_khr_unified_svm");
    assert_refused("indirect_svm", "cl_khr_unified_svm");
}

#[test]
fn an_unknown_parameter_that_may_name_memory_is_refused() {
    assert_refused("unknown_parameter", "parameter 0x7777 of clSetKernelExecInfo");
}

#[test]
fn a_plane_of_an_image_is_refused() {
    assert_refused("plane", "cl_intel_planar_yuv");
}

#[test]
fn a_vendors_command_spoils_only_its_own_command_buffer() {
    assert_refused("unknown_command", "clCommandScribbleVENDOR");
}

#[test]
fn a_rejected_free_keeps_the_order_of_the_allocations() {
    let scene = Scene::with_case("extensions rejected_free");
    let manifest: serde_json::Value = serde_json::from_str(&scene.read("c/0000-target/capture.json")).unwrap();

    let allocations = manifest["launch"]["allocations"].as_array().unwrap();
    let sizes: Vec<_> = allocations.iter().map(|allocation| allocation["size"].clone()).collect();
    assert_eq!(sizes, [4096, 16, 32]);
}
