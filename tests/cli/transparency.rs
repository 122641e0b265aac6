//! An application runs under clreplay as it does without it.

use crate::support::{Runtime, Scene};

#[test]
fn input_output_and_status_pass_through() {
    let scene = Scene::new();
    let outcome = scene.exits(7, "echo hello | clreplay capture -o c -- sh -c 'cat; cases plain; exit 7'");
    assert_eq!(outcome.out, "hello\n");
    assert_eq!(scene.names_in("c"), ["0000-target"]);
}

#[test]
fn a_failed_application_is_exit_5_when_its_captures_are_validated() {
    let outcome = Scene::new().exits(5, "clreplay capture --validate -- sh -c 'cases plain; exit 7'");
    outcome.says("1 identical");
    assert_eq!(outcome.out, "");
}

#[test]
fn validating_adds_nothing_to_the_applications_output() {
    let scene = Scene::new();
    assert_eq!(scene.ok("clreplay capture --validate -- scenes sequence").out, scene.ok("scenes sequence").out);
}

#[test]
fn a_killed_application_gives_the_status_that_a_shell_would() {
    Scene::on(&[]).exits(128 + 9, "clreplay capture -- sh -c 'kill -KILL $$'");
}

#[test]
fn a_signal_to_clreplay_reaches_the_application() {
    let application = "trap \"exit 42\" TERM; kill -TERM $PPID; while :; do sleep 0.05; done";
    Scene::on(&[]).exits(42, &format!("clreplay capture -- sh -c '{application}'"));
}

#[test]
fn a_signal_that_nohup_ignores_stays_ignored() {
    Scene::on(&[]).exits(3, "nohup clreplay capture -- sh -c 'kill -HUP $$; exit 3'");
}

fn queries_answer_as_without_the_layer(runtime: Runtime) {
    let scene = Scene::on(&[runtime]);
    let bare = scene.ok("scenes queries").out;
    assert_eq!(scene.ok("clreplay capture -- scenes queries").out, bare);
    scene.ok("clreplay profile -- scenes queries").says(&bare);
}

#[test]
fn queries_answer_as_without_the_layer_on_pocl() {
    queries_answer_as_without_the_layer(Runtime::pocl());
}

#[test]
fn queries_answer_as_without_the_layer_on_intel() {
    queries_answer_as_without_the_layer(need!(Runtime::intel(), "Intel's runtime"));
}

/// A layer that says when it starts, and changes nothing.
const USERS_LAYER: &str = r#"
#include <stdio.h>

int clGetLayerInfo(unsigned name, size_t room, unsigned *out, size_t *size) {
    if (out) *out = 100;
    return name == 0x4240 ? 0 : -30;
}

int clInitLayer(unsigned n, void *below, unsigned *count, void **table) {
    fputs("my layer\n", stderr);
    *count = n;
    *table = below;
    return 0;
}
"#;

#[test]
fn the_users_own_layers_and_preloads_stay() {
    let scene = Scene::new();
    scene.write("mine.c", USERS_LAYER);
    scene.ok("cc -shared -fPIC mine.c -o mine.so");

    let capture = "clreplay capture --all -o c -- sh -c 'echo $LD_PRELOAD; order exec_after_wait'";
    let outcome = scene.ok(&format!("OPENCL_LAYERS=$PWD/mine.so LD_PRELOAD=libm.so.6 {capture}"));
    assert_eq!(outcome.err.matches("my layer").count(), 2, "{outcome}");
    assert_eq!(scene.names_in("c").len(), 2, "{outcome}");
    assert!(outcome.out.starts_with("libm.so.6:"), "{outcome}");
}
