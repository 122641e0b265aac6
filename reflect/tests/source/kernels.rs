//! The signatures of kernels, and what a program does that bears on a replay.

use crate::support::reflect;
use clreplay_compare::Type;
use clreplay_format::ParamKind;
use clreplay_reflect::{Reflection, element_name};

/// A kernel `k` that is hidden behind macros, conditions and attributes.
fn disguised_kernel() -> Reflection {
    let source = "
        #if PRECISION == 32 && defined(WIDE)
        typedef float real;
        #else
        typedef double real;
        #endif
        #define CAT(a, b) a ## b
        #define VECTOR(t, n) CAT(t, n)
        #define KERNEL(name, ...) __kernel __attribute__((reqd_work_group_size(8, 1, 1))) void name(__VA_ARGS__)
        KERNEL(k, const __global real *restrict x, /* not, this */ local VECTOR(int, WIDE) *tile, \\
               unsigned long n, __read_only image2d_t picture, sampler_t s) { x[0] = native_sin(1.0f); }";
    reflect(source, "-D PRECISION=32 -DWIDE=4")
}

#[test]
fn signatures_come_through_macros_conditions_and_attributes() {
    let reflection = disguised_kernel();

    let mut found = Vec::new();
    for param in &reflection.kernel("k").unwrap().params {
        found.push((param.name.as_deref().unwrap(), param.type_name.as_deref().unwrap(), param.kind));
    }

    let expected = [
        ("x", "real*", ParamKind::Memory),
        ("tile", "int4*", ParamKind::Local),
        ("n", "ulong", ParamKind::Value),
        ("picture", "image2d_t", ParamKind::Image),
        ("s", "sampler_t", ParamKind::Sampler),
    ];
    assert_eq!(found, expected);
}

#[test]
fn the_build_options_choose_between_typedefs() {
    assert_eq!(disguised_kernel().resolve("k", "real"), Type::builtin("float"));
}

#[test]
fn a_native_function_is_noted_as_imprecise() {
    assert!(disguised_kernel().imprecise.contains("native_sin"));
}

#[test]
fn a_kernel_is_no_variable() {
    assert!(!disguised_kernel().has_variables);
}

#[test]
fn writable_variables_outlive_a_dispatch() {
    for source in ["global uint n = 1;", "uint n[4];", "void f() { static global int calls; }"] {
        assert!(reflect(source, "").has_variables, "{source}");
    }
}

#[test]
fn variables_have_their_types_and_say_whether_they_can_be_named() {
    let source = "extern int theirs; short pair[2]; short pair[2]; void f() { if (1) { static float sum = 0; } }";
    let reflection = reflect(source, "");

    let mut found = Vec::new();
    for variable in reflection.variables() {
        found.push(format!("{} {} {}", variable.name, variable.ty.as_ref().unwrap(), variable.can_be_named));
    }
    assert_eq!(found, ["pair short[2] true", "sum float false"]);
}

#[test]
fn constants_prototypes_and_types_are_no_variables() {
    let source = "constant int t[] = {1}; const sampler_t s = 0; int f(int); struct s { int a; };";
    assert!(!reflect(source, "").has_variables);
}

#[test]
fn drivers_spellings_of_a_type_agree() {
    for spelling in ["uint4*", "const __global uint4 *", "unsigned int __attribute__((ext_vector_type(4)))*"] {
        assert_eq!(element_name(spelling), "uint4");
    }
}
