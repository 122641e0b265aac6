//! The command line of Intel's script, with our layer and with theirs.

use crate::intel_dumps::with_dumps;
use crate::support::{Outcome, Scene};

#[test]
fn the_scripts_flags_select_a_kernel_and_pass_on_all_that_follows_args() {
    let line = "clreplay capture -o a --kernel_name scale -p sh -a -c 'scenes sequence' --all -k";
    Scene::new().ok(line).says("1 identical");
}

#[test]
fn with_the_scripts_flags_a_number_is_an_enqueue_number() {
    let scene = Scene::new();
    scene.ok("clreplay capture -o b -n 8 --program scenes --args sequence").says("1 identical");
    scene.ok("clreplay inspect b").says("dispatch 4, Intel enqueue number 8");
}

#[test]
fn the_number_of_an_enqueue_that_is_no_kernel_captures_nothing() {
    Scene::new().exits(4, "clreplay capture -n 1 -p scenes -a sequence");
}

/// A stand-in for `cliloader`. It shows its environment, and leaves a dump where Intel's layer would.
const LOADER: &str = r#"#!/bin/sh
env | grep ^CLI_
echo "ran $*"
mkdir -p $CLI_DumpDir/Replay
cp -r complete/plain/* $CLI_DumpDir/Replay
"#;

fn with_loader() -> Scene {
    let scene = with_dumps();
    scene.write("loader", LOADER);
    scene.ok("chmod +x loader");
    scene
}

/// Captures into `c`, from a shell that has one of Intel's controls set already.
#[track_caller]
fn capture_through_the_loader(scene: &Scene) -> Outcome {
    let capture = "clreplay capture -o c --force --clioader ./loader -k target -p true -a -x";
    scene.ok(&format!("CLI_CaptureReplayMinEnqueue=5 {capture}"))
}

#[track_caller]
fn assert_has_only_our_controls(outcome: &Outcome) {
    outcome.says("CLI_CaptureReplay=1").says("KernelName=target").says("NumKernelEnqueuesCapture=1");
    outcome.says("CLI_InitializeBuffers=1").says("CLI_AppendBuildOptions=-cl-kernel-arg-info");
    outcome.says("ran true -x").says("1 identical").omits("MinEnqueue");
}

#[test]
fn intels_layer_gets_its_controls() {
    assert_has_only_our_controls(&capture_through_the_loader(&with_loader()));
}

#[test]
fn force_replaces_the_dumps_of_an_earlier_run() {
    let scene = with_loader();
    capture_through_the_loader(&scene);
    assert_has_only_our_controls(&capture_through_the_loader(&scene));
}

#[test]
fn selection_flags_become_intels_controls() {
    let outcome = with_loader().ok("clreplay capture --intercept intel -n 3..7 --skip 2 --unique -- ./loader");
    outcome.says("MinEnqueue=3").says("MaxEnqueue=7").says("Skip=2").says("UniqueKernels=1");
}

#[test]
fn the_dumps_of_an_earlier_run_do_not_count_as_captured() {
    let scene = with_loader();
    capture_through_the_loader(&scene);
    scene.exits(4, "clreplay capture -o c --force --intercept intel -- true");
}

#[test]
fn intels_layer_takes_no_pattern() {
    with_loader().exits(2, "clreplay capture -c ./loader -k 'a*' -- true").says("exact");
}

#[test]
fn force_spares_dumps_that_clreplay_did_not_make() {
    with_loader().exits(2, "clreplay capture -o complete --force -c ./loader -- true").says("did not make");
}
