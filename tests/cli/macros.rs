//! What depends on the macros of a device's compiler.

use crate::support::{Runtime, Scene, check_each};
use crate::types::CHOSEN_TYPE;
use serde_json::Value;

fn manifest(scene: &Scene, capture: &str) -> Value {
    serde_json::from_str(&scene.read(&format!("{capture}/capture.json"))).unwrap()
}

/// Makes a capture like one of version 1, which has no record of the compiler.
fn forget_the_compiler(scene: &Scene, capture: &str) {
    let mut manifest = manifest(scene, capture);
    manifest.as_object_mut().unwrap().remove("compiler").unwrap();
    scene.write(&format!("{capture}/capture.json"), manifest.to_string());
}

#[test]
fn a_field_behind_a_built_in_macro_is_compared() {
    let source = "
        typedef struct {
            char a;
        #ifdef M_PI_F
            char b;
        #endif
            float c;
        } s;
        kernel void k(global s *p) { p->b = 1; }";
    let scene = Scene::with_kernel(source, "--global 1 --arg p=zeros:1");
    scene.edit("k.cl", "b = 1", "b = 99");

    scene.exits(1, "clreplay validate c --source k.cl").says("p[0].b");
}

#[test]
fn diff_has_the_type_that_the_captured_compiler_chose() {
    let scene = Scene::new();
    scene.ok("VALUE=1 clreplay capture -o a -- macros type_by_vendor_macro");
    scene.ok("VALUE=1.0625 clreplay capture -o b -- macros type_by_vendor_macro");

    assert_eq!(scene.exits(1, "clreplay diff a b --rtol 0.01 --json").arg(0)["type"], "double");
    scene.ok("clreplay diff a b --rtol 0.1");
}

/// The captures `c` and `d`, whose numbers of a type that the compiler chose differ by one.
fn two_runs_of_a_chosen_type() -> Scene {
    let scene = Scene::with_kernel(CHOSEN_TYPE, "--global 1 --arg x=0");
    scene.edit("k.cl", "7", "8");
    scene.ok("clreplay run k.cl -o d --global 1 --arg x=0");
    scene
}

#[test]
fn run_records_what_the_compiler_chose() {
    two_runs_of_a_chosen_type().ok("clreplay diff c d --int-tol 1");
}

#[test]
fn a_chosen_type_is_exact_without_a_record_or_a_device() {
    let scene = two_runs_of_a_chosen_type();
    forget_the_compiler(&scene, "c/0000-k");
    forget_the_compiler(&scene, "d/0000-k");

    scene.exits(1, "clreplay diff c d --int-tol 9 --ulp 9");
}

#[test]
fn the_captured_device_makes_up_for_a_missing_record() {
    let scene = two_runs_of_a_chosen_type();
    forget_the_compiler(&scene, "c/0000-k");

    scene.ok("clreplay validate c --source k.cl --int-tol 1");
}

/// Writes the bits of 1.0f, and one more on Intel's runtime. PoCL has no `cl_khr_fp16`, and Intel's runtime has.
const ONE_MORE_ON_INTEL: &str = "
    #ifdef cl_khr_fp16
    #define BITS 0x3f800001
    #else
    #define BITS 0x3f800000
    #endif
    kernel void k(global number *x) { *(global uint *)x = BITS; }";

#[test]
fn a_type_that_differs_between_the_devices_has_no_tolerance() {
    let intel = need!(Runtime::intel(), "Intel's runtime");
    let choices = [
        "#ifdef cl_khr_fp16\ntypedef int number;\n#else\ntypedef float number;\n#endif",
        "#ifdef cl_khr_fp16\n#define number int\n#else\n#define number float\n#endif",
    ];
    check_each(choices, |choice| {
        let scene = Scene::with_kernel(&format!("{choice}{ONE_MORE_ON_INTEL}"), "--global 1 --arg x=0");
        scene.switch_to(std::slice::from_ref(&intel));

        let report = scene.exits(1, "clreplay validate c --ulp 9 --int-tol 9 --json");
        assert_eq!(report.each("verdict"), ["different"]);
    });
}

#[test]
fn a_macro_that_chooses_no_type_costs_none_and_is_not_recorded() {
    let intel = need!(Runtime::intel(), "Intel's runtime");
    let source = "
        #if __NV_CL_C_VERSION >= 120
        #define UNROLL _Pragma(\"unroll\")
        #endif
        typedef float number;
        kernel void k(global number *x) { *x = N; }";
    let scene = Scene::with_kernel(source, "-D N=1.0f --global 1 --arg x=0");
    assert_eq!(manifest(&scene, "c/0000-k")["compiler"], Value::Null);

    scene.switch_to(&[intel]);
    scene.ok("clreplay validate c -D N=1.0000001f --ulp 1 --device cpu --strict");
}

fn sampler_is_recorded_and_replayed(scene: &Scene, case: &str) {
    scene.ok(&format!("clreplay capture -o c -- macros {case}"));

    assert!(manifest(scene, "c/0000-target")["launch"]["args"][2]["binding"]["sampler"].is_object());
    scene.attempt("clreplay validate c --strict --json").assert_all_identical();
}

#[test]
fn a_sampler_behind_a_macro_is_recorded() {
    sampler_is_recorded_and_replayed(&Scene::new(), "sampler_behind_macro");
}

/// PoCL 3.1 crashes on such a kernel with no tool attached.
#[test]
fn a_sampler_behind_a_typedef_is_recorded() {
    let scene = Scene::on(&[need!(Runtime::intel(), "Intel's runtime")]);
    sampler_is_recorded_and_replayed(&scene, "sampler_behind_typedef");
}

#[test]
fn a_variable_behind_a_feature_macro_is_restored_for_each_run() {
    let scene = Scene::on(&[need!(Runtime::intel(), "Intel's runtime")]);
    scene.ok("clreplay capture -k target -o c -- macros variable_behind_macro");

    scene.attempt("clreplay validate c --repeat 2 --json").assert_all_identical();
}

#[test]
fn device_side_enqueue_behind_a_feature_macro_is_named() {
    let scene = Scene::on(&[need!(Runtime::intel(), "Intel's runtime")]);
    scene.attempt("clreplay capture -o c -- macros enqueue_compiled_in");

    assert_eq!(manifest(&scene, "c/0000-target")["unsupported"][0], "its program uses device-side enqueue");
}

#[test]
fn an_enqueue_and_a_variable_that_are_compiled_out_do_not_count() {
    let scene = Scene::on(&[need!(Runtime::intel(), "Intel's runtime")]);
    scene.ok("clreplay capture -o c -- macros enqueue_compiled_out");

    assert_eq!(manifest(&scene, "c/0000-target")["program_variables"], Value::Null);
    scene.attempt("clreplay validate c --strict --json").assert_all_identical();
}
