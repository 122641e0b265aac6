//! Dispatches that reach memory which nobody wrote.

use crate::support::{Outcome, Runtime, Scene};
use serde_json::json;

const MASK: &str = "out[i] = in[i] % 2 ? 255 : 0;";
const MASK_WITHOUT_ZEROS: &str = "if (in[i] % 2) out[i] = 255;";

fn kernel(out_type: &str, body: &str) -> String {
    format!(
        "kernel void k(global const int *in, global {out_type} *out, global int *spare) {{ int i = get_global_id(0); {body} }}"
    )
}

/// A capture of 64 work-items, in which nobody has written `out` or `spare`.
fn captured(out_type: &str, body: &str) -> Scene {
    let scene = Scene::new();
    capture(&scene, &kernel(out_type, body), "r f f");
    scene
}

fn capture(scene: &Scene, source: &str, buffers: &str) {
    scene.write("k.cl", source);
    scene.ok(&format!("clreplay capture -o c -- fresh k.cl 64 {buffers}"));
}

fn validate_as(scene: &Scene, exit: i32, source: &str, flags: &str) -> Outcome {
    scene.write("new.cl", source);
    scene.exits(exit, &format!("clreplay validate c --source new.cl {flags}"))
}

#[test]
fn a_lost_store_of_zero_is_different_and_no_tolerance_is_advised() {
    let outcome = validate_as(&captured("int", MASK), 1, &kernel("int", MASK_WITHOUT_ZEROS), "--json");
    let out = outcome.arg(1);
    assert_eq!((&out["verdict"], &out["mismatches"]), (&json!("different"), &json!(32)));
    assert_eq!((&out["places"][0]["at"], &out["passes_with"]), (&json!("out[0]"), &json!([])));
    outcome.says("a store is lost");
}

#[test]
fn a_lost_store_is_found_on_intel_and_on_oclgrind() {
    for runtime in [need!(Runtime::intel(), "Intel's runtime"), need!(Runtime::oclgrind(), "Oclgrind")] {
        let scene = Scene::on(&[runtime]);
        capture(&scene, &kernel("uchar", MASK), "r f f");
        validate_as(&scene, 1, &kernel("uchar", MASK_WITHOUT_ZEROS), "").says("a store is lost");
    }
}

#[test]
fn a_store_that_an_edit_inside_the_capture_loses_is_found() {
    let scene = captured("float", MASK);
    scene.edit("c/0000-k/kernel.cl", MASK, MASK_WITHOUT_ZEROS);
    scene.exits(1, "clreplay validate c --ulp 4").says("a store is lost");
}

#[test]
fn an_accepted_kernel_need_not_make_the_old_stores() {
    let scene = captured("int", MASK);
    scene.write("new.cl", kernel("int", MASK_WITHOUT_ZEROS));
    scene.ok("clreplay accept c --source new.cl");
    validate_as(&scene, 0, &kernel("int", "if (in[i] & 1) out[i] = 255;"), "--strict");
}

#[test]
fn tune_drops_a_candidate_that_loses_a_store() {
    let scene = captured("int", &format!("\n#if LAZY\n{MASK_WITHOUT_ZEROS}\n#else\n{MASK}\n#endif\n"));
    scene.ok("clreplay tune c -D LAZY=1 --local 8").says("wrong outputs");
}

#[test]
fn memory_that_neither_kernel_touches_is_no_fault() {
    validate_as(&captured("int", MASK), 0, &kernel("int", "out[i] = 255 * (in[i] & 1);"), "--strict");
}

#[test]
fn zeros_that_the_application_wrote_need_no_store() {
    let scene = Scene::new();
    capture(&scene, &kernel("int", MASK), "r z f");
    validate_as(&scene, 0, &kernel("int", MASK_WITHOUT_ZEROS), "--strict");
}

#[test]
fn a_store_into_padding_is_not_missed() {
    let by_lanes = "global float3 *at = out + i; at->x = 0; at->y = i; at->z = 0;";
    validate_as(&captured("float3", "out[i] = (float3)(0, i, 0);"), 0, &kernel("float3", by_lanes), "--strict");
}

#[test]
fn an_ignored_argument_may_lose_its_stores() {
    let scene = captured("int", "out[i] = 1; spare[i] = 0;");
    validate_as(&scene, 0, &kernel("int", "out[i] = 1;"), "--strict --ignore spare");
}

#[test]
fn a_kernel_that_only_clears_fresh_memory_is_not_like_an_empty_one() {
    let scene = captured("int", "out[i] = 0;");
    scene.ok("clreplay validate c --strict");
    validate_as(&scene, 1, &kernel("int", ""), "");
}

#[test]
fn a_result_that_depends_on_fresh_memory_is_a_warning_that_names_the_argument() {
    let scene = captured("int", "out[i] = in[i] + spare[i];");
    let outcome = scene.ok("clreplay validate c --json");
    assert_eq!(outcome.each("warning_names"), [json!(["reads_unwritten"])]);
    outcome.says("memory in `spare` that").assert_all_identical();
    scene.exits(1, "clreplay validate c --strict");
}

#[test]
fn a_factor_of_zero_does_not_hide_a_read() {
    captured("float", "out[i] = 0.0f * out[i] + in[i];").ok("clreplay validate c").says("memory in `out` that");
}

#[test]
fn a_copy_between_fresh_buffers_is_a_read() {
    captured("int", "out[i] = spare[i];").ok("clreplay validate c").says("memory in `spare` that");
}

#[test]
fn a_sum_that_loses_its_first_store_is_different() {
    let scene = captured("int", "out[i] = 0; for (int n = 0; n < 3; n++) out[i] += in[i + n];");
    let outcome = validate_as(&scene, 1, &kernel("int", "for (int n = 0; n < 3; n++) out[i] += in[i + n];"), "");
    outcome.says("memory in `out` that");
}

#[test]
fn a_read_that_the_captured_kernel_does_not_make_is_different() {
    let outcome = validate_as(&captured("int", "out[i] = in[i];"), 1, &kernel("int", "out[i] = in[i] + spare[i];"), "");
    outcome.says("memory in `spare` that").says("the captured kernel does not need that");
}

#[test]
fn a_crash_on_the_fill_is_that_warning_and_no_error() {
    let scene = captured("int", "out[i] = 1 + in[(long)spare[i] << 24];");
    let outcome = scene.ok("clreplay validate c");
    outcome.says("1 identical").says("memory in `spare` that").says("crash");
}

#[test]
fn a_hang_on_the_fill_is_that_warning_and_no_error() {
    let scene = Scene::new();
    capture(&scene, &kernel("int", "while (((volatile global int *)spare)[0]); out[i] = 1;"), "r z f");
    scene.ok("clreplay validate c --timeout 3").says("memory in `spare` that").says("timed out");
}

#[test]
fn appending_to_fresh_memory_in_another_order_is_no_fault() {
    let scene = Scene::new();
    capture(&scene, &kernel("int", "out[i] = 0x4100 + in[i]; spare[0] = 64;"), "r f z");
    let reversed = kernel("int", "out[63 - i] = 0x4100 + in[i]; spare[0] = 64;");
    validate_as(&scene, 0, &reversed, "--unordered out --strict");
}

fn remove_from_manifest(scene: &Scene, field: &str) {
    scene.python(&format!(
        "import json; path = 'c/0000-k/capture.json'; manifest = json.load(open(path))
del manifest['{field}']; json.dump(manifest, open(path, 'w'))"
    ));
}

#[test]
fn without_a_record_of_unwritten_memory_a_lost_store_is_a_warning() {
    let scene = captured("int", MASK);
    remove_from_manifest(&scene, "unwritten");
    validate_as(&scene, 0, &kernel("int", "out[i] = 255 * (in[i] & 1);"), "--strict");
    validate_as(&scene, 0, &kernel("int", MASK_WITHOUT_ZEROS), "").says("it relies on zeros in `out`");
}

#[test]
fn a_captured_program_that_cannot_be_asked_is_a_warning() {
    let scene = captured("int", MASK);
    remove_from_manifest(&scene, "original");
    scene.edit("c/0000-k/kernel.cl", MASK, MASK_WITHOUT_ZEROS);
    assert_eq!(scene.ok("clreplay validate c --json").each("warning_names"), [json!(["stores_unchecked"])]);
}

#[test]
fn a_read_that_shows_only_in_print_is_a_warning() {
    let scene = captured("int", r#"out[i] = 1; if (i == 0) printf("%d\n", spare[0]);"#);
    scene.ok("clreplay validate c").says("memory in `spare` that");
}

#[test]
fn a_read_that_shows_only_in_a_variable_is_a_warning() {
    let scene = Scene::on(&[need!(Runtime::intel(), "Intel's runtime")]);
    scene.write("k.cl", "global int kept;\n".to_owned() + &kernel("int", "out[i] = 1; kept = spare[0];"));
    scene.ok("OPTIONS=-cl-std=CL3.0 clreplay capture -o c -- fresh k.cl 1 r f f");
    scene.ok("clreplay validate c").says("memory in `spare` that");
}
