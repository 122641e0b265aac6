//! Real applications. `tests/apps/hashcat.sh` compiles for minutes, so it is left to be run by hand.

mod clang;

use crate::support::{Outcome, Runtime, Scene, note, tool};

fn script(application: &str) -> String {
    format!("sh $ROOT/tests/apps/{application}.sh")
}

/// Captures an application into `c`, and checks that each capture has its source and replays identically.
fn capture(scene: &Scene, application: &str) -> Outcome {
    let outcome = scene.ok(&format!("clreplay capture --unique -o c -- {}", script(application)));
    outcome.omits("device binary");
    scene.attempt("clreplay validate c --json").assert_all_identical();
    reads_as_clang_does(scene, application);
    outcome
}

/// Checks our reading of the programs in `c` against clang's.
fn reads_as_clang_does(scene: &Scene, application: &str) {
    need!(tool(clang::CLANG), clang::CLANG);
    let confirmed = clang::confirm_captures(&scene.path("c"));
    assert!(confirmed.params > 0, "{confirmed:?}");
    note(&format!("{application}: {confirmed:?}"));
}

/// Captures an application, and checks that it prints the same checksum as without clreplay, and that a harmless
/// change to its programs gives no warning.
fn captured_with_its_checksum(application: &str) -> Scene {
    let scene = Scene::new();
    let bare = scene.ok(&script(application));
    assert!(!bare.out.trim().is_empty(), "no checksum from {bare}");

    let captured = capture(&scene, application);
    scene.ok("clreplay validate c --strict -D UNUSED_MACRO");
    assert_eq!(captured.out, bare.out, "{captured}");
    scene
}

/// Checks that the captures differ on another vendor's runtime, and only by rounding.
fn differs_by_rounding_on_intel(scene: &Scene) {
    scene.switch_to(&[need!(Runtime::intel(), "Intel's runtime")]);
    scene.ok("clreplay validate c --tolerance auto --device 0 --strict").says("within tolerance");
}

#[test]
fn clblast_with_its_typedefs() {
    let scene = captured_with_its_checksum("clblast");
    scene.ok("sed 's/define MultiplyAdd(c,a,b) c += a \\* b/& * 1.001f/' c/*-Xaxpy*/kernel.cl > k.cl");

    let report = scene.exits(1, "clreplay validate c -k 'Xaxpy*' --source k.cl --json");
    assert_eq!(report.arg(1)["name"], "ygm");
    assert_eq!(report.arg(1)["type"], "float");
    scene.ok("clreplay validate c -k 'Xaxpy*' --source k.cl --atol 0.01");
    scene.exits(1, "clreplay validate c -k 'Xaxpy*' --source k.cl --tolerance auto").says("rounding noise");
}

/// Intel's compiler spoils the tile of the transposition unless the checks on it are written just so.
#[test]
fn clblasts_mutants_are_judged_on_intels_runtime() {
    let scene = Scene::new();
    scene.ok(&format!("clreplay capture -k TransposeMatrix -o c -- {}", script("clblast")));
    scene.switch_to(&[need!(Runtime::intel(), "Intel's runtime")]);
    scene.ok("clreplay coverage c --device 0 --strict --min-lines 100 --min-mutants 85");
}

#[test]
fn ffmpeg_across_vendors() {
    differs_by_rounding_on_intel(&captured_with_its_checksum("ffmpeg"));
}

/// It prints times, and no checksum.
#[test]
fn clpeak() {
    let scene = Scene::new();
    scene.ok(&script("clpeak"));
    capture(&scene, "clpeak").says("Kernel launch latency");
    // To time a launch, it does not bother to write the input.
    scene.ok("clreplay validate c").says("memory in `A` that the application never wrote");
}

#[test]
fn pyopencl_across_vendors() {
    differs_by_rounding_on_intel(&captured_with_its_checksum("pyopencl"));
}

#[test]
fn opencv_across_vendors() {
    differs_by_rounding_on_intel(&captured_with_its_checksum("opencv"));
}

#[test]
fn declarations_that_no_application_has_are_read_as_clang_does() {
    need!(tool(clang::CLANG), clang::CLANG);
    let source = include_str!("applications/declarations.cl");
    let confirmed = clang::confirm_source(source, "-cl-std=CL3.0");
    assert_eq!((confirmed.params, confirmed.types, confirmed.fields, confirmed.variables), (5, 2, 11, 6));
}
