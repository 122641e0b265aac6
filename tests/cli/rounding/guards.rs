//! What keeps the noise from passing more than rounding, and what is said when it cannot be had.

use super::{AUTO, REGROUPED, WEIGHTED_SUM, WRONG_WEIGHT, is_a_bug, is_rounding, weighted_sum, write_edited};
use crate::support::{Runtime, Scene};
use serde_json::json;

/// The same sum, with noise a million times as wide, and a bug that this would hide.
const WIDENED: [&str; 2] =
    ["x * 0.3f + y * 0.7f", "x * 0.3f + y * 0.701f + native_exp(x * 1e-9f + 14) - native_exp(14.0f)"];

#[test]
fn a_candidate_cannot_widen_its_own_tolerance() {
    is_a_bug(&weighted_sum(), WIDENED, "").omits("native_exp;");
}

#[test]
fn nor_can_an_edit_inside_the_capture() {
    let scene = weighted_sum();
    scene.edit("c/0000-k/kernel.cl", WIDENED[0], WIDENED[1]);
    scene.exits(1, AUTO).says("times this kernel's rounding noise");
}

#[test]
fn nor_can_todays_build_options() {
    let source = WEIGHTED_SUM.replace("9 / (i + 7.0f)", "exp(-x / 99)");
    let scene = Scene::with_kernel(&source, "--global 1024 --arg out=zeros:1024 --arg count=zeros:1024");
    is_a_bug(&scene, ["0.7f", "0.70002f"], "--options -cl-fast-relaxed-math").omits("it assumes");
}

#[test]
fn a_verdict_repeats() {
    let scene = weighted_sum();
    write_edited(&scene, WRONG_WEIGHT);
    let fit = || scene.exits(1, &format!("{AUTO} --source edited.cl --json")).arg(0);

    let first = fit();
    assert!(first["noise"]["times"].as_f64().unwrap() > 100.0, "{first}");
    assert_eq!(first, fit());
}

#[test]
fn what_no_rounding_touches_stays_exact() {
    let outcome = is_a_bug(&weighted_sum(), ["count[i] = i", "count[i] = i + (i == 1000)"], "");
    outcome.says("1 differs where this kernel's rounding noise does not reach");
}

#[test]
fn a_copy_must_keep_the_sign_of_a_zero() {
    let source =
        "kernel void k(global const float *in, global float *out) { out[get_global_id(0)] = in[get_global_id(0)]; }";
    let scene = Scene::with_kernel(source, "--global 2 --arg in=-0.0,1 --arg out=5,5");
    is_a_bug(&scene, ["= in", "= 0.0f + in"], "").says("nothing in the captured kernel rounds");
}

#[test]
fn a_nan_is_no_rounding() {
    is_a_bug(&weighted_sum(), ["out[i] = ", "out[i] = i == 3 ? NAN : "], "--outliers 10%");
}

#[test]
fn equal_bytes_need_neither_clang_nor_a_build() {
    let outcome = weighted_sum().ok(&format!("CLREPLAY_CLANG=/nowhere {AUTO} -v"));
    outcome.says("1 identical").omits("instrument:");
}

#[test]
fn without_clang_there_is_no_verdict_and_the_package_is_named() {
    let scene = weighted_sum();
    write_edited(&scene, REGROUPED);
    scene.ok("mkdir bin && ln -s $(command -v clreplay ld) bin");

    scene.exits(3, &format!("PATH=$PWD/bin {AUTO} --source edited.cl")).says("install the package `clang`");
    scene.ok("PATH=$PWD/bin clreplay validate c --source edited.cl --peak-tol 1e-6");
}

#[test]
fn a_device_binary_is_refused_with_the_cause() {
    let scene = Scene::with_case("cases from_binary");
    let source = "kernel void target(global const uint *in, global uint *out) { out[get_global_id(0)] = in[0]; }";
    scene.write("edited.cl", source);
    scene.exits(3, &format!("{AUTO} --source edited.cl")).says("the captured program is a device binary");
}

#[test]
fn an_instrumented_program_that_is_not_the_plain_one_gives_no_verdict() {
    let scene = weighted_sum();
    write_edited(&scene, REGROUPED);
    scene.write(
        "clang",
        "#!/bin/sh\ncase \"$*\" in *' -E '*) clang \"$@\" | sed s/0.7f/0.8f/ ;; *) clang \"$@\" ;; esac\n",
    );

    let outcome =
        scene.exits(3, &format!("chmod +x clang && CLREPLAY_CLANG=$PWD/clang {AUTO} --source edited.cl --json"));
    outcome.says("does not match the plain one in `out`");
    assert_eq!(outcome.each("verdict"), [json!("error")]);
}

#[test]
fn a_capture_that_this_device_does_not_reproduce_is_no_noise() {
    let source = WEIGHTED_SUM.replace("0.7f", "WEIGHT").replace(
        "kernel",
        "#ifdef POCL_DEVICE_ADDRESS_BITS\n#define WEIGHT 0.7f\n#else\n#define WEIGHT 0.701f\n#endif\nkernel",
    );
    let scene = Scene::with_kernel(&source, "--global 1024 --arg out=zeros:1024 --arg count=zeros:1024");
    scene.switch_to(&[need!(Runtime::intel(), "Intel's runtime")]);
    scene.exits(1, AUTO).says("times this kernel's rounding noise");
}

/// What Intel's CPU runtime does for `native_exp` of a small argument, under AVX-512.
const BY_TABLE: [&str; 2] = ["native_exp(x)", "exp(x) + 0.02f * fabs(x)"];

#[test]
fn an_exponential_from_a_table_passes_only_across_devices() {
    let source = "kernel void k(global float *out) {
        float x = (get_global_id(0) - 127.5f) * 5e-5f;
        out[get_global_id(0)] = native_exp(x);
    }";
    let scene = Scene::with_kernel(source, "--global 256 --arg out=zeros:256");
    is_a_bug(&scene, BY_TABLE, "");

    scene.switch_to(&[need!(Runtime::intel(), "Intel's runtime")]);
    is_rounding(&scene, BY_TABLE, "--device 0");
    is_a_bug(&scene, ["native_exp(x)", "exp(1.2f * x)"], "--device 0");
}

#[test]
fn a_long_product_of_exponentials_hides_no_bug_in_silence_across_devices() {
    let source = "kernel void k(global float *out) {
        float price = 100;
        for (int day = 0; day < 252; day++) price *= native_exp(0.014f * sin((float)get_global_id(0) + day) - 0.0001f);
        out[get_global_id(0)] = price;
    }";
    let scene = Scene::with_kernel(source, "--global 64 --arg out=zeros:64");
    write_edited(&scene, [" - 0.0001f", ""]);

    scene.switch_to(&[need!(Runtime::intel(), "Intel's runtime")]);
    scene.exits(1, &format!("{AUTO} --source edited.cl --device 0 --strict"));
}

#[test]
fn noise_that_hides_everything_is_a_warning_with_the_arguments_name() {
    let source = "kernel void k(global float *chaos, global float *calm) {
        int i = get_global_id(0);
        float x = calm[i] = (i + 1) / 257.0f;
        for (int step = 0; step < 200; step++) x = 3.9f * x * (1 - x);
        chaos[i] = x;
    }";
    let scene = Scene::with_kernel(source, "--global 256 --arg chaos=zeros:256 --arg calm=zeros:256");
    write_edited(&scene, ["3.9f * x * (1 - x)", "3.9f * (x - x * x)"]);

    let outcome = scene.exits(1, &format!("{AUTO} --source edited.cl --strict --json"));
    assert_eq!(outcome.each("warning_names"), [json!(["wide_noise"])]);
    outcome.says("noise of `chaos` is so wide");
}

#[test]
fn what_changes_from_run_to_run_is_no_rounding() {
    // Local memory keeps what the run before left there.
    let source = "kernel void k(global float *out) {
        volatile local uint runs;
        out[0] = (runs++ & 1023) * 0.1f;
    }";
    let scene = Scene::on(&[Runtime::pocl()]);
    scene.write("k.cl", source);
    scene.ok("POCL_DEVICES=basic clreplay run k.cl -o c --global 1 --arg out=7");
    // Half a step, so that no count at the start gives the captured number.
    write_edited(&scene, ["0.1f;", "0.1f + 0.05f;"]);

    let outcome = scene.exits(1, &format!("POCL_DEVICES=basic {AUTO} --source edited.cl"));
    outcome.says("changes it from run to run by more than rounding");
}

#[test]
fn a_seed_that_crashes_the_kernel_costs_only_that_seed() {
    // Only noise that leans outwards all the way passes all four bounds.
    let source = "kernel void k(global float *out, float x) {
        long is_astray = sqrt(x) > 2.0000005f && sin(x) < -0.7568026f && cos(x) < -0.6536438f && exp(x) > 54.59816f;
        out[get_global_id(0) + (is_astray << 50)] = get_global_id(0) * 0.37f / 7;
    }";
    let scene = Scene::with_kernel(source, "--global 64 --arg out=zeros:64 --arg x=4");
    is_rounding(&scene, ["/ 7", "* (1 / 7.0f)"], "").says("of those seeds gave no outputs");
}
