//! Killing clreplay at seeded random moments damages nothing.

use crate::support::{Outcome, Running, Scene, TEMPORARY, note, soaking};
use std::time::{Duration, Instant};
use std::{fs, thread};

fn rounds() -> usize {
    if soaking() { 120 } else { 6 }
}

fn duration_of(scene: &Scene, line: &str) -> Duration {
    let start = Instant::now();
    scene.ok(line);
    start.elapsed()
}

/// Ends a command after a delay: with Ctrl-C in every third round, and else with SIGKILL.
fn end_early(scene: &Scene, line: &str, round: usize, delay: Duration) {
    let command = Running::start(scene, line);
    thread::sleep(delay);
    if round % 3 == 2 {
        command.press_ctrl_c();
    } else {
        command.kill();
    }
    command.finish();
}

/// Demands that exactly the captures that claim to be whole pass. Returns the number of the others.
fn count_incomplete(scene: &Scene, report: &Outcome) -> usize {
    let mut incomplete = 0;
    for dispatch in report.dispatches() {
        let folder = scene.path(dispatch["path"].as_str().unwrap());
        let manifest = fs::read_to_string(folder.join("capture.json")).unwrap_or_default();
        let is_whole = manifest.contains("\"outputs_recorded\": true");
        assert_eq!(dispatch["verdict"] == "identical", is_whole, "{report}");

        if !is_whole {
            assert_eq!(report.says("incomplete").code, 2, "{report}");
            incomplete += 1;
        }
    }
    incomplete
}

#[test]
fn random_kills_leave_no_complete_capture_that_fails() {
    const NOTHING_FOUND: i32 = 4;
    let scene = Scene::new();
    let mut random = fastrand::Rng::with_seed(3);
    let capture = "clreplay capture --all --force -o c -- bench iter 12 8";
    let whole_run = duration_of(&scene, capture).min(duration_of(&scene, capture));

    let mut checked = 0;
    let mut incomplete = 0;
    for round in 0..rounds() {
        end_early(&scene, capture, round, whole_run.mul_f64(random.f64()));
        let report = scene.attempt("mkdir -p c && clreplay validate c --json");
        if report.code != NOTHING_FOUND {
            checked += report.dispatches().len();
            incomplete += count_incomplete(&scene, &report);
        }
    }
    assert!(checked > 0, "no round left a capture to check");

    // The next command that needs a temporary folder removes those of the killed ones.
    scene.ok("TMPDIR=$PWD/tmp clreplay devices");
    assert_eq!(scene.names_in(TEMPORARY), [""; 0]);
    note(&format!("{} kills; {incomplete} captures were left incomplete, and reported so", rounds()));
}

/// A line that changes the baseline from what the round before made it.
fn accept_line(round: usize) -> String {
    format!("clreplay accept a --source k.cl -D SHIFT={}", round % 2)
}

#[test]
fn random_kills_of_accept_leave_a_whole_baseline() {
    let scene = Scene::new();
    let mut random = fastrand::Rng::with_seed(3);
    scene.ok("clreplay capture --force -o a -- bench big 16 && cp a/*/kernel.cl k.cl");
    scene.edit("k.cl", "+ y[i]", "+ y[i] + SHIFT");
    let source = scene.read("k.cl");
    let whole_run = (0..4).map(|round| duration_of(&scene, &accept_line(round))).min().unwrap();

    for round in 0..rounds() {
        scene.write("k.cl", format!("{source}// {}\n", round % 2));
        end_early(&scene, &accept_line(round), round, whole_run.mul_f64(0.4 + 0.7 * random.f64()));
        scene.ok("clreplay validate a --strict").omits("edited");
    }

    // One that runs to its end removes what the others have left.
    scene.ok("TMPDIR=$PWD/tmp clreplay accept a --source k.cl -D SHIFT=5");
    assert_eq!(scene.names_in("a/0000-target"), [".gitattributes", "capture.json", "data", "kernel.cl"]);
    assert_eq!(scene.names_in("a/0000-target/data").len(), 4 * 8 + 1, "the memory, and the original program");
    assert_eq!(scene.names_in(TEMPORARY), [""; 0]);
}
