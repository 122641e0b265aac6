//! `clreplay.toml`, and mistakes in it.

use crate::gate::{BLUR, GATE, project};
use crate::support::{Scene, check_each};

/// A rule that is about the second of the project's two kernels only.
const THRESHOLD_RULE: &str = "[[kernel]]\nname = 'threshold'\nsource = 'kernels/blur.cl'\nargs.mask.int_tol = 0";

/// The example project, with more lines at the end of its configuration.
fn project_with(lines: &str) -> Scene {
    let scene = project();
    let original = scene.read("clreplay.toml");
    scene.write("clreplay.toml", format!("{original}\n{lines}\n"));
    scene
}

#[test]
fn mistakes_are_named() {
    let cases = [
        ("upl = 3", "upl"),
        ("rtol = -1", "line 13"),
        ("args.src = { type = 'float[' }", "is no type"),
        ("[[kernel]]\nname = 'gone'\nsource = 'a.cl'", "`gone`"),
    ];
    check_each(cases, |(lines, words)| {
        project_with(lines).exits(2, GATE).says("clreplay.toml").says(words);
    });
}

#[test]
fn a_tolerance_that_matches_nothing_is_a_warning() {
    check_each(["[[kernel]]\nname = 'gone'\nulp = 1", "args.gone.ulp = 1"], |lines| {
        let scene = project_with(lines);
        scene.ok("clreplay validate baseline --device cpu").says("`gone`");
        scene.exits(1, GATE);
    });
}

#[test]
fn a_rule_for_a_kernel_that_is_left_out_is_no_mistake() {
    let scene = project_with(THRESHOLD_RULE);
    let lines = [
        &format!("{GATE} -k blur"),
        &format!("{GATE} --shard 1/2"),
        "cd baseline/0000-blur && clreplay validate . --device cpu --strict",
    ];
    check_each(lines, |line| {
        scene.ok(line);
    });
}

#[test]
fn a_missing_configuration_is_named() {
    project_with(THRESHOLD_RULE).exits(2, &format!("{GATE} --config absent.toml")).says("absent.toml");
}

#[test]
fn a_missing_source_is_named() {
    let scene = project_with(THRESHOLD_RULE);
    scene.ok(&format!("rm {BLUR}"));
    scene.exits(2, GATE).says("blur.cl");
}
