//! Conditions on the compiler's own macros: what is known, what stays in doubt, and what a compiler settles.

use crate::support::{declared_type, program, reflect};
use clreplay_compare::Type;
use clreplay_format::{Code, DeviceRecord, ParamKind, Program, Source};
use clreplay_reflect::Reflection;

/// A source in which the type `t` is `long` if a condition holds, and else `char`.
fn choice(condition: &str) -> String {
    format!("#if {condition}\ntypedef long t;\n#else\ntypedef char t;\n#endif\nkernel void k(global t *x) {{}}\n")
}

fn device() -> DeviceRecord {
    DeviceRecord {
        version: "OpenCL 3.0 Some".into(),
        extensions: "cl_khr_fp64 cl_khr_icd".into(),
        ..Default::default()
    }
}

/// Whether a condition holds on [`device`]. None if that is in doubt.
fn outcome(condition: &str, options: &str) -> Option<bool> {
    let reflection = Reflection::of(&program(&choice(condition), options), &device());
    Some(reflection.resolve("k", "t")?.size() == 8)
}

#[test]
fn the_standards_macros_are_known() {
    let conditions = [
        "defined(M_PI_F) && defined FLT_MAX && defined(CLK_LOCAL_MEM_FENCE) && defined(INFINITY)",
        "INT_MAX == 0x7fffffff && CHAR_BIT == 8 && FLT_MANT_DIG == 24",
        "cl_khr_fp64 && defined(M_PI) && defined(DBL_EPSILON)",
        "__OPENCL_VERSION__ == 300 && __OPENCL_C_VERSION__ >= CL_VERSION_1_2",
        "!defined(__FAST_RELAXED_MATH__) && !defined(__cplusplus) && !defined(__CUDACC__)",
        "!defined(_USE_DOUBLE) && !M_SIZE",
        "1 || __VENDOR__",
    ];
    for condition in conditions {
        assert_eq!(outcome(condition, ""), Some(true), "{condition}");
    }
}

#[test]
fn build_options_settle_some_macros() {
    assert_eq!(outcome("defined(__opencl_c_fp64) && __OPENCL_C_VERSION__ == 300", "-cl-std=CL3.0"), Some(true));
    assert_eq!(outcome("__FAST_RELAXED_MATH__", "-cl-fast-relaxed-math"), Some(true));
    assert_eq!(outcome("defined(__VENDOR__)", "-U __VENDOR__"), Some(false));
}

#[test]
fn what_is_up_to_the_compiler_is_in_doubt() {
    let conditions = [
        "__OPENCL_C_VERSION__ >= 200",
        "defined(__opencl_c_fp64)",
        "defined(__IMAGE_SUPPORT__)",
        "defined(FP_FAST_FMAF)",
        "defined(cl_khr_fp16)",
        "defined(cl_khr_icd)",
        "__NV_CL_C_VERSION == 120",
        "defined(__A__) && !defined(__B__) && __C__ == 7",
        "__has_feature(something)",
        "__has_include(<sys/types.h>)",
        "'\\n' == 10",
    ];
    for condition in conditions {
        assert_eq!(outcome(condition, ""), None, "{condition}");
    }
}

#[test]
fn a_doubt_carries_through_the_programs_own_macros() {
    let preludes = [
        "#define WIDE __VENDOR__\n",
        "#define WIDE defined(__VENDOR__)\n",
        "#ifdef __A__\n#ifdef __B__\n#define WIDE 1\n#endif\n#endif\n",
        "#ifdef __A__\n#define A 1\n#endif\n#ifdef __B__\n#define B 1\n#endif\n#define WIDE A && B\n",
        "#ifndef __VENDOR__\n#define __VENDOR__ 0\n#endif\n#define WIDE __VENDOR__\n",
    ];
    for prelude in preludes {
        assert_eq!(declared_type(&format!("{prelude}{}", choice("WIDE")), "t"), None, "{prelude}");
    }
}

#[test]
fn an_include_guard_and_a_branch_with_an_error_leave_no_doubt() {
    let sources = [
        "#ifndef __T_H__\n#define __T_H__\ntypedef long t;\n#else\ntypedef char t;\n#endif",
        "#ifdef __VENDOR__\ntypedef long t;\n#else\n#error unsupported\ntypedef char t;\n#endif",
    ];
    for source in sources {
        assert_eq!(declared_type(source, "t"), Type::builtin("long"), "{source}");
    }
}

#[test]
fn many_doubts_elsewhere_cost_no_type_and_no_question() {
    let mut source = String::from("typedef float t;\nkernel void k(global t *x) {\n");
    for vendor in 0..40 {
        source += &format!("#ifdef __VENDOR_{vendor}__\n*x = {vendor};\n#endif\n");
    }
    let program = program(&(source + "}"), "");
    let reflection = Reflection::of(&program, &device());

    assert_eq!(reflection.resolve("k", "t"), Type::builtin("float"));
    assert!(!reflection.may_have_other_variables());
    assert!(reflection.settled(&program, &device(), |_| panic!("the compiler was asked")).is_none());
}

#[test]
fn too_many_doubts_leave_nothing_sure() {
    let mut source: String = (0..300).map(|vendor| format!("#ifdef __VENDOR_{vendor}__\n#endif\n")).collect();
    source += "typedef float t; kernel void k(t x) {}";
    let reflection = reflect(&source, "");

    assert_eq!(reflection.resolve("k", "t"), None);
    assert_eq!(reflection.sure_params("k", 1), Some(vec![None]));
    assert!(reflection.may_have_other_variables());
}

#[test]
fn a_compilers_answer_settles_a_doubt() {
    let program = program(&choice("__VENDOR__ == 7"), "-DN=1 -cl-mad-enable");
    let settled = Reflection::of(&program, &device()).settled(&program, &device(), |probe| probe.kernels()).unwrap();

    assert_eq!(settled.resolve("k", "t"), Type::builtin("long"));
    let recorded: Vec<_> = settled.compiler().conditions["-cl-mad-enable"].keys().collect();
    assert_eq!(recorded, ["__VENDOR__ == 7", "defined(__VENDOR__)"]);
}

#[test]
fn a_probe_that_does_not_build_settles_nothing() {
    let program = program(&choice("defined(__VENDOR__)"), "");
    assert!(Reflection::of(&program, &device()).settled(&program, &device(), |_| Vec::new()).is_none());
}

#[test]
fn only_what_all_readings_agree_on_is_sure_of_a_parameter() {
    let source = "
        #ifdef __IMAGE_SUPPORT__
        kernel void k(global float *out, sampler_t s) {}
        #else
        kernel void k(global int *out, long width) {}
        #endif";
    let params = reflect(source, "").sure_params("k", 2).unwrap();

    let out = params[0].as_ref().unwrap();
    assert_eq!((out.name.as_deref(), out.type_name.as_deref(), out.kind), (Some("out"), None, ParamKind::Memory));
    assert_eq!(params[1], None);
}

#[test]
fn a_variable_in_doubt_counts_but_is_not_listed() {
    let reflection = reflect("int always;\n#ifdef __VENDOR__\nint perhaps;\n#endif", "");

    assert!(reflection.has_variables && reflection.may_have_other_variables());
    assert_eq!(reflection.variables().iter().map(|variable| &variable.name).collect::<Vec<_>>(), ["always"]);
}

#[test]
fn an_enqueue_in_doubt_is_neither_claimed_nor_ruled_out() {
    let reflection = reflect("void f() {\n#ifdef __opencl_c_device_enqueue\nenqueue_kernel(q);\n#endif\n}", "");
    assert!(!reflection.enqueues_kernels && reflection.may_enqueue_kernels());
}

#[test]
fn a_programs_own_function_is_no_enqueue() {
    assert!(!reflect("void enqueue_kernel(int n) {} void f() { enqueue_kernel(1); }", "").may_enqueue_kernels());
}

#[test]
fn a_source_in_utf_16_has_its_doubts_too() {
    let text = format!("\u{feff}{}", choice("defined(__VENDOR__)"));
    let source = Source::new(text.encode_utf16().flat_map(u16::to_le_bytes).collect());
    let reflection = Reflection::of(&Program { options: String::new(), code: Code::Source(source) }, &device());

    assert!(reflection.doubts_type("k", "t"));
}
