//! `--varied`, and what the default says that it has passed over.

use crate::support::{Scene, check_each};

fn numbers_taken(flags: &str, case: &str) -> Vec<u32> {
    let scene = Scene::new();
    scene.ok(&format!("clreplay capture --varied {flags} -o c -- launches {case}")).omits("warning").omits("--varied");
    numbers_in(&scene)
}

fn numbers_in(scene: &Scene) -> Vec<u32> {
    scene.names_in("c").iter().map(|name| name.trim_end_matches("-target").parse().unwrap()).collect()
}

#[test]
fn other_values_are_taken_once_each() {
    let cases = [("two_values", [0, 2]), ("late_value", [0, 2000]), ("two_samplers", [0, 3])];
    check_each(cases, |(case, numbers)| assert_eq!(numbers_taken("", case), numbers));
}

#[test]
fn a_step_counter_leaves_room_for_a_later_value() {
    let scene = Scene::new();
    let outcome = scene.ok("clreplay capture --varied -o c -- launches counter_then_value");
    outcome.says("more values than --varied takes").omits("warning").omits("takes a few");
    assert_eq!(numbers_in(&scene), [0, 1, 2, 50]);
}

#[test]
fn handles_and_padding_are_no_variety() {
    assert_eq!(numbers_taken("", "chance_differences"), [0]);
}

#[test]
fn a_dispatch_that_changes_memory_replaces_an_idle_one() {
    let scene = Scene::new();
    scene.ok("clreplay capture --varied -o c -- launches idle_at_first").says("captured 1 dispatch");
    assert_eq!(scene.names_in("c"), ["0002-target"]);
    scene.ok("clreplay validate c --strict");
}

#[test]
fn one_stays_where_all_are_idle() {
    assert_eq!(numbers_taken("", "always_idle"), [0]);
}

#[test]
fn skip_and_count_apply_to_what_is_kept() {
    let cases = [
        ("--count 1", "idle_at_first", vec![2]),
        ("--count 2", "counter_then_value", vec![0, 1]),
        ("--skip 1", "two_values", vec![2]),
        ("-k target -n 3..5", "two_values", vec![3, 4]),
    ];
    check_each(cases, |(flags, case, numbers)| assert_eq!(numbers_taken(flags, case), numbers));
}

#[test]
fn the_default_names_a_kernel_whose_other_values_it_passed_over() {
    check_each(["two_values", "late_value", "two_samplers"], |case| {
        let outcome = Scene::new().ok(&format!("clreplay capture -- launches {case}"));
        outcome.says("`target` ran again with other by-value arguments").says("--varied").omits("warning");
    });
}

#[test]
fn the_default_is_silent_about_mere_repeats() {
    check_each(["chance_differences", "idle_at_first"], |case| {
        Scene::new().ok(&format!("clreplay capture -- launches {case}")).omits("--varied");
    });
}

#[test]
fn repeats_need_no_decision_while_their_values_stay() {
    check_each(["", "--varied"], |flag| {
        let log = Scene::new().ok(&format!("clreplay -v capture {flag} -- launches late_value")).err;
        let decisions = log.matches("is passed over").count();
        assert!((1..10).contains(&decisions), "{decisions} of 2001 dispatches");
    });
}
