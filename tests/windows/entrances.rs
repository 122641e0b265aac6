//! Getting into applications, and into the processes that they start.

use crate::cases::check_each;
use crate::files::{entries_of, files_under};
use crate::scene::{Scene, outcome_of, programs};
use std::fs;
use std::os::windows::process::CommandExt;
use std::process::Command;

#[test]
fn quick_an_elevated_application_is_reached_by_injection_and_nothing_is_left() {
    let scene = Scene::new();
    scene.write("app/own.exe", fs::read(programs().join("situations.exe")).unwrap());

    scene.captures(r"-v -- app\own plain").says("entered as a stand-in").omits("warning");
    assert_eq!(entries_of(&scene.path("c")), [scene.path("c").join("0000-target")]);
    scene.ok("clreplay inspect c").says(" own,");
    assert_eq!(files_under(&scene.path("app")).len(), 1);
    assert!(scene.litter().is_empty());
}

#[test]
fn quick_an_ordinary_application_takes_the_loaders_layer_and_is_recorded_once() {
    let scene = Scene::new();
    check_each(["layer", "both"], |entrance| {
        let captured = scene.captures(&format!("-v --all --entrance {entrance} -- situations not_elevated"));
        captured.says("entered as a loader's layer").says("captured 1 dispatch ").omits("entered as a stand-in");
    });
}

#[test]
fn a_loader_that_comes_late_or_twice_is_reached() {
    let scene = Scene::new();
    check_each(["dlopen_app", "visitor", "delayed plain", "situations plugin", "importer"], |application| {
        scene.captures(&format!("-- {application}")).omits("warning");
    });
}

#[test]
fn children_are_reached_however_they_are_started() {
    let scene = Scene::new();
    check_each(["through_shell", "outside_the_job", "suspended", "with_own_environment", "left_behind"], |way| {
        scene.captures(&format!("-- situations child_{way}")).omits("warning");
    });
}

#[test]
fn quick_a_batch_file_in_the_working_folder_is_found_and_followed() {
    let scene = Scene::new();
    scene.write("job.bat", "@dlopen_app\r\n@situations plain\r\n");
    scene.captures("--all -- job").says("captured 2 dispatches");
}

#[test]
fn quick_arguments_arrive_as_they_were_typed() {
    let scene = Scene::new();
    scene.write("job.bat", "@echo [%*]\r\n@situations plain\r\n");
    let capture = |typed: &str| {
        let mut command = scene.command("clreplay capture --force -o c --");
        command.raw_arg(typed);
        outcome_of(typed, command)
    };

    let plain = r#"size=4  a,b /p:"x y" "" C:\dir\"#;
    capture(&format!("job {plain}")).says(&format!("[{plain}]")).says("captured 1");
    capture(r#"cmd /c "job "a  b"&& echo done""#).says(r#"["a  b"]"#).says("done");
    capture("job size=4 a&b").says(r#"[size=4 "a&b"]"#);

    // Wine's `cmd` expands percent signs in `%*` once more, so a run without clreplay says what is right.
    let mut bare = Command::new("cmd");
    bare.args(["/c", "job", "f%d.png"]).current_dir(scene.path(""));
    let bare = outcome_of("job f%d.png", bare);
    let echoed = bare.says("d.png]").out.lines().next().unwrap();
    capture("job f%d.png").says(echoed);
}

/// Demands that the application succeeds, that `capture` does not, and that the earlier captures are still there.
fn assert_is_a_loud_miss(variables: &str, application: &str, cause: &str) {
    let scene = Scene::new();
    scene.captures("-- cases local_arg");
    fs::rename(scene.path("c/0000-target"), scene.path("c/earlier")).unwrap();

    let line = format!("{variables}clreplay capture --all --force -o c -- {application}");
    scene.exits(2, &line).says(cause).omits("the application ended with");
    assert!(scene.path("c/earlier/capture.json").exists());
}

#[test]
fn a_launch_under_the_lock_on_libraries_costs_the_capture_and_not_the_application() {
    assert_is_a_loud_miss("EARLY=1 ", "situations plugin", "while a DLL is loaded or unloaded");
}

#[test]
fn calls_before_the_injection_are_not_missed_in_silence() {
    assert_is_a_loud_miss("EARLY=1 ", "importer", "while its DLLs were starting");
}

#[test]
fn a_launch_through_another_loader_is_not_missed_in_silence() {
    check_each(["situations second_loader", "situations task_in_eighth_loader"], |application| {
        assert_is_a_loud_miss("", application, "another copy of OpenCL.dll");
    });
}

#[test]
fn loaders_that_launch_nothing_do_no_harm() {
    Scene::new().captures("-- situations unused_loaders").omits("warning");
}

#[test]
fn more_loaders_than_can_be_watched_are_reported() {
    assert_is_a_loud_miss("", "situations ninth_loader", "8 loaders are there already");
}

#[test]
fn a_dispatch_that_nobody_waits_for_is_whole() {
    Scene::new().captures("-- situations exit_without_waiting");
}

#[test]
fn quick_a_32_bit_application_is_refused_with_the_cause() {
    const MACHINE_386: [u8; 2] = [0x4c, 0x01];
    const HEADER_OF_32_BITS: [u8; 2] = [0x0b, 0x01];
    let mut program = fs::read(programs().join("situations.exe")).unwrap();
    let headers = usize::from(u16::from_le_bytes([program[0x3c], program[0x3d]]));
    program[headers + 4..][..2].copy_from_slice(&MACHINE_386);
    program[headers + 24..][..2].copy_from_slice(&HEADER_OF_32_BITS);

    let scene = Scene::new();
    scene.write("old.exe", program);
    scene.exits(2, "clreplay capture -o c -- old.exe").says("old.exe is a 32-bit application");
    assert!(!scene.path("c").exists());
}

#[test]
fn an_object_of_direct3d_passes_through_and_is_named_unsupported() {
    let scene = Scene::new();
    check_each(["direct3d", "not_elevated_direct3d"], |case| {
        scene.attempt(&format!("clreplay capture --all --force -o c -- situations {case}")).omits("exit status");
        scene.exits(3, "clreplay validate c").says("argument 0 is an object from clCreateFromD3D11BufferKHR");
    });
}
