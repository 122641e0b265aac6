//! The minimums, and whatever must not pass for coverage.

use super::launched_along;
use crate::support::{Scene, check_each};

#[test]
fn a_minimum_fails_below_its_share_and_not_at_it() {
    let scene = launched_along(&[0]);
    scene.ok("clreplay coverage c --min-lines 80% --min-branches 50");
    scene.exits(1, "clreplay coverage c --min-lines 80.1").says("4 of 5 lines (80.0%) is below the minimum of 80.1%");
    scene.exits(1, "clreplay coverage c --min-branches 51").says("k.cl:3: never false: `axis == 0`");
}

#[test]
fn flags_that_make_no_sense_are_refused() {
    check_each(
        ["--min-lines 101", "--min-mutants -1", "--min-lines nan", "--seed 1", "--mutants --sample 0"],
        |flags| {
            Scene::on(&[]).exits(2, &format!("clreplay coverage c {flags}"));
        },
    );
}

#[test]
fn a_dispatch_that_fails_has_its_lines_counted_and_catches_nothing() {
    let scene = launched_along(&[0]);
    scene.edit("k.cl", "+ 1", "+ 2");
    scene.ok("clreplay coverage c --source k.cl").says("it fails as it is").says("4 of 5 lines");
    scene.exits(1, "clreplay coverage c --source k.cl --strict");

    let outcome = scene.exits(1, "clreplay coverage c --source k.cl --mutants");
    outcome.says("0 caught").says("not judged").says("1 dispatch would fail with no mutant at all");
}

#[test]
fn a_program_without_a_source_fails_a_minimum_unless_that_is_allowed() {
    let scene = launched_along(&[0, 1]);
    scene.ok("clreplay capture -k target -o c/binary -- cases from_binary");
    scene.ok("clreplay coverage c").says("not measured for lines: the captured program is a device binary");
    scene.exits(1, "clreplay coverage c --min-lines 100").says("--allow not_measured");
    scene.ok("clreplay coverage c --min-lines 100 --allow not_measured");
    scene.exits(3, "clreplay coverage c/binary --allow not_measured").says("cannot measure coverage: c/binary/");
}

#[test]
fn a_damaged_capture_fails_whatever_the_others_cover() {
    let scene = launched_along(&[0, 1, 0]);
    scene.exits(2, "rm c/0002-k/data/* && clreplay coverage c --min-lines 100").says("5 of 5 lines").says("1 error");
}

#[test]
fn a_budget_that_leaves_a_kernel_untried_fails_its_minimum() {
    let scene = launched_along(&[0, 1]);
    let outcome = scene.exits(1, "clreplay coverage c --min-mutants 1 --budget 1e-9");
    outcome.says("the time ran out before any of `k` was judged").says("no mutant was tried");
}

#[test]
fn without_clang_it_names_the_package() {
    let scene = launched_along(&[0]);
    scene.exits(3, "CLREPLAY_CLANG=missing clreplay coverage c").says("install the package `clang`");
}

#[test]
fn an_empty_shard_passes() {
    launched_along(&[0]).ok("clreplay coverage c --shard 2/2 --min-lines 100 --min-mutants 100");
}
