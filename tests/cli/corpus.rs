//! Every case of the corpus: the application still succeeds, the capture holds the bytes that the application
//! verified, and the replay is identical.

use crate::support::{Runtime, Scene, files_under, note, tool};
use std::fs;

const PROGRAMS: [&str; 4] = ["cases", "memory", "programs", "order"];
const UNSUPPORTED: i32 = 77;

/// Returns the cases that the runtime can run, each captured into `c/<case>`.
fn check_corpus(scene: &Scene, runtime: &str, entrance: &str) -> Vec<String> {
    let (mut passed, mut skipped) = (Vec::new(), Vec::new());
    for program in PROGRAMS {
        for case in scene.ok(&format!("{program} --list")).out.lines() {
            let capture =
                format!("timeout 120 clreplay capture --entrance {entrance} -k target --count all -o c/{case}");
            let outcome = scene
                .attempt(&format!("mkdir -p want/{case} && EXPECT_DIR=$PWD/want/{case} {capture} -- {program} {case}"));
            if outcome.code == UNSUPPORTED {
                // Only the runtime may be the reason.
                scene.exits(UNSUPPORTED, &format!("{program} {case}"));
                skipped.push(case.to_owned());
                continue;
            }
            assert_eq!(outcome.code, 0, "{outcome}");
            scene.ok(&format!("clreplay export c/{case} --format raw -o raw"));
            let outputs = files_under(&scene.path("raw"))
                .into_iter()
                .filter(|path| path.to_string_lossy().ends_with(".after.bin"));
            let outputs: Vec<_> =
                outputs.map(|path| fs::read(path).unwrap()).filter(|bytes| bytes.len() < 1 << 20).collect();
            for wanted in files_under(&scene.path(format!("want/{case}"))) {
                let bytes = fs::read(&wanted).unwrap();
                assert!(
                    outputs.iter().any(|output| output.windows(bytes.len()).any(|window| window == bytes)),
                    "the capture lacks {wanted:?}"
                );
            }
            fs::remove_dir_all(scene.path("raw")).unwrap();
            passed.push(case.to_owned());
        }
    }
    let report = scene.ok("clreplay validate c --json");
    assert!(report.each("verdict").iter().all(|verdict| verdict == "identical"), "{report}");
    note(&format!(
        "{runtime}, {entrance}: {} cases pass; skipped for missing features: {}",
        passed.len(),
        skipped.join(" ")
    ));
    passed
}

fn check_c_exports(scene: &Scene, cases: impl Iterator<Item = String>) {
    for case in cases {
        let last = scene.names_in(&format!("c/{case}")).pop().unwrap();
        let export = scene.attempt(&format!("clreplay export c/{case}/{last} --format c -o x/{case}"));
        match case.as_str() {
            "usm_interior" | "usm_indirect" => assert_eq!(export.says("USM").code, 3),
            "global_variable" | "variable_accumulates" => assert_eq!(export.says("program-scope variables").code, 3),
            _ => {
                _ = scene.ok(&format!("make -s -C x/{case}/* CFLAGS='-Wall -Werror' && x/{case}/*/replay")).says("PASS")
            }
        }
    }
}

#[test]
fn on_pocl_as_a_layer_and_as_c_exports() {
    let scene = Scene::new();
    let passed = check_corpus(&scene, "PoCL", "layer");
    assert!(passed.len() >= 75, "{passed:?}");
    check_c_exports(&scene, passed.into_iter());
}

#[test]
fn on_pocl_as_a_stand_in() {
    assert!(check_corpus(&Scene::new(), "PoCL", "stand-in").len() >= 75);
}

#[test]
fn on_intel_through_both_entrances() {
    let scene = Scene::on(&[need!(Runtime::intel(), "Intel's runtime")]);
    need!(tool("llvm-spirv-15"), "llvm-spirv-15");
    let passed = check_corpus(&scene, "Intel", "both");
    let lacking: Vec<_> = scene
        .ok("cases --list")
        .out
        .lines()
        .filter(|case| !passed.iter().any(|name| name == case))
        .map(String::from)
        .collect();
    assert_eq!(lacking, [""; 0]);
    let beyond_pocl =
        |case: &String| ["usm", "spirv", "variable", "half", "image_2d_"].iter().any(|part| case.contains(part));
    check_c_exports(&scene, passed.into_iter().filter(beyond_pocl));
}

#[test]
fn on_oclgrind() {
    assert!(check_corpus(&Scene::on(&[need!(Runtime::oclgrind(), "Oclgrind")]), "Oclgrind", "both").len() >= 55);
}

/// `CLREPLAY_TEST_DRIVERS` lists the libraries of further drivers, separated by colons.
#[test]
fn on_other_drivers() {
    let Ok(drivers) = std::env::var("CLREPLAY_TEST_DRIVERS") else {
        return note("skipped on_other_drivers: CLREPLAY_TEST_DRIVERS is not set");
    };
    for driver in drivers.split(':') {
        for entrance in ["layer", "stand-in"] {
            assert!(!check_corpus(&Scene::on(&[Runtime(driver.into())]), driver, entrance).is_empty());
        }
    }
}

#[test]
fn two_platforms_in_one_process() {
    let scene = Scene::on(&[Runtime::pocl(), need!(Runtime::oclgrind(), "Oclgrind")]);
    scene.ok("clreplay capture --all -o c -- order every_device");
    let mut devices = scene.ok("clreplay validate c --strict --json").each("device");
    devices.dedup();
    assert_eq!(devices.len(), 2);
}

/// Under valgrind, with only those of its findings that have a frame of the layer on top of the driver's.
#[test]
fn the_layer_makes_no_memory_error() {
    let scene = Scene::on(&[need!(Runtime::oclgrind(), "Oclgrind")]);
    need!(tool("valgrind"), "valgrind");
    let cases: &[&str] = &["cases sub_overlap", "cases user_event_gate"];
    let every = PROGRAMS
        .map(|program| {
            scene
                .ok(&format!("{program} --list"))
                .out
                .lines()
                .map(|case| format!("{program} {case}"))
                .collect::<Vec<_>>()
        })
        .concat();
    for case in every.iter().filter(|case| crate::support::soaking() || cases.contains(&case.as_str())) {
        let valgrind = "valgrind -q --trace-children=no --num-callers=3 --log-file=findings";
        let outcome = scene.attempt(&format!("clreplay capture -k target --force -o c -- {valgrind} {case}"));
        assert!([0, UNSUPPORTED].contains(&outcome.code), "{outcome}");
        assert!(!scene.read("findings").contains("clreplay"), "{case}: {}", scene.read("findings"));
    }
}
