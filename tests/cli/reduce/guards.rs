//! No step brings in undefined behaviour, or turns the failure into rounding.

use super::{if_optimized, number, planted_in, reduce, reduced_source};
use crate::support::{Runtime, Scene};

/// Without the store into `tile`, the two sides would still differ.
const THROUGH_LOCAL_MEMORY: &str = "kernel void k(global const int *in, global int *out) {
    local int tile[2];
    tile[get_local_id(0)] = in[get_local_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    int value = tile[1 - get_local_id(0)];
FAULT
    out[get_local_id(0)] = value;
}";

/// Reduces that with some variables set.
fn assert_unset_reads_are_rejected(runtime: Runtime, variables: &str) {
    let scene = planted_in(
        runtime,
        THROUGH_LOCAL_MEMORY,
        "--global 2 --local 2 --arg in=5,6 --arg out=0,0",
        &if_optimized("value ^= 64;"),
    );
    let reduction = scene
        .ok(&format!("{variables} clreplay reduce c --source faulty.cl -o small -j 1 --budget 3000 --json"))
        .json();

    assert!(number(&reduction["rejected"]["uninitialized"]) > 0);
    assert!(!reduced_source(&scene).contains("tile"));
    scene.ok("clreplay check small --strict");
    scene.exits(1, "clreplay validate small");
}

#[test]
fn a_step_that_would_read_an_unset_value_is_rejected() {
    assert_unset_reads_are_rejected(need!(Runtime::intel(), "Intel's CPU runtime"), "");
}

#[test]
fn without_oclgrind_the_audit_on_the_device_rejects_it() {
    assert_unset_reads_are_rejected(need!(Runtime::intel(), "Intel's CPU runtime"), "CLREPLAY_OCLGRIND=/nowhere");
}

#[test]
fn a_step_that_would_divide_by_zero_is_rejected() {
    let source = "kernel void k(global const int *in, global int *out) { int value = 0;\nFAULT\n out[0] = value; }";
    let fault = if_optimized("value = 1 + 7 % (in[0] ^ 8);");
    let scene =
        planted_in(need!(Runtime::intel(), "Intel's CPU runtime"), source, "--global 1 --arg in=5 --arg out=0", &fault);

    let reduction = reduce(&scene, "c --source faulty.cl");
    assert_eq!(reduction["warnings"].as_array().unwrap().len(), 1, "{reduction}");
}

/// The sides round the sum otherwise, and what is left of it after the subtraction is all rounding.
const CANCELLING: &str = "kernel void k(global const float *in, global float *out) {
#pragma OPENCL FP_CONTRACT OFF
#ifdef __OPTIMIZE__
    float value = (in[0] + in[1]) + in[2];
FAULT
#else
    float value = in[0] + (in[1] + in[2]);
#endif
    out[0] = value - in[0];
}";
const CANCELLING_LAUNCH: &str = "--global 1 --arg in=1,0.00000005,0.00000005 --arg out=0 --options -cl-opt-disable";

#[test]
fn a_step_that_would_leave_only_rounding_is_rejected() {
    let scene =
        planted_in(need!(Runtime::intel(), "Intel's CPU runtime"), CANCELLING, CANCELLING_LAUNCH, "value += 1;");
    let reduction = reduce(&scene, "c --source faulty.cl --without -cl-opt-disable -j 1");

    assert!(reduction["warnings"].as_array().unwrap().iter().all(|text| !text.as_str().unwrap().contains("rounding")));
    scene.exits(1, "clreplay validate small --tolerance auto");
}

#[test]
fn a_difference_that_is_only_rounding_is_called_so() {
    let scene: Scene = planted_in(need!(Runtime::intel(), "Intel's CPU runtime"), CANCELLING, CANCELLING_LAUNCH, "");
    let outcome = scene.exits(1, "clreplay reduce c --without -cl-opt-disable -o small --strict --budget 3000");
    outcome.says("within the kernel's rounding noise");
}
