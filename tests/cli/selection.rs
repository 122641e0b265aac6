//! Which dispatches `capture` takes, and what it says when there are none.

mod varied;

use crate::support::{Scene, check_each};

#[test]
fn flags_select_dispatches() {
    let scene = Scene::new();
    let cases = [
        ("", "0 1 3 4"),
        ("--unique -k scale", "1 3"),
        ("--all", "0 1 2 3 4 5 6"),
        ("-k scale", "1"),
        ("-k 's*'", "1 4"),
        ("-k fill -k shift", "0 4"),
        ("--regex '^s.*t$' --count all", "4 6"),
        ("-k scale --skip 1 --count 2", "2 3"),
        ("--all --skip 1", "2 3 5 6"),
        ("-n 2", "2"),
        ("-n 3..5", "3 4 5"),
        ("-n 2..6 -k shift", "4 6"),
        ("--enqueue_number 4..6", "2 3"),
    ];
    check_each(cases, |(flags, numbers)| {
        scene.ok(&format!("clreplay capture {flags} -o c --force -- scenes sequence"));
        let names = scene.names_in("c");
        let last_digits: Vec<_> = names.iter().map(|name| &name[3..4]).collect();
        assert_eq!(last_digits.join(" "), numbers, "{flags}");
    });
}

#[test]
fn rejected_dispatches_take_no_number() {
    assert_eq!(Scene::with_case("order rejected_first").names_in("c"), ["0000-target"]);
}

#[test]
fn says_why_nothing_was_captured_and_leaves_no_folder() {
    let cases = [
        (4, "clreplay capture -- true", "never got in"),
        (4, "clreplay capture -- scenes no_kernel", "no kernel ran"),
        (4, "clreplay capture -k shfit -- scenes sequence", "these ran: shift, "),
        (4, "clreplay capture -n 99 -- scenes sequence", "within -n"),
        (2, "clreplay capture -- ./absent", "./absent"),
    ];
    check_each(cases, |(code, line, words)| {
        let scene = Scene::new();
        scene.exits(code, line).says(words);
        assert_eq!(scene.names_in(""), [""; 0]);
    });
}

#[test]
fn a_kernel_that_never_ran_is_named_and_the_others_are_kept() {
    let scene = Scene::new();
    scene.exits(4, "clreplay capture -k fill -k absent -o c -- scenes sequence").says("`absent`");
    assert_eq!(scene.names_in("c"), ["0000-fill"]);
}
