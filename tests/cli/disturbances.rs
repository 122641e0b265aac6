//! What an application must not notice: forks, short memory, queues that block, and calls that fail.

use crate::support::{Runtime, Scene, check_each};

/// Captures every dispatch into `c`, and turns a hang into a failure.
const CAPTURE: &str = "timeout -k 5 120 clreplay capture --all -o c --";
const SHORT: &str = "memory is too short";
/// A case's exit code when the runtime lacks a feature that it needs.
const UNSUPPORTED: i32 = 77;

fn assert_replays(scene: &Scene, dispatches: usize) {
    let outcome = scene.attempt("clreplay validate c --json");
    outcome.assert_all_identical();
    assert_eq!(outcome.dispatches().len(), dispatches, "{outcome}");
}

#[test]
fn a_child_that_is_forked_beside_a_capture_ends() {
    check_each(["fork_and_exit", "fork_and_exec", "fork_and_call"], |case| {
        Scene::new().ok(&format!("{CAPTURE} disturbances {case}")).says("done");
    });
}

#[test]
fn a_child_that_is_forked_beside_a_profile_ends() {
    Scene::new().ok("timeout -k 5 120 clreplay profile -- disturbances fork_and_exit").says("done");
}

#[test]
fn a_forked_child_captures_for_itself() {
    let scene = Scene::on(&[need!(Runtime::oclgrind(), "Oclgrind")]);
    scene.ok(&format!("{CAPTURE} disturbances fork_and_dispatch")).says("done");
    assert_replays(&scene, 2);
}

#[test]
fn the_layer_leaves_the_last_memory_to_the_application() {
    let cases = ["short_of_addresses", "short_of_data"].into_iter().flat_map(|case| [(case, 2), (case, 60)]);
    check_each(cases, |(case, spare)| {
        let scene = Scene::new();
        scene.exits(2, &format!("SPARE_MIB={spare} {CAPTURE} disturbances {case}")).says("done").says(SHORT);
        assert_eq!(scene.names_in("c"), ["0000-target"]);
    });
}

#[test]
fn a_limit_with_room_to_spare_costs_no_capture() {
    let scene = Scene::new();
    scene.ok(&format!("SPARE_MIB=500 {CAPTURE} disturbances short_of_addresses")).says("done");
    assert_replays(&scene, 4);
}

#[test]
fn an_application_that_has_taken_all_memory_runs_on() {
    let scene = Scene::new();
    scene.ok(&format!("{CAPTURE} disturbances out_of_memory")).says("done");
    assert_replays(&scene, 1);
}

#[test]
fn a_source_that_is_too_large_to_copy_ends_the_recording() {
    Scene::new().exits(2, &format!("{CAPTURE} disturbances large_source")).says("done").says(SHORT);
}

/// Refuses the threads that would run code of the layer.
const NO_THREADS: &str = r#"
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <string.h>

int pthread_create(pthread_t *thread, const pthread_attr_t *how, void *(*run)(void *), void *data) {
    Dl_info caller;
    if (dladdr(run, &caller) && dlsym(dlopen(caller.dli_fname, RTLD_LAZY), "clInitLayer")) return EAGAIN;
    return ((typeof(pthread_create) *)dlsym(RTLD_NEXT, "pthread_create"))(thread, how, run, data);
}
"#;

#[test]
fn without_a_thread_the_layer_gives_up() {
    let scene = Scene::new();
    scene.write("no_threads.c", NO_THREADS);
    scene.ok("cc -shared -fPIC no_threads.c -o no_threads.so");

    let application = "sh -c 'LD_PRELOAD=$LD_PRELOAD:$PWD/no_threads.so cases plain && echo done'";
    scene.exits(2, &format!("{CAPTURE} {application}")).says("done").says("cannot start a thread");
}

#[test]
fn a_queue_that_runs_commands_inside_the_enqueue_is_captured() {
    let intel = [need!(Runtime::intel(), "Intel's runtime")];
    check_each(["run_on_this_thread", "run_on_this_thread_beside_a_callback"], |case| {
        let scene = Scene::on(&intel);
        scene.ok(&format!("{CAPTURE} disturbances {case}")).says("done");
        assert_replays(&scene, 3);
    });
}

#[test]
fn rejected_calls_leave_nothing_and_replace_nothing() {
    let scene = Scene::with_case("cases plain");
    let before = scene.read("c/0000-target/capture.json");

    let outcome = scene.exits(4, "clreplay capture --force -o c -- disturbances only_rejected");
    outcome.says("done").says("CL_INVALID_KERNEL_ARGS").says("CL_INVALID_WORK_GROUP_SIZE");
    let mut warnings = outcome.err.lines().filter(|line| line.contains("warning"));
    assert!(warnings.all(|line| line.contains("the driver rejected a launch")), "{outcome}");
    assert_eq!(scene.names_in("c"), ["0000-target"]);
    assert_eq!(scene.read("c/0000-target/capture.json"), before);
}

#[test]
fn a_rejected_call_stays_out_of_the_history_of_variables() {
    let scene = Scene::on(&[need!(Runtime::intel(), "Intel's runtime")]);
    scene.ok(&format!("{CAPTURE} disturbances rejected_between_variable_updates")).says("done");
    assert_replays(&scene, 2);
}

/// Captures each case of `released` that the runtime can run, and returns their number.
fn check_released_objects(scene: &Scene) -> usize {
    let mut captured = 0;
    check_each(scene.ok("released --list").out.lines(), |case| {
        let outcome = scene.attempt(&format!("timeout -k 5 120 clreplay capture -o c/{case} -- released {case}"));
        if outcome.code != UNSUPPORTED {
            assert_eq!(outcome.code, 0, "{outcome}");
            captured += 1;
        }
    });
    assert_replays(scene, captured);
    captured
}

#[test]
fn objects_that_outlive_their_release_are_captured_on_intel() {
    let scene = Scene::on(&[need!(Runtime::intel(), "Intel's runtime")]);
    assert_eq!(check_released_objects(&scene), scene.ok("released --list").out.lines().count());
}

#[test]
fn the_life_of_a_released_parent_is_as_without_the_layer() {
    check_each([Runtime::pocl().0, need!(Runtime::intel(), "Intel's runtime").0], |library| {
        let scene = Scene::on(&[Runtime(library)]);
        let bare = scene.ok("released parent_of_sub_buffer").out;
        assert_eq!(scene.ok(&format!("{CAPTURE} released parent_of_sub_buffer")).out, bare);
    });
}
