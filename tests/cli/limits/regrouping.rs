//! Groups that are too large for a device.

use crate::support::{Runtime, Scene, check_each, tool};
use serde_json::{Value, json};

const SMALL_DEVICE: &str = "POCL_MAX_WORK_GROUP_SIZE=64 clreplay";
const LARGE_GROUPS: &str = "--global 512 --local 256 --arg x=range:512";
const REGROUPED: &str = "regrouped from local size 256 to 64";

/// The kernel `k` cannot tell its group's size, though its program can.
const PROGRAM: &str = "
float scaled(float x) { return x / 255; }
int place(void) { return get_local_id(0); }
kernel void k(global float *x) { x[get_global_id(0)] = scaled(x[get_global_id(0)]); }
kernel void asks(global float *x) { x[get_global_id(0)] = place(); }
kernel void waits(global float *x) { barrier(CLK_GLOBAL_MEM_FENCE); x[get_global_id(0)] = 1; }
kernel void shares(global float *x) { volatile local int one; one = 1; x[get_global_id(0)] = one; }
kernel __attribute__((reqd_work_group_size(256, 1, 1))) void insists(global float *x) { x[get_global_id(0)] = 1; }";

fn with_large_groups(kernel: &str) -> Scene {
    Scene::with_kernel(PROGRAM, &format!("--kernel {kernel} {LARGE_GROUPS}"))
}

#[test]
fn a_kernel_that_cannot_tell_is_regrouped_by_every_command() {
    let scene = with_large_groups("k");
    scene.ok(&format!("{SMALL_DEVICE} validate c --strict")).says(REGROUPED);
    scene.ok(&format!("{SMALL_DEVICE} bench c --runs 1 --json")).says(REGROUPED);
    scene.ok(&format!("{SMALL_DEVICE} tune c --local 32"));
}

#[test]
fn the_noisy_program_is_regrouped_too() {
    let scene = with_large_groups("k");
    scene.edit("k.cl", "x / 255", "x * (1 / 255.0f)");
    scene.ok(&format!("{SMALL_DEVICE} validate c --source k.cl --tolerance auto")).says("1 within tolerance");
}

#[test]
fn accept_keeps_the_recorded_local_size() {
    let scene = with_large_groups("k");
    scene.edit("k.cl", "x / 255", "x / 2");
    scene.ok(&format!("{SMALL_DEVICE} accept c --source k.cl"));
    scene.ok(&format!("{SMALL_DEVICE} validate c")).says(REGROUPED);
}

#[test]
fn a_kernel_that_can_tell_fails_with_the_cause_and_the_remedy() {
    let outcome = with_large_groups("asks").exits(3, &format!("{SMALL_DEVICE} validate c"));
    outcome.says("it needs 256 work-items in a group").says("`get_local_id`").says("capture --max-group-size 64");
}

#[test]
fn the_users_own_local_size_is_never_regrouped() {
    let scene = with_large_groups("k");
    let commands = ["bench c --runs 1 --local 256".into(), format!("run k.cl --kernel k {LARGE_GROUPS}")];
    check_each(commands, |command: String| {
        let outcome = scene.exits(3, &format!("{SMALL_DEVICE} {command}"));
        outcome.says("it needs 256 work-items in a group").omits("--max-group-size");
    });
}

#[test]
fn the_macros_of_the_device_at_hand_decide() {
    let source = "kernel void k(global float *x) {
        #if CONDITION
        barrier(CLK_GLOBAL_MEM_FENCE);
        #endif
        x[get_global_id(0)] += 1;
    }";
    check_each([("__clang_major__ > 1", 3), ("__clang_major__ < 1", 0)], |(condition, code)| {
        let scene = Scene::with_kernel(&source.replace("CONDITION", condition), LARGE_GROUPS);
        scene.exits(code, &format!("{SMALL_DEVICE} validate c"));
    });
}

#[test]
fn spirv_is_judged_kernel_by_kernel() {
    need!(tool("llvm-spirv-15"), "llvm-spirv-15");
    let scene = Scene::on(&[need!(Runtime::intel(), "Intel's runtime")]);
    scene.write("k.cl", PROGRAM);
    scene.ok("clang-15 -c -target spir64 -cl-std=CL2.0 -O0 -emit-llvm -Xclang -no-opaque-pointers k.cl -o k.bc");
    scene.ok("llvm-spirv-15 --spirv-max-version=1.2 k.bc");

    let cases = [
        ("k", 0, "regrouped from local size 65536"),
        ("asks", 3, "an id or a size of its group"),
        ("waits", 3, "a barrier"),
        ("shares", 3, "local memory"),
        ("insists", 3, "a required size"),
    ];
    check_each(cases, |(kernel, code, text)| {
        scene.ok(&format!(
            "clreplay run k.spv --kernel {kernel} -o {kernel} --global 65536 --local 256 --arg 0=range:65536"
        ));
        set_in_manifest(&scene, &format!("{kernel}/0000-{kernel}"), "/launch/work/local/0", json!(65536));
        scene.exits(code, &format!("clreplay validate {kernel}")).says(text);
    });
}

#[test]
fn an_earlier_launch_is_regrouped_too() {
    let scene = Scene::on(&[need!(Runtime::intel(), "Intel's runtime")]);
    scene.ok("clreplay capture -k target -o c -- macros variable_behind_macro");
    let huge = json!({"global": [65536], "local": [65536], "offset": null});
    set_in_manifest(&scene, "c/0001-target", "/earlier/0/work", huge);
    scene.ok("clreplay validate c").says("`set` is regrouped");
}

fn set_in_manifest(scene: &Scene, capture: &str, pointer: &str, value: Value) {
    let path = format!("{capture}/capture.json");
    let mut manifest: Value = serde_json::from_str(&scene.read(&path)).unwrap();
    *manifest.pointer_mut(pointer).unwrap() = value;
    scene.write(&path, manifest.to_string());
}
