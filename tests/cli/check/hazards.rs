//! Each kind of fault in many forms, on two vendors' compilers.

use super::LAUNCH;
use crate::support::{Runtime, Scene, check_each};
use toml::{Table, Value};

fn edited(source: &str, edit: &Value) -> String {
    let [from, to] = [0, 1].map(|index| edit[index].as_str().unwrap());
    assert!(source.contains(from), "{source} lacks {from}");
    source.replacen(from, to, 1)
}

fn check_hazard(runtime: &Runtime, kind: &str, checks: &str, hazard: &Value) {
    let source = hazard["source"].as_str().unwrap();
    let kind = hazard.get("kind").map_or(kind, |own| own.as_str().unwrap());
    let scene = Scene::on(std::slice::from_ref(runtime));
    scene.write("faulty.cl", source);
    scene.write("fixed.cl", edited(source, &hazard["fix"]));
    let launch = hazard.get("run").map_or(LAUNCH, |flags| flags.as_str().unwrap());
    scene.ok(&format!("clreplay run fixed.cl -o c {launch}"));

    let check = format!("clreplay check c --only {checks} --strict --json --source");
    let report = scene.exits(1, &format!("{check} faulty.cl"));
    let findings = report.each("findings")[0].as_array().unwrap().clone();
    let line = 1 + source.lines().position(|line| line.ends_with("// here")).unwrap();
    let found: Vec<_> = findings.iter().map(|one| format!("{} {}:{}", one["kind"], one["file"], one["line"])).collect();
    assert_eq!(found, [format!("\"{kind}\" \"faulty.cl\":{line}")], "{report}");
    report.says(hazard["says"].as_str().unwrap());

    assert_eq!(scene.ok(&format!("{check} fixed.cl")).each("verdict"), ["clean"]);
}

fn check_hazards(runtime: Runtime, kind: &str, checks: &str) {
    let all: Table = include_str!("hazards.toml").parse().unwrap();
    let hazards = all[kind].as_table().unwrap();
    check_each(hazards.keys(), |name| check_hazard(&runtime, kind, checks, &hazards[name]));
}

#[test]
fn accesses_out_of_bounds_on_pocl() {
    check_hazards(Runtime::pocl(), "out_of_bounds", "bounds,nan");
}

#[test]
fn accesses_out_of_bounds_on_intel() {
    check_hazards(need!(Runtime::intel(), "Intel's runtime"), "out_of_bounds", "bounds,nan");
}

#[test]
fn makers_of_nans_on_pocl() {
    check_hazards(Runtime::pocl(), "nan", "nan");
}

#[test]
fn makers_of_nans_on_intel() {
    check_hazards(need!(Runtime::intel(), "Intel's runtime"), "nan", "nan");
}

#[test]
fn values_never_set_on_pocl() {
    check_hazards(Runtime::pocl(), "uninitialized", "bounds,uninitialized");
}

#[test]
fn values_never_set_on_intel() {
    check_hazards(need!(Runtime::intel(), "Intel's runtime"), "uninitialized", "bounds,uninitialized");
}

#[test]
fn races() {
    need!(Runtime::oclgrind(), "Oclgrind");
    check_hazards(Runtime::pocl(), "race", "races,uninitialized");
}

#[test]
fn barriers_that_some_miss() {
    need!(Runtime::oclgrind(), "Oclgrind");
    check_hazards(Runtime::pocl(), "barrier_divergence", "races,barriers");
}

#[test]
fn misaligned_accesses() {
    need!(Runtime::oclgrind(), "Oclgrind");
    check_hazards(Runtime::pocl(), "misaligned", "bounds,barriers");
}

fn check_sound_kernel(runtime: Runtime, options: &str) {
    let scene = Scene::on(&[runtime]);
    scene.write("k.cl", include_str!("sound.cl"));
    scene
        .ok(&format!("clreplay run k.cl -o c {LAUNCH} --arg records=zeros:64 --arg tile=local:16 --options={options}"));
    scene.ok("clreplay check c --strict").says("1 clean").says("NaNs are made at kernel.cl:32, and reach no output");
}

#[test]
fn a_sound_kernel_is_clean_on_pocl() {
    need!(Runtime::oclgrind(), "Oclgrind");
    check_sound_kernel(Runtime::pocl(), "-cl-std=CL1.1");
}

#[test]
fn a_sound_kernel_with_generic_pointers_is_clean_on_intel() {
    need!(Runtime::oclgrind(), "Oclgrind");
    check_sound_kernel(need!(Runtime::intel(), "Intel's runtime"), "-cl-std=CL2.0");
}
