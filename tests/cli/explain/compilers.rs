//! When a compiler is to blame, and when the source only seems to say so.

use super::{Cause, ON_64_NUMBERS, captured_on, kernel};
use crate::support::{Runtime, Scene};

/// Line 5 stands for a fault of Intel's optimizer.
fn miscompiled(first_line: &str) -> String {
    let planted = "#if defined(__OPTIMIZE__) && defined(cl_intel_subgroups)\na += i == 7;\n#endif";
    kernel("int", &format!("{first_line}\n{planted}\nx[i] = a;"))
}

/// The cause on Intel's runtime for a capture from PoCL, which is still there.
fn beside_pocl(intel: Runtime, source: &str, flags: &str) -> Cause {
    let scene = Scene::with_kernel(source, flags);
    scene.switch_to(&[Runtime::pocl(), intel]);
    Cause::of(&scene, 1, "--device Intel")
}

#[test]
fn a_clean_kernel_that_passes_without_optimization_blames_this_compiler() {
    let intel = need!(Runtime::intel(), "Intel's runtime");
    need!(Runtime::oclgrind(), "Oclgrind");
    beside_pocl(intel, &miscompiled("int a = 3 * x[i];"), ON_64_NUMBERS)
        .is("compiler")
        .has("wrong", "replay")
        .has("line", 5);
}

#[test]
fn the_baseline_may_be_the_wrong_side() {
    let intel = need!(Runtime::intel(), "Intel's runtime");
    need!(Runtime::oclgrind(), "Oclgrind");
    let scene = captured_on(&intel, &miscompiled("int a = 3 * x[i];"), ON_64_NUMBERS);
    scene.switch_to(&[Runtime::pocl(), intel]);
    Cause::of(&scene, 1, "--device pocl").is("compiler").has("wrong", "capture");
}

#[test]
fn a_signed_overflow_clears_the_compiler() {
    let intel = need!(Runtime::intel(), "Intel's runtime");
    beside_pocl(intel, &miscompiled("int a = x[i] + INT_MAX;"), ON_64_NUMBERS).is("unknown").says("overflows");
}

#[test]
fn a_kernel_that_could_not_be_checked_for_races_blames_no_compiler() {
    let intel = need!(Runtime::intel(), "Intel's runtime");
    let scene = Scene::with_kernel(&miscompiled("int a = 3 * x[i];"), ON_64_NUMBERS);
    scene.switch_to(&[intel]);
    scene
        .exits(1, "CLREPLAY_OCLGRIND=nowhere clreplay validate c --explain")
        .says("cause: unknown")
        .says("not checked for");
}

#[test]
fn a_macro_of_the_device_is_traced_past_rounding_and_through_a_loop_to_its_line() {
    let intel = need!(Runtime::intel(), "Intel's runtime");
    let source = "float4 slope(float v) {
        float4 sum = 0;
        for (int j = 0; j < 5; j++) {
            sum.x += sin(v + j + 1e-4f) - sin(v + j);
            if (j == 3 && v == 37) sum.y = __clang_major__;
        }
        return sum;
    }
    kernel void k(global const float *x, global float *y) {
        const int count = 2;
        float4 both[count];
        both[1] = slope(x[get_global_id(0)]);
        vstore4(both[1], 63 - get_global_id(0), y);
    }";
    let cause = beside_pocl(intel, source, &format!("{ON_64_NUMBERS} --arg y=zeros:256"));
    cause.is("unknown").has("line", 5).says("work-item 37").says("__clang_major__");
}

#[test]
fn a_fault_is_not_blamed_for_what_a_macro_has_changed_before() {
    let intel = need!(Runtime::intel(), "Intel's runtime");
    let body = "int a = __clang_major__;\nvolatile int two[2] = { 0, 0 };\nint unused = two[i % 3];\nx[i] = a;";
    beside_pocl(intel, &kernel("int", body), ON_64_NUMBERS).is("unknown").has("line", 3).says("out of bounds");
}

#[test]
fn a_broken_promise_of_restrict_clears_the_compiler() {
    let intel = need!(Runtime::intel(), "Intel's runtime");
    let body = "global int *restrict one = x + i, *restrict other = x + i + x[i] / 64;
        *one = 1; *other = 2; *other += *one;";
    beside_pocl(intel, &kernel("int", body), ON_64_NUMBERS).is("unknown").says("without `restrict`");
}
