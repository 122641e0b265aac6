//! What `validate` compares, and its verdicts, warnings and errors.

use crate::support::{Scene, check_each};
use serde_json::json;

const TARGET_SOURCE: &str = "c/0000-target/kernel.cl";

/// A capture of 1007 bytes of output, whose kernel now gets the last one wrong.
fn wrong_last_byte() -> Scene {
    let scene = Scene::with_case("cases odd_size");
    scene.edit(TARGET_SOURCE, "; }", "; if (get_global_id(0) == 1006) out[1006]++; }");
    scene
}

#[test]
fn the_last_byte_of_an_odd_sized_buffer_counts() {
    let outcome = wrong_last_byte().exits(1, "clreplay validate c");
    outcome.says("1 of 1007 elements differ").says("out[1006]").says("kernel.cl was edited");
}

#[test]
fn bytes_behind_the_last_whole_element_get_no_tolerance() {
    wrong_last_byte().exits(1, "clreplay validate c --type out=float --ulp 1000000 --atol 1e30");
}

#[test]
fn inputs_are_compared_whatever_const_claims() {
    let scene = Scene::with_case("cases plain");
    scene.edit(TARGET_SOURCE, "; }", "; if (i == 9) ((global uint *)in)[9] = 0; }");

    let report = scene.exits(1, "clreplay validate c --json");
    assert_eq!(report.arg(0)["verdict"], "different");
    assert_eq!(report.arg(1)["verdict"], "identical");
}

#[track_caller]
fn assert_differs_outside_the_arguments(scene: &Scene) {
    let report = scene.exits(1, "clreplay validate c --json");
    assert!(report.args().iter().any(|arg| arg["index"].is_null() && arg["verdict"] == "different"), "{report}");
}

#[test]
fn memory_in_front_of_a_pointer_is_compared() {
    let scene = Scene::with_case("cases svm_interior");
    scene.edit(TARGET_SOURCE, "; }", "; out[-3] = 1; }");
    assert_differs_outside_the_arguments(&scene);
}

#[test]
fn memory_behind_stored_pointers_is_compared() {
    let scene = Scene::with_case("cases svm_list");
    scene.edit(TARGET_SOURCE, "factor = factor * 31", "node->value ^= !i && !node->next, factor = factor * 31");
    assert_differs_outside_the_arguments(&scene);
}

#[test]
fn json_has_the_promised_fields_and_md5sums_digests() {
    let source = "kernel void k(global float *x) { x[get_global_id(0)] += 1; }";
    let scene = Scene::with_kernel(source, "--global 4 --arg x=0,1,3,-1");
    scene.edit("c/0000-k/kernel.cl", "+= 1", "+= get_global_id(0) < 2 ? 1 : 1.5f");
    scene.ok("clreplay export c --format raw -o raw");
    let md5sum = scene.ok("md5sum raw/*/arg0.after.bin").out;

    let dispatch = scene.exits(1, "clreplay validate c --hash md5 --json").dispatches().remove(0);
    let fields = [
        ("/path", json!("c/0000-k")),
        ("/kernel", json!("k")),
        ("/error", json!(null)),
        ("/warnings", json!([])),
        ("/args/0/index", json!(0)),
        ("/args/0/name", json!("x")),
        ("/args/0/type", json!("float")),
        ("/args/0/verdict", json!("different")),
        ("/args/0/expected_hash", json!(md5sum[..32])),
        ("/args/0/mismatches", json!(2)),
        ("/args/0/max_ulp", json!(0x3f00_0000)),
        ("/args/0/max_abs", json!(0.5)),
        ("/args/0/max_rel", json!("inf")),
    ];
    check_each(fields, |(field, value)| assert_eq!(dispatch.pointer(field), Some(&value)));
}

/// Copies of one capture in `set`: `a` crashes, `b` hangs, `d` does not build, and `e` is sound.
fn faulty_set() -> Scene {
    let scene = Scene::with_case("cases plain");
    let faults =
        [("a", "out[(ulong)in[0] << 16] = 1;"), ("b", "while (((volatile global uint *)in)[0]);"), ("d", "nonsense;")];
    for (name, code) in faults {
        scene.ok(&format!("mkdir -p set && cp -r c/0000-target set/{name}"));
        scene.edit(&format!("set/{name}/kernel.cl"), "out[i] =", &format!("{code} out[i] ="));
    }
    scene.ok("cp -r c/0000-target set/e");
    scene
}

#[test]
fn a_crash_a_hang_or_a_build_failure_is_one_verdict() {
    let report = faulty_set().exits(3, "clreplay validate set --timeout 1 --json");
    assert_eq!(report.each("verdict"), ["error", "error", "error", "identical"]);
    report.says("SIGSEGV").says("timed out").says("nonsense");
}

#[test]
fn damage_outranks_the_build_failure_of_another_capture() {
    let scene = faulty_set();
    scene.ok("rm set/e/data/*");
    scene.exits(2, "clreplay validate set/d set/e");
}

#[test]
fn damage_outranks_the_build_failure_of_the_same_capture() {
    let scene = faulty_set();
    scene.ok("rm set/d/data/*");
    scene.exits(2, "clreplay validate set/d").says("is missing");
}

#[test]
fn an_empty_folder_is_never_a_pass() {
    let scene = Scene::with_case("cases plain");
    scene.ok("mkdir empty");
    check_each(["clreplay validate empty", "clreplay validate c empty"], |line| {
        scene.exits(4, line);
    });
}

#[test]
fn a_kernel_name_that_matches_nothing_is_never_a_pass() {
    Scene::with_case("cases plain").exits(4, "clreplay validate c -k target -k tagret").says("there are: target");
}

#[test]
fn a_missing_path_is_named() {
    Scene::on(&[]).exits(2, "clreplay validate absent").says("absent");
}

#[test]
fn senseless_flags_are_refused() {
    let scene = Scene::with_case("cases plain");
    let cases = [
        "--rtol -1",
        "--atol nan",
        "--outliers 1",
        "--shard 0/2",
        "--shard 3/2",
        "--repeat 0",
        "--type nope=float",
        "--type out=nope",
        "--type 'out=uint[2000]'",
    ];
    check_each(cases, |flags| {
        scene.exits(2, &format!("clreplay validate c {flags}"));
    });
}

#[test]
fn a_dispatch_that_changes_nothing_is_a_warning() {
    let scene = Scene::with_case("scenes recycled");
    scene.ok("clreplay validate c").says("changed no memory");
    scene.exits(1, "clreplay validate c --strict");
}

/// A capture in `c` whose kernel and arguments have the names of built-in functions, which PoCL renames.
fn built_in_names() -> Scene {
    let source = "kernel void rotate(global int *length, int step) { *length += step; }";
    Scene::with_kernel(source, "-k rotate --global 1 --arg length=1 --arg step=2")
}

/// The same dispatch in `again`, as the layer captures it.
fn built_in_names_through_the_layer() -> Scene {
    let scene = built_in_names();
    scene.ok("clreplay capture -k rotate -o again -- clreplay validate c");
    scene
}

#[test]
fn names_of_built_in_functions_stay_as_declared_in_run() {
    built_in_names().ok("clreplay inspect c/0000-rotate").says("int step = 2").omits("_cl_");
}

#[test]
fn names_of_built_in_functions_stay_as_declared_in_a_report() {
    let scene = built_in_names_through_the_layer();
    scene.ok("clreplay validate again");

    scene.edit("k.cl", "+=", "-=");
    scene.exits(1, "clreplay validate again --source k.cl").says("length[0]").omits("_cl_");
}

#[test]
fn the_c_export_finds_a_kernel_with_the_name_of_a_built_in_function() {
    let scene = built_in_names_through_the_layer();
    scene.ok("clreplay export again --format c -o x && make -s -C x/* && x/*/replay").says("PASS");
}

fn seven_captures() -> Scene {
    let scene = Scene::new();
    scene.ok("clreplay capture --all -o c -- scenes sequence");
    scene
}

#[test]
fn shards_cover_the_set_once() {
    let scene = seven_captures();
    let mut paths = Vec::new();
    for shard in 1..=3 {
        paths.extend(scene.ok(&format!("clreplay validate c --shard {shard}/3 --json")).each("path"));
    }
    paths.sort_by_key(ToString::to_string);

    assert_eq!(paths.len(), 7);
    assert_eq!(paths, scene.ok("clreplay validate c c/0001-scale --json").each("path"));
}

#[test]
fn an_empty_shard_passes() {
    seven_captures().ok("clreplay validate c --shard 9/9").says("0 dispatches");
}
