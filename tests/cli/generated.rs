//! The gate for a project that makes its programs at run time.

mod keeping;
mod launches;
mod pieces;
mod programs;
mod values;

use crate::support::{Outcome, Scene, check_each};

const GATE: &str = "clreplay validate base --strict";
const APP: &str = "--app generator";

const SCALE: &str = "kernel void scale(global float *x, uint n) {
    if (get_global_id(0) < n) x[get_global_id(0)] *= GAIN;
}\n";
const SHIFT: &str = "kernel void shift(global float *x, uint by) { x[get_global_id(0)] += by; }\n";

/// Two programs have a kernel `scale`, and `shift` is in a program of two pieces.
const PLAN: &str = "\
scale.cl scale 8 [8],8 -DGAIN=2
scale.cl scale 8 [8],8 -DGAIN=3
scale.cl+shift.cl shift 8 [8],1 -DGAIN=2
";

/// The project of `generator`, with `0000-scale`, `0001-scale` and `0002-shift` in `base`.
fn project() -> Scene {
    project_with(PLAN)
}

fn project_with(plan: &str) -> Scene {
    let scene = Scene::new();
    scene.write("scale.cl", SCALE);
    scene.write("shift.cl", SHIFT);
    scene.write("plan", plan);
    scene.ok("clreplay capture --varied -o base -- generator");
    scene
}

/// Runs the gate with today's programs from the application, and from its captures, and checks each outcome.
fn in_both_ways(scene: &Scene, code: i32, check: impl Fn(&Outcome)) {
    scene.ok("clreplay capture --varied -o today --force -- generator");
    check_each([APP, "--programs-from today"], |way| check(&scene.exits(code, &format!("{GATE} --json {way}"))));
}

fn assert_verdicts(scene: &Scene, code: i32, verdicts: &[&str]) {
    in_both_ways(scene, code, |outcome| assert_eq!(outcome.each("verdict"), verdicts));
}

/// Adds a launch of a further kernel, in front of the others.
fn add_a_kernel(scene: &Scene) {
    scene.write("negate.cl", "kernel void negate(global float *x) { x[get_global_id(0)] *= -1; }");
    scene.write("plan", format!("negate.cl negate 4 [4]\n{}", scene.read("plan")));
}

/// Gives `shift` the by-value argument `times`, in front of `by`.
fn add_a_value(scene: &Scene) {
    scene.edit("shift.cl", "uint by", "uint times, uint by");
    scene.edit("shift.cl", "+= by", "+= times * by");
    scene.edit("plan", "[8],1", "[8],1,1");
}
