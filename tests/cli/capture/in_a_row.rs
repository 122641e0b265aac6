//! Many dispatches, one after another or from many threads.

use crate::support::{Scene, check_each};

const SPARED: &str = "is as the dispatch before has left it";

#[test]
fn a_buffer_that_nothing_can_have_touched_is_not_read_again() {
    let scene = Scene::new();
    scene.ok("clreplay -v capture -k target --count all -o c -- between nothing").says(SPARED);
    scene.ok("rm -r c/0000-target && clreplay validate c --json").assert_all_identical();
}

#[test]
fn an_input_that_changes_between_two_dispatches_is_read_again() {
    let scene = Scene::new();
    check_each(scene.ok("between --list").out.lines(), |case| {
        scene.ok(&format!("clreplay capture -k target --count all -o {case} -- between {case}"));
        let verdicts = scene.ok(&format!("clreplay validate {case} --json")).each("verdict");
        assert_eq!(verdicts, ["identical"; 2]);
    });
}

#[test]
fn a_crowd_of_threads_is_captured_whole() {
    check_each(["threads", "crowd"], |workload| {
        let scene = Scene::new();
        scene.ok(&format!("clreplay capture --all -o c -- bench {workload} 300 150"));
        assert_eq!(scene.ok("clreplay validate c --json").each("verdict"), ["identical"; 300]);
    });
}
