//! Every form of program can be given noise.

use super::{
    AUTO, REGROUPED, WEIGHTED_SUM, WRONG_WEIGHT, compile_to_spirv, is_a_bug, is_rounding, with_kernel_on, write_edited,
};
use crate::support::{Runtime, Scene, check_each, tool};

const ARGS: &str = "--global 1024 --arg out=zeros:1024 --arg count=zeros:1024";

fn tells_rounding_from_a_bug(scene: &Scene, flags: &str) {
    is_rounding(scene, REGROUPED, flags);
    is_a_bug(scene, WRONG_WEIGHT, flags).says("times this kernel's rounding noise");
}

#[test]
fn headers_macros_and_options() {
    let scene = Scene::new();
    scene.write(
        "in c/weights.h",
        "\u{feff}#pragma once\r\n// Gr\u{fc}\u{df}e\r\n#define BLEND(x, y) (x * 0.3f + y * 0.7f)\r\n",
    );
    let source = WEIGHTED_SUM.replace(
        "out[i] = x * 0.3f + y * 0.7f",
        "\n#pragma unroll TIMES\nfor (int n = 0; n < TIMES; n++) out[i] = BLEND(x, y)",
    );
    scene.write("k.cl", format!("#include \"weights.h\"\n{source}"));
    scene.ok(&format!("clreplay run k.cl -o c -I 'in c' -D 'TIMES=(1 + 1)' --options -Werror {ARGS}"));

    scene.edit("in c/weights.h", REGROUPED[0], REGROUPED[1]);
    scene.ok(&format!("{AUTO} --source k.cl -I 'in c'")).says("1 within tolerance");
    scene.edit("in c/weights.h", "* 7", "* 7.01f");
    scene.exits(1, &format!("{AUTO} --source k.cl -I 'in c'"));
}

#[test]
fn a_literal_that_is_not_utf8_keeps_its_bytes() {
    let scene = Scene::new();
    let (before, after) = WEIGHTED_SUM.split_once("count[i] = i").unwrap();
    let with_sum = |sum: &str| {
        [before.replace(REGROUPED[0], sum).as_bytes(), b"count[i] = \"\xe9\xe8\"[i % 2]", after.as_bytes()].concat()
    };
    scene.write("k.cl", with_sum(REGROUPED[0]));
    scene.write("edited.cl", with_sum(REGROUPED[1]));

    scene.ok(&format!("clreplay run k.cl -o c {ARGS}"));
    scene.ok(&format!("{AUTO} --source edited.cl")).says("1 within tolerance");
}

#[test]
fn branches_are_those_that_the_devices_compiler_takes() {
    let branches = "
        #if defined(POCL_DEVICE_ADDRESS_BITS) && __OPENCL_VERSION__ >= 120 && defined(M_PI_F) && !defined(cl_khr_fp16)
        #define START (M_PI_F + FLT_EPSILON)
        #else
        #error this is not the device
        #endif";
    let source = WEIGHTED_SUM.replace("7.0f", "START");
    tells_rounding_from_a_bug(&Scene::with_kernel(&format!("{branches}{source}"), ARGS), "");
}

#[test]
fn every_version_of_the_language() {
    check_each(["1.1", "1.2", "2.0", "3.0"], |version| {
        let scene = Scene::with_kernel(WEIGHTED_SUM, &format!("{ARGS} --options -cl-std=CL{version}"));
        is_rounding(&scene, REGROUPED, "");
    });
}

#[test]
fn on_oclgrind() {
    tells_rounding_from_a_bug(&with_kernel_on(need!(Runtime::oclgrind(), "Oclgrind"), WEIGHTED_SUM, ARGS), "");
}

#[test]
fn an_expression_of_a_thousand_terms() {
    let terms: String = (1..1000).map(|term| format!(" + y / {}", 3 * term)).collect();
    let source = WEIGHTED_SUM.replace("y * 0.7f", &format!("y * 0.7f{terms}"));
    is_rounding(&Scene::with_kernel(&source, &ARGS.replace("--global 1024", "--global 64")), REGROUPED, "");
}

#[test]
fn functions_that_the_kernel_does_not_reach_are_left_out() {
    let unreadable = "\n#ifdef POCL_DEVICE_ADDRESS_BITS\nfloat only_here(float x) { return _cl_sqrt(x); }\n#endif\n";
    is_rounding(&Scene::with_kernel(&format!("{unreadable}{WEIGHTED_SUM}"), ARGS), REGROUPED, "");
}

#[test]
fn a_source_that_clang_cannot_read_is_named_by_the_users_line() {
    let scene = Scene::with_kernel(&WEIGHTED_SUM.replace("0.37f", "_cl_sqrt(0.3f)"), ARGS);
    write_edited(&scene, REGROUPED);
    scene.exits(3, &format!("{AUTO} --source edited.cl")).says("kernel.cl:4:").says("_cl_sqrt");
}

const CALLER: &str = "
float blend(float x, float y);
kernel void k(global float *out) { int i = get_global_id(0); out[i] = blend(i + 1, i * i); }";
const CALLEE: &str = "float blend(float x, float y) { return x * 0.3f + y * 0.7f; }";

/// Links the two units, and then changes the one without the kernel.
fn check_linked(scene: &Scene, caller: &str, callee: &str) {
    scene.ok(&format!("clreplay capture -o c -- fresh {caller},{callee} 1024 z"));
    check_each([(REGROUPED, 0), (WRONG_WEIGHT, 1)], |([from, to], code)| {
        scene.write(
            "k.cl",
            CALLER.replace("float blend(float x, float y);", &format!("static {}", CALLEE.replace(from, to))),
        );
        scene.exits(code, &format!("{AUTO} --source k.cl")).says("times this kernel's rounding noise");
    });
}

fn with_two_units(runtime: Runtime) -> Scene {
    let scene = Scene::on(&[runtime]);
    scene.write("caller.cl", CALLER);
    scene.write("callee.cl", CALLEE);
    scene
}

#[test]
fn linked_sources() {
    check_linked(&with_two_units(Runtime::pocl()), "caller.cl", "callee.cl");
}

#[test]
fn a_source_that_is_linked_with_spirv() {
    need!(tool("llvm-spirv-15"), "llvm-spirv-15");
    let scene = with_two_units(need!(Runtime::intel(), "Intel's runtime"));
    compile_to_spirv(&scene, "callee", "");
    check_linked(&scene, "caller.cl", "callee.spv");
}

#[test]
fn spirv_needs_no_clang_however_it_was_compiled() {
    need!(tool("llvm-spirv-15"), "llvm-spirv-15");
    let intel = need!(Runtime::intel(), "Intel's runtime");
    check_each(["-O0 -g", "-O2 -cl-fast-relaxed-math"], |options| {
        let scene = Scene::on(std::slice::from_ref(&intel));
        scene.write("k.cl", WEIGHTED_SUM);
        compile_to_spirv(&scene, "k", options);
        scene.ok("clreplay run k.spv -o c --global 1024 --arg out=zeros:1024 --arg count=zeros:1024");

        write_edited(&scene, REGROUPED);
        scene.ok(&format!("CLREPLAY_CLANG=/nowhere {AUTO} --source edited.cl")).says("1 within tolerance");
    });
}

#[test]
fn sums_over_groups_and_atomic_sums() {
    let source = "kernel void k(global float *sums, global atomic_float *total) {
        int i = get_global_id(0);
        float x = as_float(0x3f800000 | (i * 2654435761u >> 9));
        sums[get_group_id(0)] = work_group_reduce_add(x);
        atomic_fetch_add(total + get_global_id(0) % 4, x);
    }";
    let flags = "--global 1024 --local 64 --arg sums=zeros:16 --arg total=zeros:4 --options -cl-std=CL3.0";
    let scene = with_kernel_on(need!(Runtime::intel(), "Intel's runtime"), source, flags);

    is_rounding(&scene, ["int i = get_global_id(0)", "int i = get_global_id(0) ^ 44"], "");
    is_a_bug(&scene, ["add(x)", "add(i == 9 ? x + 0.01f : x)"], "");
    is_a_bug(&scene, ["% 4, x", "% 4, i == 9 ? x + 0.1f : x"], "");
}

#[test]
fn variables_that_an_earlier_launch_has_set() {
    let source = format!("global float start = 7;{}", WEIGHTED_SUM.replace("7.0f", "start++ * 0 + 7"));
    let flags = "--global 1 --arg out=zeros:1 --arg count=5 --options -cl-std=CL2.0";
    let scene = with_kernel_on(need!(Runtime::intel(), "Intel's runtime"), &source, flags);
    is_rounding(&scene, ["out[i] = x * 0.3f + y * 0.7f", "out[i] = nextafter(x * 0.3f + y * 0.7f, 9)"], "");
}

#[test]
fn bytes_take_their_type_from_the_stores() {
    let source = "
        void put(global uchar *row, int at, float2 value) { vstore2(value, 0, (global float *)(row + at)); }
        kernel void k(global uchar *floats, global void *halves, global uchar *bytes) {
            int i = get_global_id(0);
            float x = (i + 1) * 0.37f, y = 9 / (i + 7.0f), sum = x * 0.3f + y * 0.7f;
            put(floats, 8 * i, sum);
            vstore_half(sum, i, (global half *)halves);
            bytes[i] = sum;
        }";
    let scene = Scene::new();
    scene.write("k.cl", source);
    scene.ok("clreplay capture -o c -- fresh k.cl 512 z z z");
    write_edited(&scene, WRONG_WEIGHT);

    let types = |flags| {
        let args = scene.exits(1, &format!("{AUTO} --source edited.cl --json {flags}")).args();
        args.iter().map(|arg| arg["type"].as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(types(""), ["float", "half", "uchar"]);
    assert_eq!(types("--type floats=uint"), ["uint", "half", "uchar"]);
}
