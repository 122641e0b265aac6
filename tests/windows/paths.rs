//! The paths of Windows, in options, in directives, in manifests and on the command line.

use crate::cases::check_each;
use crate::corpus::keep_for_linux;
use crate::scene::{SCALE, Scene, in_repository};
use std::fs;

#[test]
fn quick_headers_are_gathered_under_names_that_linux_finds() {
    let scene = Scene::new();
    let far = scene.path("far away");
    scene.write("inc/Sub/One.h", "#pragma once\n#include \"..\\two.h\"\nconstant uint one = 1;\n");
    scene.write("inc/Sub/three.h", "#define THREE 3\n");
    scene.write("inc/TWO.H", "#define TWO 2\n");
    scene.write("far away/four.h", "#define FOUR 4\n");
    scene.write("far away/five.h", "#define FIVE 5\n");

    let names = [r"Sub\One.h", "sub/ONE.H", r"SUB\\three.h", "four.h", &far.join("five.h").display().to_string()];
    let directives = names.map(|name| format!("#include \"{name}\"\r\n")).concat();
    scene.write("k.cl", format!("{directives}#define FACTOR (one + TWO + THREE + FOUR + FIVE + SIX)\n{SCALE}"));
    scene.write("options.txt", format!(r#"-I .\inc\\ -DSIX=6 -I "{}""#, far.display()));
    scene.ok("clreplay capture -o c -- situations from_files");

    fs::remove_dir_all(scene.path("inc")).unwrap();
    fs::remove_dir_all(far).unwrap();
    scene.attempt("clreplay validate c --json").assert_all_identical();
    assert!(!scene.read("c/0000-target/kernel.cl").contains('\\'));
    keep_for_linux(&scene, "c", "headers");
}

#[test]
fn quick_a_path_in_a_manifest_never_names_a_drive_a_stream_or_a_device() {
    let scene = Scene::new();
    check_each(
        ["C:x", "C:/x", r"\\\\server\\x", "kernel.cl:stream", "nul", "include/con.h", ".. /x", "DATA/x"],
        |path| {
            scene.copy_in(&in_repository("tests/fixtures/format-v1/sub_overlap/0000-target"), "c");
            scene.edit("c/capture.json", "\"kernel.cl\"", &format!("\"{path}\""));
            scene.exits(2, "clreplay inspect c").says("capture.json").says("the path");
        },
    );
}

#[test]
fn a_capture_may_lie_at_a_long_path() {
    let scene = Scene::with_program(&format!("#include <a.h>\n{SCALE}"), "-I .");
    scene.write("a.h", "#define FACTOR 2");
    let folder = ["ünïcödé".repeat(10).as_str(); 5].join("\\");

    scene.ok(&format!("clreplay capture -o {folder} -- situations from_files"));
    scene.write(&format!("{folder}/clreplay.toml"), "[[kernel]]\nname = \"target\"\ndefine = [\"i=j\"]\n");
    scene.attempt(&format!("clreplay validate {folder} --json")).assert_all_identical();

    scene.write("a.h", "#define FACTOR 3");
    scene.ok(&format!("clreplay accept {folder} --source k.cl"));
    scene.ok(&format!("clreplay export {folder} --format c -o {folder}-export"));
    scene.ok(&format!("clreplay capture --force -o {folder} -- situations from_files"));
}

#[test]
fn captures_of_released_versions_validate() {
    let scene = Scene::new();
    scene.copy_in(&in_repository("tests/fixtures/format-v1"), "old");
    scene.ok("clreplay validate old").says("passed 7 dispatches");
}
