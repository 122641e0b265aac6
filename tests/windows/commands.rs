//! Each command, on the README's example.

use crate::files::files_under;
use crate::scene::{Scene, in_repository};
use std::fs;

const SOURCE: &str = "examples/blur/kernels/blur.cl";

/// The example's kernels, of which `blur` is captured in the folder of that name.
fn blur() -> Scene {
    let scene = Scene::new();
    scene.copy_in(&in_repository("examples/blur/kernels"), "examples/blur/kernels");
    scene.ok(r"clreplay capture -k blur -o blur -- app").says("captured 1 dispatch in blur");
    scene
}

fn lose_a_column(scene: &Scene) {
    scene.edit(SOURCE, "dx <= RADIUS", "dx < RADIUS");
}

#[test]
fn quick_the_readmes_example() {
    let scene = blur();
    scene.ok("clreplay inspect blur").says("2  int width = 128");
    scene.ok("clreplay validate blur").says("passed 1 dispatch: 1 identical");

    let validate = r"clreplay validate blur --source examples\blur\kernels\blur.cl";
    scene.edit(SOURCE, "int dy = -RADIUS; dy <= RADIUS; dy++", "int dy = RADIUS; dy >= -RADIUS; dy--");
    scene.exits(1, validate).says("add --tolerance auto");
    scene.ok(&format!("{validate} --tolerance auto")).says("1 within tolerance");

    lose_a_column(&scene);
    let judged = scene.exits(1, &format!("{validate} --tolerance auto --type dst=float[96][128] --html report.html"));
    judged.says("times this kernel's rounding noise");
    assert!(scene.read("report.html").contains("data:image"));
    scene.exits(1, &format!("{validate} --explain")).says(r"cause: source at examples\blur\kernels\blur.cl:7");
}

#[test]
fn quick_accept_replaces_the_baseline_that_the_gate_has_failed() {
    let scene = blur();
    scene.ok("clreplay validate blur --app app");
    lose_a_column(&scene);
    scene.exits(1, "clreplay validate blur --app app");

    scene.ok("clreplay accept blur --app app");
    scene.attempt("clreplay validate blur --json --app app").assert_all_identical();
    assert!(scene.read("blur/0000-blur/kernel.cl").contains("dx < RADIUS"));
}

#[test]
fn a_capture_is_replaced_updated_and_compared() {
    let scene = blur();
    scene.ok("clreplay capture --all -o new -- app");
    scene.ok("clreplay capture --all --force -o new -- app");
    scene.ok("clreplay diff blur new -k blur");

    lose_a_column(&scene);
    scene.ok("clreplay capture --all --update -o new -- app");
    scene.exits(1, "clreplay diff blur new -k blur").says("dx < RADIUS");
    scene.attempt("clreplay validate new -j 2 --json --junit junit.xml").assert_all_identical();
}

#[test]
fn kernels_are_timed_and_tuned() {
    let scene = blur();
    assert!(scene.ok("clreplay devices").out.starts_with("0: "));
    scene.ok("clreplay profile -- app").says("blur");
    scene.ok("clreplay bench blur").says("blur");
    scene.ok("clreplay tune blur").says("dropped 0");
}

#[test]
fn a_capture_is_exported_in_each_format() {
    let scene = Scene::new();
    scene.captures("-- situations plain");
    for format in ["raw", "npy", "c", "oclgrind", "intel"] {
        scene.ok(&format!("clreplay export c --format {format} -o as-{format}"));
        assert!(files_under(&scene.path(&format!("as-{format}"))).len() > 1, "{format}");
    }
    scene.attempt("clreplay validate as-intel --json").assert_all_identical();
}

#[test]
fn faults_and_coverage_are_placed_in_the_users_files() {
    let scene = blur();
    scene.ok("clreplay coverage blur --lcov lines.info --mutants");
    assert!(scene.read("lines.info").contains(r"SF:examples\blur\kernels\blur.cl"));

    scene.write("inc/put.h", "\r\nvoid put(global int *a) { a[get_global_id(0) + 1] = 1; }\r\n");
    scene.write("k.cl", "#include \"inc\\put.h\"\r\nkernel void k(global int *a) { if (a[0] < 9) put(a); }\r\n");
    scene.ok("clreplay run k.cl --global 4 --arg a=zeros:5 -o c");
    scene.edit("c/0000-k/include/0/inc/put.h", "+ 1", "+ 2");
    let finding = &scene.exits(1, "clreplay check c --json").each("findings")[0][0];
    assert_eq!((&finding["kind"], &finding["line"]), (&"out_of_bounds".into(), &2.into()));
    assert!(scene.path(finding["file"].as_str().unwrap()).is_file(), "{finding}");

    scene.ok("clreplay check -- app");
}

#[test]
fn a_failure_is_reduced() {
    let scene = Scene::new();
    scene.write("k.cl", "kernel void k(global int *a) {\n    int unused = a[1];\n    a[0] = N;\n}\n");
    scene.ok("clreplay run k.cl -D N=1 --global 1 --arg a=zeros:64 -o c");
    scene.ok("clreplay reduce c -D N=2 -o small");
    assert!(!scene.read("small/0000-k/kernel.cl").contains("unused"));
}

#[test]
fn what_a_kernel_prints_is_shown_without_carriage_returns() {
    let scene = Scene::new();
    scene.write("k.cl", r#"kernel void k(global int *a) { printf("one\ntwo\n"); a[0] = 1; }"#);
    scene.ok("clreplay run k.cl --global 1 --arg a=zeros:1").says("one\ntwo\n");
}

#[test]
fn without_clang_the_error_says_how_to_get_it() {
    let scene = blur();
    scene.exits(3, "CLREPLAY_CLANG=absent clreplay coverage blur").says("winget install LLVM.LLVM");
}

#[test]
fn quick_intels_dumps_are_read_with_the_line_ends_of_windows() {
    let scene = Scene::new();
    let replays = "Intel/CLIntercept_Dump/app.exe/Replay";
    scene.copy_in(&in_repository("tests/fixtures/intel-dumps/complete/sampler_mirror"), replays);
    for file in files_under(&scene.path(replays)) {
        if file.extension().is_some_and(|extension| extension == "txt") {
            fs::write(&file, fs::read_to_string(&file).unwrap().replace('\n', "\r\n")).unwrap();
        }
    }

    scene.ok("clreplay import Intel -o c");
    scene.attempt("clreplay validate c Intel --json").assert_all_identical();
    assert!(clreplay_engine::intel_dump_folder().unwrap().ends_with(r"Intel\CLIntercept_Dump"));
}
