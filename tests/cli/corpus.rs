//! Every case of the corpus: the application still succeeds, the capture holds the bytes that the application
//! verified, and the replay is identical.

use crate::support::{Failures, Runtime, Scene, check_each, files_under, note, skip, soaking, tool};
use std::{env, fs};

const PROGRAMS: [&str; 4] = ["cases", "memory", "programs", "order"];
/// A case's exit code when the runtime lacks a feature that it needs.
const UNSUPPORTED: i32 = 77;
/// The one case that saves no verified bytes.
const SAVES_NOTHING: &str = "shared_queue";

#[derive(Debug)]
struct Case {
    program: &'static str,
    name: String,
}

impl Case {
    fn line(&self) -> String {
        format!("{} {}", self.program, self.name)
    }
}

fn all_cases(scene: &Scene) -> Vec<Case> {
    let mut cases = Vec::new();
    for program in PROGRAMS {
        let names = scene.ok(&format!("{program} --list")).out;
        assert!(!names.is_empty(), "{program} lists no case");
        cases.extend(names.lines().map(|name| Case { program, name: name.into() }));
    }
    cases
}

/// Captures a case into `c/<name>`, with the bytes that it verified in `want/<name>`. Returns whether the runtime can
/// run it.
fn capture(scene: &Scene, case: &Case, entrance: &str) -> bool {
    let name = &case.name;
    let capture = format!("timeout 120 clreplay capture --entrance {entrance} -k target --count all -o c/{name}");
    scene.ok(&format!("mkdir -p want/{name}"));

    let outcome = scene.attempt(&format!("EXPECT_DIR=$PWD/want/{name} {capture} -- {}", case.line()));
    if outcome.code == UNSUPPORTED {
        // Only the runtime may be the reason.
        scene.exits(UNSUPPORTED, &case.line());
        return false;
    }
    assert_eq!(outcome.code, 0, "{outcome}");
    true
}

/// The outputs of a case's captures, without those that are too large to search.
fn recorded_outputs(scene: &Scene, name: &str) -> Vec<Vec<u8>> {
    scene.ok(&format!("rm -rf raw && clreplay export c/{name} --format raw -o raw"));
    let files = files_under(&scene.path("raw"));
    let outputs = files.iter().filter(|path| path.to_string_lossy().ends_with(".after.bin"));
    outputs.map(|path| fs::read(path).unwrap()).filter(|bytes| bytes.len() < 1 << 20).collect()
}

fn assert_holds_the_verified_bytes(scene: &Scene, name: &str) {
    let outputs = recorded_outputs(scene, name);
    let verified = files_under(&scene.path(format!("want/{name}")));
    assert!(!verified.is_empty() || name == SAVES_NOTHING, "{name} saved no verified bytes");

    for path in verified {
        let bytes = fs::read(&path).unwrap();
        let mut windows = outputs.iter().flat_map(|output| output.windows(bytes.len()));
        assert!(windows.any(|window| window == bytes), "the capture lacks {path:?}");
    }
}

/// Checks every case, and returns the names of those that the runtime can run.
fn check_corpus(scene: &Scene, runtime: &str, entrance: &str) -> Vec<String> {
    let mut failures = Failures::default();
    let mut captured = Vec::new();
    let mut skipped = Vec::new();
    for case in all_cases(scene) {
        failures.check(&case.line(), || {
            if capture(scene, &case, entrance) {
                assert_holds_the_verified_bytes(scene, &case.name);
                captured.push(case.name.clone());
            } else {
                skipped.push(case.name.clone());
            }
        });
    }
    failures.check("of replaying them all", || scene.attempt("clreplay validate c --json").assert_all_identical());
    failures.assert_none();

    let skipped = skipped.join(" ");
    note(&format!("{runtime}, {entrance}: {} cases pass; skipped for missing features: {skipped}", captured.len()));
    captured
}

/// What the C export says of a case that it cannot express.
fn export_refusal(name: &str) -> Option<&'static str> {
    match name {
        "global_variable" | "variable_accumulates" => Some("program-scope variables"),
        _ => None,
    }
}

fn check_c_export(scene: &Scene, name: &str) {
    let last = scene.names_in(&format!("c/{name}")).pop().unwrap();
    let export = format!("clreplay export c/{name}/{last} --format c -o x/{name}");
    if let Some(refusal) = export_refusal(name) {
        scene.exits(3, &export).says(refusal);
        return;
    }
    scene.ok(&export);
    scene.ok(&format!("make -s -C x/{name}/* CFLAGS='-Wall -Werror' && x/{name}/*/replay")).says("PASS");
}

/// Checks the C export of each case that the runtime can run, and returns their number.
fn check_c_exports(scene: &Scene, cases: Vec<Case>, entrance: &str) -> usize {
    let mut checked = 0;
    check_each(cases, |case| {
        if capture(scene, &case, entrance) {
            check_c_export(scene, &case.name);
            checked += 1;
        }
    });
    checked
}

#[test]
fn on_pocl_as_a_layer() {
    let passed = check_corpus(&Scene::new(), "PoCL", "layer");
    assert!(passed.len() >= 75, "{passed:?}");
}

#[test]
fn on_pocl_as_a_stand_in() {
    let passed = check_corpus(&Scene::new(), "PoCL", "stand-in");
    assert!(passed.len() >= 75, "{passed:?}");
}

#[test]
fn on_pocl_as_c_exports() {
    let scene = Scene::new();
    let checked = check_c_exports(&scene, all_cases(&scene), "layer");
    assert!(checked >= 75, "{checked}");
}

#[test]
fn on_intel_through_both_entrances() {
    let scene = Scene::on(&[need!(Runtime::intel(), "Intel's runtime")]);
    need!(tool("llvm-spirv-15"), "llvm-spirv-15");
    let passed = check_corpus(&scene, "Intel", "both");

    let required = all_cases(&scene).into_iter().filter(|case| case.program == "cases");
    let lacking: Vec<_> = required.map(|case| case.name).filter(|name| !passed.contains(name)).collect();
    assert_eq!(lacking, [""; 0]);
}

#[test]
fn on_intel_as_c_exports_of_what_pocl_lacks() {
    const BEYOND_POCL: [&str; 5] = ["usm", "spirv", "variable", "half", "image_2d_"];
    let scene = Scene::on(&[need!(Runtime::intel(), "Intel's runtime")]);
    need!(tool("llvm-spirv-15"), "llvm-spirv-15");

    let mut cases = all_cases(&scene);
    cases.retain(|case| BEYOND_POCL.iter().any(|part| case.name.contains(part)));
    let checked = check_c_exports(&scene, cases, "both");
    assert!(checked >= BEYOND_POCL.len(), "{checked}");
}

#[test]
fn on_oclgrind() {
    let scene = Scene::on(&[need!(Runtime::oclgrind(), "Oclgrind")]);
    let passed = check_corpus(&scene, "Oclgrind", "both");
    assert!(passed.len() >= 55, "{passed:?}");
}

/// `CLREPLAY_TEST_DRIVERS` lists the libraries of further drivers, separated by colons.
#[test]
fn on_other_drivers() {
    let Ok(drivers) = env::var("CLREPLAY_TEST_DRIVERS") else {
        return skip("CLREPLAY_TEST_DRIVERS");
    };
    let cases = drivers.split(':').flat_map(|driver| [(driver, "layer"), (driver, "stand-in")]);
    check_each(cases, |(driver, entrance)| {
        let scene = Scene::on(&[Runtime(driver.into())]);
        assert!(!check_corpus(&scene, driver, entrance).is_empty());
    });
}

#[test]
fn two_platforms_in_one_process() {
    let scene = Scene::on(&[Runtime::pocl(), need!(Runtime::oclgrind(), "Oclgrind")]);
    scene.ok("clreplay capture --all -o c -- order every_device");

    let mut devices = scene.ok("clreplay validate c --strict --json").each("device");
    devices.dedup();
    assert_eq!(devices.len(), 2);
}

/// Of valgrind's findings, only those count that have a frame of the layer on top of the driver's.
#[test]
fn the_layer_makes_no_memory_error() {
    const VALGRIND: &str = "valgrind -q --trace-children=no --num-callers=3 --log-file=findings";
    const SAMPLE: [&str; 2] = ["cases sub_overlap", "cases user_event_gate"];
    let scene = Scene::on(&[need!(Runtime::oclgrind(), "Oclgrind")]);
    need!(tool("valgrind"), "valgrind");

    let mut lines = SAMPLE.map(String::from).to_vec();
    if soaking() {
        lines = all_cases(&scene).iter().map(Case::line).collect();
    }

    let mut captured = 0;
    check_each(lines, |line| {
        let outcome = scene.attempt(&format!("clreplay capture -k target --force -o c -- {VALGRIND} {line}"));
        assert!([0, UNSUPPORTED].contains(&outcome.code), "{outcome}");
        if outcome.code == 0 {
            captured += 1;
        }

        let findings = scene.read("findings");
        assert!(!findings.contains("clreplay"), "{findings}");
    });
    assert!(captured > 0, "Oclgrind ran none of the cases");
}
