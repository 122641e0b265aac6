//! Buffers too large for a host copy, on a device that claims to be a GPU.

use crate::support::Scene;

/// Two windows, the second of which ends inside a chunk.
const WORDS: usize = (34 << 18) + 64;
const SOURCE: &str = "kernel void k(global uint *x) { size_t i = get_global_id(0) * 64 + 63; x[i] += i; }";

fn large_capture() -> (Scene, String) {
    let scene = Scene::with_kernel(SOURCE, &format!("--global {} --arg x=zeros:{WORDS}", WORDS / 64));
    let on_a_gpu = format!("{} clreplay", scene.pretending("gpu"));
    scene.ok(&format!("{on_a_gpu} devices")).says("gpu");
    (scene, on_a_gpu)
}

#[test]
fn each_run_starts_from_the_recorded_input() {
    let (scene, on_a_gpu) = large_capture();
    scene.ok("cp -r c/0000-k c/0001-k");
    scene.ok(&format!("{on_a_gpu} validate c -j 1 --repeat 2 --json")).assert_all_identical();
}

#[test]
fn a_difference_in_the_last_word_is_reported_as_on_a_cpu_and_can_be_accepted() {
    let (scene, on_a_gpu) = large_capture();
    scene.edit("c/0000-k/kernel.cl", "+= i;", &format!("+= i + (i == {});", WORDS - 1));

    let streamed = scene.exits(1, &format!("{on_a_gpu} validate c --json")).arg(0);
    assert_eq!(streamed["places"][0]["offset"], 4 * (WORDS - 1));
    assert_eq!(streamed, scene.exits(1, "clreplay validate c --json").arg(0));

    scene.ok(&format!("{on_a_gpu} accept c"));
    scene.ok("clreplay validate c --json").assert_all_identical();
}
