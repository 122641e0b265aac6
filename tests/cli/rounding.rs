//! The tolerance `auto`, which passes what a kernel's own rounding explains.

mod commands;
mod edits;
mod guards;
mod images;
mod programs;
mod rules;

use crate::support::{Outcome, Runtime, Scene};

const AUTO: &str = "clreplay validate c --tolerance auto";

/// Numbers that use all their bits.
const WEIGHTED_SUM: &str = "
kernel void k(global float *out, global int *count) {
    int i = get_global_id(0);
    float x = (i + 1) * 0.37f, y = 9 / (i + 7.0f);
    out[i] = x * 0.3f + y * 0.7f;
    count[i] = i;
}";
const REGROUPED: [&str; 2] = ["x * 0.3f + y * 0.7f", "(x * 3 + y * 7) * 0.1f"];
const WRONG_WEIGHT: [&str; 2] = ["0.7f", "0.701f"];

fn weighted_sum() -> Scene {
    Scene::with_kernel(WEIGHTED_SUM, "--global 1024 --arg out=zeros:1024 --arg count=zeros:1024")
}

/// Like [`Scene::with_kernel`], on some runtime.
fn with_kernel_on(runtime: Runtime, source: &str, flags: &str) -> Scene {
    let scene = Scene::on(&[runtime]);
    scene.write("k.cl", source);
    scene.ok(&format!("clreplay run k.cl -o c {flags}"));
    scene
}

/// Writes `k.cl` with a change to `edited.cl`.
fn write_edited(scene: &Scene, [from, to]: [&str; 2]) {
    scene.write("edited.cl", scene.read("k.cl"));
    scene.edit("edited.cl", from, to);
}

/// Checks that a change makes the outputs differ, and that the noise explains it.
#[track_caller]
fn is_rounding(scene: &Scene, change: [&str; 2], flags: &str) -> Outcome {
    write_edited(scene, change);
    let outcome = scene.ok(&format!("{AUTO} --source edited.cl --strict {flags}"));
    outcome.says("1 within tolerance");
    outcome
}

#[track_caller]
fn is_a_bug(scene: &Scene, change: [&str; 2], flags: &str) -> Outcome {
    write_edited(scene, change);
    let outcome = scene.exits(1, &format!("{AUTO} --source edited.cl {flags}"));
    outcome.says("1 different");
    outcome
}

/// Compiles a source of the scene to `NAME.spv`.
fn compile_to_spirv(scene: &Scene, name: &str, options: &str) {
    let to_llvm =
        "clang-15 -c -target spir64 -cl-std=CL2.0 -O1 -emit-llvm -fno-discard-value-names -Xclang -no-opaque-pointers";
    scene.ok(&format!("{to_llvm} {options} {name}.cl -o {name}.bc"));
    let with_types = "--preserve-ocl-kernel-arg-type-metadata-through-string";
    scene.ok(&format!("llvm-spirv-15 --spirv-max-version=1.2 {with_types} {name}.bc"));
}
