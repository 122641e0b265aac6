//! Failures that leave no outputs.

use super::{if_optimized, number, planted, planted_in, reduce, reduced_source};
use crate::support::{Runtime, Scene};

#[test]
fn a_crash_keeps_its_signal_and_gets_the_outputs_of_a_reference() {
    let scene =
        planted(need!(Runtime::intel(), "Intel's CPU runtime"), &if_optimized("if (value >= 0) __builtin_trap();"));
    let reduction = reduce(&scene, "c --source faulty.cl");

    assert_eq!(reduction["failure"], "crash");
    assert_eq!(
        reduced_source(&scene),
        "kernel void k(void) {\n#ifdef __OPTIMIZE__\n    __builtin_trap();\n#endif\n}\n"
    );
    scene.exits(3, "clreplay validate small").says("SIGILL");
    scene.ok("clreplay validate small --options -cl-opt-disable");
}

#[test]
fn a_crash_that_is_the_kernels_own_is_reduced_and_called_so() {
    let scene = planted(need!(Runtime::intel(), "Intel's CPU runtime"), "count[i + 40000000000] = 1;");
    let outcome = scene.ok("clreplay reduce c --source faulty.cl -o small --budget 3000");

    outcome.says("need not be a fault of the driver: check finds out of bounds on line 2");
    assert_eq!(reduced_source(&scene), "kernel void k(global int *count) {\n    count[40000000000] = 1;\n}\n");
    scene.exits(3, "clreplay validate small").says("SIGSEGV");
    scene.ok("clreplay export small --format c -o x && cat x/*/README.md").says("SIGSEGV").says("out of bounds");
}

#[test]
fn a_hang_still_outlasts_the_time_out() {
    let source = "kernel void k(volatile global int *flag, global int *out) { out[get_global_id(0)] = 1;\nFAULT\n}";
    let intel = need!(Runtime::intel(), "Intel's CPU runtime");
    let scene =
        planted_in(intel, source, "--global 1 --arg flag=0 --arg out=0", &if_optimized("while (*flag == 0) {}"));
    let reduction = reduce(&scene, "c --source faulty.cl --timeout 2");

    assert_eq!(reduction["failure"], "hang");
    assert!(!reduced_source(&scene).contains("out"));
    scene.exits(3, "clreplay validate small --timeout 1").says("timed out");
}

#[test]
fn a_build_that_fails_on_one_side_keeps_its_error_and_passes_on_the_other() {
    let scene = planted(need!(Runtime::intel(), "Intel's CPU runtime"), &if_optimized("value += missing[i];"));
    let reduction = reduce(&scene, "c --source faulty.cl");

    assert_eq!(reduction["failure"], "build");
    assert!(number(&reduction["after"]["lines"]) <= 7, "{}", reduced_source(&scene));
    scene.exits(3, "clreplay validate small").says("undeclared identifier 'missing'");
    scene.ok("clreplay validate small --options -cl-opt-disable");
}

#[test]
fn a_build_that_fails_everywhere_gains_no_other_error_and_passes_nowhere() {
    let scene = planted(Runtime::pocl(), "value = value + missing;");
    let reduction = reduce(&scene, "c --source faulty.cl");

    assert_eq!(reduction["warning_names"][0], "no_reference");
    assert!(number(&reduction["after"]["lines"]) <= 4, "{}", reduced_source(&scene));
    let log = scene.exits(3, "clreplay validate small").out;
    assert_eq!(log.matches("error: ").count(), 1, "{log}");
    scene.exits(2, "clreplay validate small -D missing=1").says("nothing to compare with");
}

#[test]
fn a_compiler_that_crashes_gets_its_line_out_of_a_header() {
    let scene = Scene::on(&[need!(Runtime::intel(), "Intel's CPU runtime")]);
    scene.write("knobs.h", "#define VALUE 3\n#ifdef DIE\n#pragma clang __debug crash\n#endif\n");
    scene.write("k.cl", "#include \"knobs.h\"\nkernel void k(global int *o) { o[get_global_id(0)] = VALUE; }");
    scene.ok("clreplay run k.cl --global 16 --arg o=zeros:16 -o c");

    assert_eq!(reduce(&scene, "c -D DIE")["failure"], "build");
    assert_eq!(reduced_source(&scene), "#pragma clang __debug crash\n\nkernel void k(void) {}\n");
    scene.exits(3, "clreplay validate small").says("crashed");
}

#[test]
fn a_source_that_cannot_be_expanded_loses_whole_lines() {
    let scene = planted(need!(Runtime::intel(), "Intel's CPU runtime"), "#error not for this device");
    reduce(&scene, "c --source faulty.cl");

    let source = reduced_source(&scene);
    assert!(source.contains("#error not for") && source.lines().count() <= 3, "{source}");
}
