//! No step brings in undefined behaviour, or turns the failure into rounding.
//!
//! No step edits a statement expression, so what stands in `({ })` is still there to tempt later ones.

use super::{if_optimized, number, planted_in, reduce, reduced_source};
use crate::support::{Runtime, Scene};

/// Without the store into `tile`, the two sides would still differ.
const THROUGH_LOCAL_MEMORY: &str = "kernel void k(global int *out) {
    volatile local int tile[1];
    tile[0] = 5;
FAULT
}";

fn assert_the_store_stays(runtime: Runtime, variables: &str) {
    let scene = planted_in(
        runtime,
        THROUGH_LOCAL_MEMORY,
        "--global 1 --arg out=0",
        &if_optimized("*out = ({ (tile[0] & 15) | 64; });"),
    );
    let reduction =
        scene.ok(&format!("{variables} clreplay reduce c --source faulty.cl -o small --budget 3000 --json")).json();

    assert!(reduction["rejected"]["uninitialized"].is_u64(), "{reduction}");
    assert!(reduced_source(&scene).contains("tile[0] = 1;"));
    scene.ok("clreplay check small --strict");
    scene.exits(1, "clreplay validate small");
}

#[test]
fn a_step_that_would_read_an_unset_value_is_rejected() {
    assert_the_store_stays(need!(Runtime::intel(), "Intel's CPU runtime"), "");
}

#[test]
fn without_oclgrind_the_audit_on_the_device_rejects_it() {
    assert_the_store_stays(need!(Runtime::intel(), "Intel's CPU runtime"), "CLREPLAY_OCLGRIND=/nowhere");
}

#[test]
fn a_step_that_would_convert_an_infinity_is_rejected() {
    let source = "kernel void k(global float *in, global int *out) {\nFAULT\n}";
    let fault = if_optimized("*out = ({ (int)(7 / *in) | 64; });");
    let scene =
        planted_in(need!(Runtime::intel(), "Intel's CPU runtime"), source, "--global 1 --arg in=5 --arg out=0", &fault);

    assert!(number(&reduce(&scene, "c --source faulty.cl")["rejected"]["undefined_arithmetic"]) > 0);
    scene.ok("clreplay inspect small").says("before  1.0");
}

/// The sides round the sum otherwise, and what is left of it after the subtraction is all rounding.
fn cancelling(runtime: Runtime, fault: &str) -> Scene {
    let source = "kernel void k(global const float *in, global float *out) {
#ifdef __OPTIMIZE__
    float value = ({ (in[0] + in[1]) + in[2]; });
FAULT
#else
    float value = ({ in[0] + (in[1] + in[2]); });
#endif
    *out = ({ value - in[0]; });
}";
    planted_in(
        runtime,
        source,
        "--global 1 --arg in=1,0.00000005,0.00000005 --arg out=0 --options -cl-opt-disable",
        fault,
    )
}

#[test]
fn a_step_that_would_leave_only_rounding_is_rejected() {
    let scene = cancelling(need!(Runtime::intel(), "Intel's CPU runtime"), "value += 1;");
    let reduction = reduce(&scene, "c --source faulty.cl --without -cl-opt-disable");

    assert!(number(&reduction["rejected"]["rounding"]) > 0);
    scene.exits(1, "clreplay validate small --tolerance auto");
}

#[test]
fn a_difference_that_is_only_rounding_is_called_so() {
    let scene = cancelling(need!(Runtime::intel(), "Intel's CPU runtime"), "");
    let outcome = scene.exits(1, "clreplay reduce c --without -cl-opt-disable -o small --strict --budget 3000");
    outcome.says("within the kernel's rounding noise");
}

#[test]
fn the_size_of_the_groups_is_not_left_to_each_side() {
    let source = "kernel void k(global int *out) {\nFAULT\n}";
    let fault = if_optimized("({ out[get_global_id(0)] = 9 * (get_global_id(0) != get_global_offset(0)); });");
    let scene =
        planted_in(need!(Runtime::intel(), "Intel's CPU runtime"), source, "--global 4 --arg out=zeros:4", &fault);

    reduce(&scene, "c --source faulty.cl");
    scene.ok("clreplay inspect small").says("local 1");
}
