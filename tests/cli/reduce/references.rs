//! Which side is taken to be right.

use super::{KERNEL, LAUNCH, if_optimized, number, planted, reduce, reduced_source};
use crate::support::{Runtime, Scene};

const ON_INTEL: &str = "--device 'Intel(R) OpenCL'";
const ON_INTEL_ONLY: &str = "#ifdef __INTEL_LLVM_COMPILER\nout[0] = 9;\n#endif";

/// The capture `c`, made on Intel's runtime of a kernel with a fault.
fn captured_with(runtimes: &[Runtime], fault: &str) -> Scene {
    let scene = Scene::on(runtimes);
    scene.write("k.cl", format!("kernel void k(global int *out) {{\nout[0] = 1;\n{fault}\n}}"));
    scene.ok(&format!("clreplay run k.cl --global 1 --arg out=0 -o c {ON_INTEL}"));
    scene
}

#[test]
fn a_capture_of_the_faulty_driver_is_reduced_against_a_named_reference() {
    let scene = captured_with(&[need!(Runtime::intel(), "Intel's CPU runtime")], ON_INTEL_ONLY);
    scene.exits(4, "clreplay reduce c -o small");

    assert!(reduce(&scene, "c --reference oclgrind")["reference"].as_str().unwrap().starts_with("Oclgrind"));
    scene.exits(1, "clreplay validate small");
    scene.ok("clreplay export small --format c -o x && make -s -C x/* CFLAGS=");
    scene.exits(1, "x/*/replay").says("FAIL");

    scene.switch_to(&[Runtime::pocl()]);
    scene.ok("clreplay validate small && x/*/replay").says("PASS");
}

#[test]
fn the_sides_change_places_if_the_captures_driver_is_the_wrong_one() {
    let intel = need!(Runtime::intel(), "Intel's CPU runtime");
    let scene = captured_with(
        &[Runtime::pocl(), intel],
        "#if defined __INTEL_LLVM_COMPILER && defined __OPTIMIZE__\nout[0] = 9;\n#endif",
    );
    let reduction = reduce(&scene, "c --device portable");

    assert_eq!(reduction["fails_on"]["platform"], "Intel(R) OpenCL");
    assert!(reduction["reference"].as_str().unwrap().starts_with("Portable"));
    scene.exits(1, "clreplay validate small").says("the device that it was reduced for");
    scene.ok("clreplay validate small --device portable");
}

#[test]
fn oclgrind_is_the_reference_where_nothing_else_is() {
    let scene = captured_with(&[need!(Runtime::intel(), "Intel's CPU runtime")], "");
    scene.edit("c/0000-k/kernel.cl", "out[0] = 1;", &format!("out[0] = 1;\n{ON_INTEL_ONLY}"));

    assert!(reduce(&scene, "c")["reference"].as_str().unwrap().starts_with("Oclgrind"));
    assert!(reduced_source(&scene).contains("#ifdef __INTEL_LLVM_COMPILER"));
}

#[test]
fn with_no_reference_the_recorded_outputs_stay_valid() {
    let scene = planted(need!(Runtime::intel(), "Intel's CPU runtime"), "value += 0.5f;");
    scene.write("faulty.cl", scene.read("faulty.cl") + "kernel void other(global int *o) { *o = 1; }");
    let reduction = reduce(&scene, "c --source faulty.cl");

    assert_eq!(reduction["warning_names"], serde_json::json!(["no_reference"]));
    assert_eq!((number(&reduction["after"]["work_items"]), number(&reduction["after"]["bytes"])), (64, 3 * 60 * 4));
    assert!(!reduced_source(&scene).contains("other"));

    scene.exits(1, "clreplay validate small");
    scene.edit("small/0000-k/kernel.cl", "value += 0.5f;", "");
    scene.ok("clreplay validate small").says("1 identical");
}

#[test]
fn with_no_reference_a_condition_on_the_device_is_not_resolved() {
    let scene = Scene::on(&[need!(Runtime::intel(), "Intel's CPU runtime")]);
    scene.write("k.cl", KERNEL.replace("FAULT", "#ifdef cl_of_another_vendor\nvalue++;\n#endif"));
    scene.ok(&format!("clreplay run k.cl {LAUNCH} -D cl_of_another_vendor -o c"));

    reduce(&scene, "c --without -Dcl_of_another_vendor");
    scene.ok("clreplay validate small -D cl_of_another_vendor");
}

#[test]
fn accepting_a_reproducer_makes_it_a_plain_capture() {
    let scene = captured_with(&[need!(Runtime::intel(), "Intel's CPU runtime")], &if_optimized("out[0] = 9;"));
    reduce(&scene, "c --reference cpu");
    assert!(scene.read("small/0000-k/capture.json").contains("reproducer"));

    scene.ok("clreplay accept small && clreplay validate small");
    assert!(!scene.read("small/0000-k/capture.json").contains("reproducer"));
}

#[test]
fn with_no_reference_what_another_device_reads_is_kept() {
    let scene = Scene::on(&[Runtime::pocl()]);
    let intel = need!(Runtime::intel(), "Intel's CPU runtime");
    scene.write(
        "k.cl",
        "kernel void k(global int *in, global int *out) {
#if defined cl_intel_subgroups || defined cl_intel_subgroups_short
    *out = in[0];
#else
    *out = in[200];
#endif
}",
    );
    scene.ok("clreplay run k.cl --global 1 --arg in=range:256 --arg out=0 -o c");
    scene.switch_to(&[intel]);
    assert!(reduce(&scene, "c")["reference"].is_null());
    scene.exits(1, "clreplay validate small");

    scene.switch_to(&[Runtime::pocl()]);
    scene.ok("clreplay validate small");
}

#[test]
fn devices_that_read_other_code_do_not_outvote_the_capture() {
    let scene = Scene::on(&[Runtime::pocl(), need!(Runtime::intel(), "Intel's CPU runtime")]);
    // Oclgrind has this macro too.
    scene.write("k.cl", "kernel void k(global int *out) {\n*out = 1;\n#ifdef cl_intel_subgroups\n*out = 9;\n#endif\n}");
    scene.ok("clreplay run k.cl --global 1 --arg out=0 -o c --device portable");

    let reduction = scene.ok(&format!("clreplay reduce c {ON_INTEL} -o small --budget 0.01 --json")).json();
    assert_eq!(reduction["fails_on"]["platform"], "Intel(R) OpenCL");
}
