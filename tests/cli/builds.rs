//! A driver that fails on argument info still builds, and signatures are still checked.

use crate::support::{Scene, check_each};

const SOURCE: &str = "kernel void idle(void) {}\nkernel void target(global int *out) { out[0] = 7; }\n";
/// Runs clreplay on such a driver.
const CLREPLAY: &str = "OPENCL_LAYERS=$PWD/no_arg_info.so clreplay";

fn scene_with_source() -> Scene {
    let scene = Scene::new();
    scene.write("k.cl", SOURCE);
    scene.ok("cc -shared -fPIC $ROOT/tests/cli/support/no_arg_info.c -o no_arg_info.so");
    scene
}

#[test]
fn a_program_is_built_or_linked_without_argument_info() {
    let scene = scene_with_source();
    check_each(["built", "linked"], |case| {
        scene.ok(&format!("OPTIONS=-cl-kernel-arg-info clreplay capture -o {case} -- headers {case}"));

        let validated = scene.ok(&format!("{CLREPLAY} validate {case} --strict --json -v"));
        validated.says("building again without -cl-kernel-arg-info").assert_all_identical();
    });
}

#[test]
fn a_changed_signature_is_refused_without_argument_info() {
    let scene = scene_with_source();
    scene.ok("clreplay capture -o c -- headers built");

    let changes = [("global float *out", "is now `float*`"), ("local int *out", "takes local memory")];
    check_each(changes, |(param, cause)| {
        scene.write("new.cl", SOURCE.replace("global int *out", param));
        scene.exits(3, &format!("{CLREPLAY} validate c --source new.cl")).says(cause);
    });
}

#[test]
fn a_kernel_is_run_without_argument_info() {
    let scene = scene_with_source();
    scene.ok(&format!("{CLREPLAY} run k.cl -k target --global 1 --arg out=zeros:1 -o c"));

    assert_eq!(scene.ok("clreplay validate c --json").arg(0)["type"], "int");
}
