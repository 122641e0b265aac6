//! Ctrl-C leaves no process and no temporary file, whenever it comes.
//!
//! A test that aims at a short moment tries many times. A round that misses the moment passes.

use crate::support::{Running, Scene, TEMPORARY, wait_until};
use rustix::process::Signal;
use std::fs;
use std::os::unix::process::ExitStatusExt;

const ROUNDS: usize = 30;
/// Neither ends by itself while a test waits.
const CAPTURE: &str = "clreplay capture -- sh -c ': > started; exec sleep 600'";
const VALIDATE: &str = "clreplay validate c --timeout 600";

fn endless_kernel() -> Scene {
    let scene = Scene::with_case("cases plain");
    scene.edit("c/0000-target/kernel.cl", "out[i] =", "while (((volatile global uint *)in)[0]); out[i] =");
    scene
}

/// A capture whose worker takes a while to write its headers, each into a folder of its own.
fn kernel_with_many_headers() -> Scene {
    let scene = Scene::new();
    let mut source = String::new();
    for index in 0..200 {
        scene.write(&format!("{index}/h.h"), format!("#define HEADER_{index}\n"));
        source += &format!("#include \"{index}/h.h\"\n");
    }
    scene.write("k.cl", source + "kernel void k(global int *x) { *x = 1; }");
    scene.ok("clreplay run k.cl -o c --global 1 --arg x=0");
    scene
}

fn private_folder(scene: &Scene) -> Option<String> {
    let name = scene.names_in(TEMPORARY).into_iter().find(|name| name.starts_with("clreplay-run-"))?;
    Some(format!("{TEMPORARY}/{name}"))
}

fn headers_are_staged(scene: &Scene) -> bool {
    let Some(folder) = private_folder(scene) else {
        return false;
    };
    scene.names_in(&folder).iter().any(|name| name.starts_with("clreplay-headers-"))
}

/// Starts a capture, and returns the moment that its application runs.
fn start_application(scene: &Scene) -> Running {
    let started = scene.path("started");
    let _ = fs::remove_file(&started);

    let capture = Running::start(scene, CAPTURE);
    capture.wait_until("the application has started", || started.exists());
    capture
}

#[track_caller]
fn assert_nothing_is_left(scene: &Scene) {
    assert_eq!(scene.names_in(TEMPORARY), [""; 0]);
}

/// Demands that the command ends as a shell expects after Ctrl-C, and leaves nothing.
#[track_caller]
fn assert_clean_interruption(scene: &Scene, command: Running) {
    let status = command.finish();
    assert_nothing_is_left(scene);

    let interrupt = Signal::INT.as_raw();
    assert!(status.signal() == Some(interrupt) || status.code() == Some(128 + interrupt), "{status}");
}

fn interrupt_as_the_folder_appears(scene: &Scene, line: &str) {
    for _ in 0..ROUNDS {
        let command = Running::start(scene, line);
        command.wait_until("its folder is there", || private_folder(scene).is_some());
        command.press_ctrl_c();
        assert_clean_interruption(scene, command);
    }
}

/// Ends the command's child, and interrupts the command between learning of that and removing its folder.
fn interrupt_as_the_child_is_collected(scene: &Scene, line: &str) {
    for _ in 0..ROUNDS {
        let command = Running::start(scene, line);
        let child = command.first_descendant();
        child.signal(Signal::KILL);
        wait_until("the child is gone", || child.is_gone());

        command.press_ctrl_c();
        command.finish();
        assert_nothing_is_left(scene);
    }
}

#[test]
fn ctrl_c_in_a_kernel_leaves_no_worker_and_no_temporary_file() {
    let scene = endless_kernel();
    let validate = Running::start(&scene, VALIDATE);
    let worker = validate.first_descendant();
    // PoCL loads a kernel's machine code just before it runs it.
    validate.wait_until("the kernel runs", || worker.has_loaded("/target.so"));
    assert!(private_folder(&scene).is_some());

    validate.press_ctrl_c();
    assert_clean_interruption(&scene, validate);
}

#[test]
fn ctrl_c_in_an_application_leaves_no_process_and_no_temporary_file() {
    let scene = Scene::on(&[]);
    for _ in 0..ROUNDS {
        let capture = start_application(&scene);
        assert!(private_folder(&scene).is_some());

        capture.press_ctrl_c();
        assert_clean_interruption(&scene, capture);
    }
}

/// On a busy machine the application may be dead before clreplay gets to look at its own signal.
#[test]
fn ctrl_c_that_ends_the_application_first_leaves_nothing() {
    let scene = Scene::on(&[]);
    for _ in 0..ROUNDS {
        let capture = start_application(&scene);
        let application = capture.first_descendant();
        capture.process().signal(Signal::STOP);
        capture.wait_until("clreplay has stopped", || capture.process().is_stopped());

        capture.press_ctrl_c();
        capture.wait_until("the application has ended", || application.has_ended());
        capture.process().signal(Signal::CONT);
        assert_clean_interruption(&scene, capture);
    }
}

#[test]
fn ctrl_c_as_the_launchers_folder_appears_leaves_nothing() {
    interrupt_as_the_folder_appears(&Scene::on(&[]), CAPTURE);
}

#[test]
fn ctrl_c_as_the_workers_folder_appears_leaves_nothing() {
    interrupt_as_the_folder_appears(&endless_kernel(), VALIDATE);
}

#[test]
fn ctrl_c_just_after_the_application_has_ended_leaves_nothing() {
    interrupt_as_the_child_is_collected(&Scene::on(&[]), CAPTURE);
}

#[test]
fn ctrl_c_just_after_the_worker_has_ended_leaves_nothing() {
    interrupt_as_the_child_is_collected(&endless_kernel(), VALIDATE);
}

#[test]
fn ctrl_c_while_the_worker_writes_headers_leaves_nothing() {
    let scene = kernel_with_many_headers();
    let mut interrupted = 0;
    for _ in 0..ROUNDS {
        let validate = Running::start(&scene, VALIDATE);
        wait_until("the worker writes headers", || headers_are_staged(&scene) || validate.process().has_ended());
        validate.press_ctrl_c();

        if !validate.finish().success() {
            interrupted += 1;
        }
        assert_nothing_is_left(&scene);
    }
    assert!(interrupted > 0, "no round saw the headers");
}
