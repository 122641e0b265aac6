//! Failures of a dispatch that runs as it was captured.

use super::{Cause, ON_64_NUMBERS, captured_on, kernel};
use crate::support::{Runtime, Scene};

/// The cause on Intel's runtime for a capture from PoCL.
fn moved_to(intel: Runtime, source: &str, flags: &str) -> Cause {
    let scene = Scene::with_kernel(source, flags);
    scene.switch_to(&[intel]);
    Cause::of(&scene, 1, "")
}

#[test]
fn another_vendors_sine_is_rounding() {
    let intel = need!(Runtime::intel(), "Intel's runtime");
    moved_to(intel, &kernel("float", "x[i] = sin(x[i]);"), ON_64_NUMBERS).is("rounding");
}

#[test]
fn a_list_that_is_filled_through_a_counter_is_order() {
    let intel = need!(Runtime::intel(), "Intel's runtime");
    // PoCL's groups take a part of several rows and Intel's of one, so the order differs even on one thread.
    let body = "int id = i + 8192 * get_global_id(1);\nif (id % 3) x[1 + atomic_inc(x)] = id;";
    moved_to(intel, &kernel("int", body), "--global 8192,32 --arg x=zeros:262145").is("order").has("line", 4);
}

#[test]
fn a_result_that_depends_on_the_drivers_local_size_says_so() {
    let intel = need!(Runtime::intel(), "Intel's runtime");
    moved_to(intel, &kernel("int", "x[i] = get_local_id(0);"), "--global 8192 --arg x=zeros:8192").is("group_size");
}

#[test]
fn a_stored_address_is_named_by_its_line() {
    let scene = Scene::with_kernel(&kernel("ulong", "x[i] = (ulong)(x + i);"), ON_64_NUMBERS);
    Cause::of(&scene, 1, "").is("address").has("line", 3);
}

#[test]
fn a_read_out_of_bounds_that_reaches_the_outputs_is_the_cause() {
    let scene = Scene::with_kernel(&kernel("int", "x[i] = x[i + 64];"), ON_64_NUMBERS);
    Cause::of(&scene, 1, "--guard").is("out_of_bounds").has("line", 3);
}

#[test]
fn a_nan_that_only_the_replay_makes_is_the_cause() {
    let intel = need!(Runtime::intel(), "Intel's runtime");
    let body = "#ifdef cl_intel_subgroups\nx[i] -= 8;\n#endif\nx[i] = sqrt(x[i]);";
    moved_to(intel, &kernel("float", body), ON_64_NUMBERS).is("nan").has("line", 6);
}

#[test]
fn a_source_that_another_device_rejects_is_a_failed_build() {
    let intel = need!(Runtime::intel(), "Intel's runtime");
    let scene = captured_on(&intel, &kernel("int", "x[i] = intel_sub_group_shuffle(i, 0);"), ON_64_NUMBERS);
    scene.switch_to(&[Runtime::pocl()]);
    Cause::of(&scene, 3, "").is("build");
}

#[test]
fn a_race_that_cannot_reach_the_failing_argument_is_not_blamed() {
    let intel = need!(Runtime::intel(), "Intel's runtime");
    let source = "kernel void k(global int *x, global int *last) {
        if (get_local_id(0) < 2) last[get_group_id(0)] = get_local_id(0);
        x[get_global_id(0)] = __clang_major__;
    }";
    moved_to(intel, source, &format!("{ON_64_NUMBERS} --arg last=zeros:4")).is("unknown").says("race");
}
