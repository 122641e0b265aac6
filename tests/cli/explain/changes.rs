//! The edit, the option or the group size that matters.

use super::{Cause, ON_64_NUMBERS, captured_on, kernel};
use crate::support::{Runtime, Scene};

/// Intel's runtime builds quickly.
fn quick_runtime() -> Runtime {
    Runtime::intel().unwrap_or_else(Runtime::pocl)
}

/// A capture of one body, with another in `k.cl`.
fn edited(ty: &str, old: &str, new: &str) -> Scene {
    let scene = captured_on(&quick_runtime(), &kernel(ty, old), ON_64_NUMBERS);
    scene.write("k.cl", kernel(ty, new));
    scene
}

#[test]
fn a_bug_is_told_from_a_new_name_and_from_an_edit_in_two_places() {
    let scene = edited(
        "int",
        "int s = 3 * x[i];\nint u = i;\ns ^= 3;\nu += s;\nx[i] = u - 1;",
        "// Now with a comment.\nint sum = 3 * x[i];\nint u = i - 1;\nsum ^= 2;\nu += sum;\nx[i] = u;",
    );
    Cause::of(&scene, 1, "--source k.cl").is("source").has("file", "k.cl").has("line", 6);
}

#[test]
fn a_bug_is_told_from_an_edit_that_only_rounds_otherwise() {
    let scene = edited("float", "float a = x[i] / 3;\nx[i] = a + 1;", "float a = x[i] * (1.0f / 3);\nx[i] = a + 2;");
    Cause::of(&scene, 1, "--source k.cl").is("source").has("line", 4);
}

#[test]
fn an_edit_that_only_rounds_otherwise_is_rounding() {
    let scene = edited("float", "x[i] = x[i] / 3;", "x[i] = x[i] * (1.0f / 3);");
    Cause::of(&scene, 1, "--source k.cl").is("rounding").has("line", 3);
}

#[test]
fn an_edit_in_a_header_is_found_there() {
    let scene = Scene::on(&[quick_runtime()]);
    scene.write("k.cl", format!("#include \"step.h\"\n{}", kernel("int", "x[i] += STEP;")));
    scene.write("step.h", "#define UNUSED 1\n#define STEP 1\n");
    scene.ok(&format!("clreplay run k.cl -o c {ON_64_NUMBERS}"));
    scene.edit("step.h", " 1", " 2");
    Cause::of(&scene, 1, "--source k.cl").is("source").has("file", "step.h").has("line", 2);
}

#[test]
fn an_edit_inside_the_capture_is_found_there() {
    let scene = captured_on(&quick_runtime(), &kernel("int", "x[i] += 1;"), ON_64_NUMBERS);
    scene.edit("c/0000-k/kernel.cl", "+= 1", "+= 2");
    Cause::of(&scene, 1, "").is("source").has("file", "c/0000-k/kernel.cl").has("line", 3);
}

#[test]
fn an_edit_to_the_program_of_another_run_is_found_in_the_file_that_has_its_text() {
    let scene = edited("int", "x[i] += 1;", "x[i] += 2;");
    scene.ok(&format!("clreplay run k.cl -o today {ON_64_NUMBERS}"));
    Cause::of(&scene, 1, "--programs-from today").is("source").has("file", "k.cl").has("line", 3);
}

#[test]
fn an_edit_that_does_not_build_is_found() {
    let scene = edited("int", "int s = x[i];\nx[i] = s + 2;", "int s = 1 * x[i];\nx[i] = s + two;");
    Cause::of(&scene, 3, "--source k.cl").is("source").has("line", 4).says("does not build");
}

#[test]
fn an_edit_that_crashes_is_named_with_the_fault_that_it_brings_in() {
    let scene = edited("int", "long at = i;\nx[at] = 1;", "long at = i * 10000000000;\nx[at] = 1;");
    Cause::of(&scene, 3, "--source k.cl").is("source").has("line", 3).says("out of bounds at k.cl:4");
}

#[test]
fn a_fault_that_the_capture_has_too_is_not_blamed_for_an_edit() {
    let reads_before = "int unused = ((volatile global int *)x)[i == 0 ? -1 : i];";
    let scene = edited("int", &format!("{reads_before}\nx[i] += 1;"), &format!("{reads_before}\nx[i] += 2;"));
    Cause::of(&scene, 1, "--source k.cl").is("source").has("line", 4).never_says("brings in");
}

#[test]
fn only_the_option_that_matters_is_named() {
    let scene = captured_on(&quick_runtime(), &kernel("int", "x[i] += A;"), &format!("{ON_64_NUMBERS} -DA=1 -DB=1"));
    Cause::of(&scene, 1, "-DA=2 -DB=2 -DC").is("options").says("-DA=1 to -DA=2").never_says("-DB").never_says("-DC");
}

#[test]
fn another_local_size_passes_if_the_kernel_does_not_mind() {
    let scene = captured_on(&quick_runtime(), &kernel("int", "x[i] += 1;"), ON_64_NUMBERS);
    scene.ok("clreplay validate c --local auto");
}

#[test]
fn the_local_size_is_told_from_an_option() {
    let scene = captured_on(&quick_runtime(), &kernel("int", "x[i] = get_local_id(0);"), ON_64_NUMBERS);
    Cause::of(&scene, 1, "--local 8 -DC").is("group_size").says("from 16 to 8");
}
