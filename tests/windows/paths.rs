//! The paths of Windows, in options, in directives, in manifests and on the command line.

use crate::cases::check_each;
use crate::corpus::keep_for_linux;
use crate::files::files_under;
use crate::scene::{SCALE, Scene, in_repository};
use std::fs;
use std::process::{Command, Stdio};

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
    let factor = "#if __has_include(\"sub\\THREE.h\")\n#define FACTOR (one + TWO + THREE + FOUR + FIVE + SIX)\n#endif";
    scene.write("k.cl", format!("{directives}{factor}\n{SCALE}"));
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

#[test]
fn the_next_step_is_quoted_for_cmd() {
    let scene = Scene::new();
    scene.ok("clreplay capture -- situations plain").says(r"next: clreplay validate captures\001");
    scene.ok(r"clreplay capture -o a&b\ -- situations plain").says(r#"next: clreplay validate "a&b\\""#);
}

#[test]
fn a_folder_in_the_rules_matches_in_any_case() {
    let scene = Scene::new();
    scene.captures("-- situations plain");
    scene.write("clreplay.toml", "[[kernel]]\r\nfolder = 'C\\0000-T*'\r\ndefine = ['FACTOR=4']\r\n");
    scene.exits(1, "clreplay validate c");
}

#[test]
fn saved_arrays_have_files_of_their_own_whatever_the_arguments_are_called() {
    let scene = Scene::new();
    scene.write("k.cl", "kernel void k(global int *A, global int *a, global int *aux) { *A = 1; *a = 2; *aux = 3; }");
    scene.ok("clreplay run k.cl --global 1 --arg A=zeros:1 --arg a=zeros:1 --arg aux=zeros:1 --save s");

    let mut values: Vec<_> = files_under(&scene.path("s")).iter().map(|file| fs::read(file).unwrap()[128]).collect();
    values.sort();
    assert_eq!(values, [1, 2, 3]);
}

#[test]
fn a_capture_in_which_a_shell_stands_is_replaced() {
    let scene = Scene::new();
    scene.captures("-- situations plain");
    let mut shell = Command::new("cmd")
        .current_dir(scene.path("c/0000-target"))
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .spawn()
        .unwrap();

    scene.captures("-- cases local_arg").says("another program holds the folder");
    scene.ok("clreplay validate c/0000-target.2");
    drop(shell.stdin.take());
    shell.wait().unwrap();
}
