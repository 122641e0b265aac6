//! Real applications. `tests/apps/hashcat.sh` compiles for minutes, so it is left to be run by hand.

use crate::support::{Runtime, Scene};

/// Captures an application into `c`, and checks that it prints the same checksum as without clreplay.
fn captured(name: &str) -> Scene {
    let (scene, script) = (Scene::new(), format!("sh $ROOT/tests/apps/{name}.sh"));
    let bare = scene.ok(&script).out;
    let outcome = scene.ok(&format!("clreplay capture --unique -o c -- {script}"));
    assert!(outcome.omits("device binary").out == bare || name == "clpeak", "{outcome}");
    let report = scene.ok("clreplay validate c --json");
    assert!(report.each("verdict").iter().all(|verdict| verdict == "identical"), "{report}");
    scene
}

/// Fails exactly on another vendor's runtime, and passes with the tolerance that the report suggests.
fn passes_with_the_suggestion(scene: &Scene, types: &str) {
    scene.switch_to(&[need!(Runtime::intel(), "Intel's runtime")]);
    let exact = scene.exits(1, &format!("clreplay validate c {types}"));
    scene.ok(&format!("clreplay validate c {types} {}", exact.after("all that differ would pass with:")));
}

#[test]
fn clblast_with_its_typedefs() {
    let scene = captured("clblast");
    scene.ok("sed 's/define MultiplyAdd(c,a,b) c += a \\* b/& * 1.001f/' c/*-Xaxpy*/kernel.cl > k.cl");
    let report = scene.exits(1, "clreplay validate c -k 'Xaxpy*' --source k.cl --json");
    assert_eq!([&report.arg(1)["name"], &report.arg(1)["type"]], ["ygm", "float"]);
    scene.ok("clreplay validate c -k 'Xaxpy*' --source k.cl --atol 0.01");
}

#[test]
fn ffmpeg() {
    captured("ffmpeg");
}

#[test]
fn clpeak() {
    captured("clpeak");
}

#[test]
fn pyopencl_across_vendors() {
    passes_with_the_suggestion(&captured("pyopencl"), "");
}

#[test]
fn opencv_across_vendors() {
    passes_with_the_suggestion(&captured("opencv"), "--type '*_filter:dst=float'");
}
