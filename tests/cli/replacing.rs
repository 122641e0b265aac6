//! Nothing old goes before its replacement is whole.

mod updating;

use crate::intel_dumps::with_dumps;
use crate::support::{Scene, check_each};

/// A library that, preloaded, makes the rename number `STEP` of a process fail, or with `KILL` ends the process there.
const FAILING_RENAME: &str = r#"
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int rename(const char *from, const char *to) {
    static int count;
    if (strstr(to, "out/") && ++count == atoi(getenv("STEP"))) {
        close(creat(getenv("STRUCK"), 0600));
        if (getenv("KILL")) raise(SIGKILL);
        errno = ENOSPC;
        return -1;
    }
    return renameat(AT_FDCWD, from, AT_FDCWD, to);
}"#;

/// Runs `line` on a fresh `out` with each of its renames failing in turn, in both ways, and checks what it leaves.
/// `out` starts as a copy of `before`, if there is such a folder.
fn at_each_rename(scene: &Scene, line: &str, check: impl Fn()) {
    scene.write("failing.c", FAILING_RENAME);
    scene.ok("cc -shared -fPIC failing.c -o failing.so");

    check_each(["", "KILL=1"], |manner| {
        for step in 1.. {
            scene.ok("rm -rf out struck && if test -e before; then cp -r before out; fi");
            let fault = format!("{manner} STEP={step} STRUCK=$PWD/struck LD_PRELOAD=$PWD/failing.so");
            let outcome = scene.attempt(&format!("{fault} {line}"));
            if !scene.path("struck").exists() {
                assert!(step > 1 && outcome.code == 0, "{outcome}");
                return;
            }
            assert_ne!(outcome.code, 0, "{outcome}");
            check();
        }
    });
}

/// A capture in `before` with a header, and a source and a header that give other outputs.
fn changed_source_and_header() -> Scene {
    let scene = Scene::new();
    scene.write("k.cl", "#include \"h.h\"\nkernel void k(global int *x) { *x = A; }");
    scene.write("h.h", "#define A 1\n");
    scene.ok("clreplay run k.cl -o before --global 1 --arg x=0");

    scene.edit("k.cl", "= A", "= B");
    scene.write("h.h", "#define B 2\n");
    scene
}

#[test]
fn an_edit_that_was_accepted_in_place_outlives_its_capture() {
    let replacements = [
        "clreplay capture -k target -o c --force -- cases plain",
        "clreplay capture -k target -o c --update -- cases plain",
        "clreplay accept c --source k.cl",
    ];
    check_each(replacements, |replacement| {
        let scene = Scene::with_case("cases plain");
        scene.ok("cp c/0000-target/kernel.cl k.cl && echo '// mine' >> c/0000-target/kernel.cl");
        scene.ok("clreplay accept c && clreplay accept c -D AGAIN");
        scene.ok(replacement);
        scene.ok("grep -r --include '*.edited-*' mine c && ! grep mine c/0000-target/kernel.cl");
    });
}

#[test]
fn an_interrupted_accept_leaves_a_whole_capture_whose_visible_source_is_in_use() {
    let scene = changed_source_and_header();
    at_each_rename(&scene, "clreplay accept out --source k.cl", || {
        scene.ok("clreplay validate out --strict").omits("edited");

        scene.write("out/0000-k/kernel.cl", "kernel void k(global int *x) { *x = 7; }");
        scene.ok("clreplay inspect out").says("edited");
        scene.ok("clreplay accept out --source k.cl && grep -q '= 7' out/0000-k/kernel.cl.edited-*");
        assert!(!scene.path("out/0000-k/.clreplay-next").exists());
    });
}

#[test]
fn an_interrupted_run_keeps_a_whole_capture() {
    let scene = changed_source_and_header();
    at_each_rename(&scene, "clreplay run k.cl -o out --force --global 1 --arg x=0", || {
        scene.ok("clreplay validate out");
    });
}

#[test]
fn an_interrupted_export_is_whole_or_absent_and_can_be_repeated() {
    let scene = Scene::new();
    scene.ok("clreplay capture -k scale --count 2 -o c -- scenes sequence");
    check_each(["raw", "npy", "c", "intel", "oclgrind"], |format| {
        let export = format!("clreplay export c --format {format} -o");
        scene.ok(&format!("rm -rf whole && {export} whole")).omits("unfinished");
        at_each_rename(&scene, &format!("{export} out"), || {
            scene.ok("for name in $(ls out); do diff -r out/$name whole/$name || exit 1; done");
            scene.ok(&format!("{export} out && diff -r out whole"));
        });
    });
}

#[test]
fn an_interrupted_import_is_whole_or_absent_and_can_be_repeated() {
    let scene = Scene::new();
    scene.ok("clreplay capture -k scale --count 2 -o c -- scenes sequence && clreplay import c -o whole");
    at_each_rename(&scene, "clreplay import c -o out", || {
        scene.ok("for name in $(ls out); do diff -r out/$name whole/$name || exit 1; done");
        scene.ok("clreplay import c -o out && diff -r out whole");
    });
}

#[test]
fn a_finished_export_is_not_taken_for_an_interrupted_one() {
    let scene = Scene::with_case("cases plain");
    scene.ok("clreplay export c --format raw -o out");
    scene.exits(2, "clreplay export c --format raw -o out").says("overwrites nothing");
}

#[test]
fn force_says_what_it_removed_and_where_the_edits_are() {
    let scene = Scene::with_case("cases include_dir");
    scene.write("c/0000-target/kernel.cl", "// mine");
    scene.ok("rm -r c/0000-target/include");

    let outcome = scene.ok("clreplay capture --force -o c -- cases plain");
    outcome.says("removed 1 earlier capture ").says("c/0000-target.kernel.cl.edited-");
    scene.ok("grep -q mine c/0000-target.kernel.cl.edited-* && clreplay validate c/0000-target");
}

#[test]
fn force_keeps_the_baseline_when_no_capture_fits() {
    let scene = Scene::with_case("cases plain");
    scene.exits(4, "clreplay capture --force --max-size 16K -o c -- cases plain").says("were not replaced");
    scene.ok("clreplay validate c").says("1 identical");
}

#[test]
fn force_keeps_the_baseline_beside_the_reproducer_of_the_latest_crash() {
    let scene = Scene::with_case("cases plain");
    for _ in 0..2 {
        scene.exits(128 + 11, "clreplay capture --force -o c -- scenes crash").says("0000-target.2 holds inputs only");
        assert_eq!(scene.names_in("c"), ["0000-target", "0000-target.2"]);
    }
    scene.ok("clreplay validate c/0000-target");
}

#[test]
fn a_run_that_is_cut_short_replaces_only_what_it_captured_again() {
    let scene = Scene::new();
    scene.ok("clreplay capture --all -o c -- scenes sequence");
    let names = scene.names_in("c");

    let outcome = scene.exits(3, "clreplay capture -n 0 --force -o c -- sh -c 'scenes sequence; exit 3'");
    outcome.says("removed 1 earlier capture ").says("the other earlier captures in c were not replaced");
    assert_eq!(scene.names_in("c"), names);
}

#[test]
fn a_run_that_may_have_missed_dispatches_replaces_only_what_it_captured_again() {
    let signalled = "trap \"exit 0\" TERM; cases plain; kill $PPID; while sleep 0.01; do :; done";
    let silent_rank = "OMPI_COMM_WORLD_RANK=0 OMPI_COMM_WORLD_SIZE=2 OMPI_COMM_WORLD_LOCAL_SIZE=2 cases plain";
    check_each([signalled, silent_rank], |application| {
        let scene = Scene::with_case("cases plain");
        scene.ok("mv c/0000-target c/0007-target");
        scene.ok(&format!("clreplay capture --force -o c -- sh -c '{application}'")).says("were not replaced");
        scene.ok("clreplay validate c").says("2 identical");
    });
}

#[test]
fn an_application_that_clears_the_folder_keeps_its_new_captures() {
    let scene = Scene::with_case("cases plain");
    check_each(["rm -r c/*", "rm -r c; mkdir c"], |clear| {
        let outcome = scene.ok(&format!("clreplay capture --force -o c -- sh -c '{clear}; cases plain'"));
        outcome.says("captured 1 dispatch").omits("earlier");
        scene.ok("clreplay validate c/0000-target");
    });
}

#[test]
fn another_runs_captures_in_a_subfolder_replace_nothing() {
    let scene = Scene::with_case("cases plain");
    scene.exits(4, "clreplay capture --force -o c -- clreplay capture -o c/other -- cases plain");
    assert_eq!(scene.names_in("c"), ["0000-target", "other"]);
}

#[test]
fn a_new_capture_joins_the_users_files_in_the_old_ones_folder() {
    let scene = Scene::with_case("cases include_dir");
    scene.write("c/0000-target/clreplay.toml", "# mine");
    scene.write("c/0000-target/include/notes.txt", "mine");

    scene.ok("clreplay capture --force -o c -- cases include_dir");
    assert_eq!(scene.names_in("c"), ["0000-target"]);
    assert_eq!(scene.read("c/0000-target/include/notes.txt"), "mine");
    scene.ok("clreplay validate c").says("config: c/0000-target/clreplay.toml");
}

#[test]
fn force_names_a_file_that_keeps_a_new_capture_out_of_its_folder() {
    let scene = Scene::with_case("cases plain");
    scene.write("c/0000-target/include", "mine");
    scene.ok("clreplay capture --force -o c -- cases include_dir").says("c/0000-target/include is in the way");
    assert_eq!(scene.read("c/0000-target/include"), "mine");
}

#[test]
fn force_names_the_linked_captures_that_it_leaves() {
    let scene = Scene::with_case("cases plain");
    scene.ok("mv c/0000-target real && mkdir empty && ln -s ../real c/0000-target && ln -s ../empty c/other");
    scene.ok("clreplay capture --force -o c -- cases plain").says("c/0000-target is a link").omits("c/other");
    scene.ok("clreplay validate real");
}

const DUMP: &str = "clreplay capture --force -o c --intercept intel -- \
                    sh -c 'mkdir $CLI_DumpDir/Replay && cp -r complete/plain/* $CLI_DumpDir/Replay'";

#[test]
fn dumps_stay_until_intels_layer_has_written_new_ones() {
    let scene = with_dumps();
    scene.ok(DUMP);
    scene.exits(4, "clreplay capture --force -o c --intercept intel -- true").says("were not replaced");
    scene.ok("diff -r complete/plain c/Replay");

    scene.ok(DUMP).says("removed 1 earlier capture ");
    scene.ok("diff -r complete/plain c/Replay");
}

#[test]
fn an_application_that_clears_the_folder_keeps_its_new_dumps() {
    let scene = with_dumps();
    scene.ok(DUMP);
    scene.ok(&DUMP.replace("mkdir", "rm -r c/Replay && mkdir")).omits("earlier");
    scene.ok("diff -r complete/plain c/Replay");
}

#[test]
fn an_edit_in_a_dump_survives_force() {
    let scene = with_dumps();
    scene.ok(DUMP);
    scene.ok("echo '// mine' | tee -a c/Replay/*/kernel.cl");
    scene.ok(DUMP);
    scene.ok("grep -q mine c/Replay/*.kernel.cl.edited-*");
}
