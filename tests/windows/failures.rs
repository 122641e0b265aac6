//! Crashes, time-outs, Ctrl-C, and two runs at once.

use crate::scene::{Scene, wait_until};
use std::os::windows::process::CommandExt;
use std::process::{Child, Stdio};

const CREATE_NO_WINDOW: u32 = 0x0800_0000;
const STATUS_CONTROL_C_EXIT: i32 = 0xc000_013a_u32 as i32;
const ENDLESS: &str = "kernel void k(global volatile int *a) { while (a[0] == 0) {} }";

/// Starts a line in a console of its own.
fn start(scene: &Scene, line: &str) -> Child {
    scene.command(line).creation_flags(CREATE_NO_WINDOW).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

fn interrupt(scene: &Scene, mut command: Child) {
    scene.ok(&format!("PROCESS={} situations press_ctrl_c", command.id()));
    assert_eq!(command.wait().unwrap().code(), Some(STATUS_CONTROL_C_EXIT));
    // A worker goes after its parent.
    wait_until(|| scene.litter().is_empty());
}

#[test]
fn quick_a_kernel_that_crashes_or_hangs_costs_only_the_worker() {
    let scene = Scene::new();
    scene.write("crash.cl", "kernel void k(global int *a) { *(global volatile int *)(size_t)a[0] = 1; }");
    scene.write("hang.cl", ENDLESS);

    scene.exits(3, "clreplay run crash.cl --global 1 --arg a=zeros:1").says("STATUS_ACCESS_VIOLATION");
    scene.exits(3, "clreplay run hang.cl --global 1 --arg a=zeros:1 --timeout 3").says("did not finish");
    assert!(scene.litter().is_empty());
}

#[test]
fn an_application_that_fails_keeps_its_capture_and_never_looks_like_a_success() {
    let scene = Scene::new();
    scene.exits(255, "clreplay capture -o c -- situations crash").says("STATUS_ACCESS_VIOLATION");
    scene.exits(255, "clreplay capture -o d -- situations status_256").says("exit status 256");
    scene.attempt("clreplay validate c d --json").assert_all_identical();
}

#[test]
fn ctrl_c_in_an_application_keeps_the_capture_and_leaves_nothing() {
    let scene = Scene::new();
    let capture = start(&scene, "clreplay capture -o c -- situations never_end");
    wait_until(|| scene.path("ready").exists());

    interrupt(&scene, capture);
    scene.attempt("clreplay validate c --json").assert_all_identical();
}

#[test]
fn ctrl_c_in_a_replay_leaves_no_worker() {
    let scene = Scene::new();
    scene.write("hang.cl", ENDLESS);
    let run = start(&scene, "clreplay run hang.cl --global 1 --arg a=zeros:1 --timeout 1000");
    wait_until(|| !scene.litter().is_empty());
    interrupt(&scene, run);
}

#[test]
fn two_runs_do_not_share_a_folder() {
    let scene = Scene::new();
    let first = start(&scene, "clreplay capture -o c -- situations never_end");
    wait_until(|| scene.path("ready").exists());

    scene.exits(2, "clreplay capture --force -o C -- situations plain").says("another run of clreplay is writing here");
    interrupt(&scene, first);
}

#[test]
fn a_missing_temporary_folder_is_named() {
    let scene = Scene::new();
    scene.exits(2, r"TMP=C:\gone clreplay capture -o c -- situations plain").says(r"C:\gone");
    scene.exits(3, r"TMP=C:\gone clreplay devices").says(r"C:\gone");
}
