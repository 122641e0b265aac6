//! Full disks, a failing layer, and hostile surroundings.

use crate::support::{Scene, check_each, skip};

/// A library that, preloaded, makes writes under `c/` fail once `ROOM` bytes have been written.
const FULL_DISK: &str = r#"
#define _GNU_SOURCE
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

ssize_t write(int file, const void *bytes, size_t size) {
    static long used;
    char link[64], path[4096] = "";
    sprintf(link, "/proc/self/fd/%d", file);
    if (readlink(link, path, sizeof path - 1) > 0 && strstr(path, "/c/")) {
        used += size;
        if (used > atol(getenv("ROOM"))) {
            errno = ENOSPC;
            return -1;
        }
    }
    return syscall(SYS_write, file, bytes, size);
}"#;

const CAPTURE_ALL: &str = "clreplay capture --all --force -o c -- scenes sequence";

fn with_full_disk_library() -> Scene {
    let scene = Scene::new();
    scene.write("full.c", FULL_DISK);
    scene.ok("cc -shared -fPIC full.c -o full.so");
    scene
}

/// A line that runs on a disk with room for so many bytes.
fn with_room(room: u32, line: &str) -> String {
    format!("ROOM={room} LD_PRELOAD=$PWD/full.so {line}")
}

#[test]
fn a_full_disk_costs_the_capture_and_not_the_application() {
    let scene = with_full_disk_library();
    let bare = scene.ok("scenes sequence").out;
    check_each([0, 3000, 30_000], |room| {
        let outcome = scene.exits(2, &with_room(room, CAPTURE_ALL));
        assert_eq!(outcome.says("No space left").out, bare);
    });

    // What did fit is whole.
    scene.ok("clreplay validate c");
}

#[test]
fn a_full_disk_costs_accept_no_baseline() {
    let scene = with_full_disk_library();
    scene.exits(2, &with_room(30_000, CAPTURE_ALL));
    scene.ok("sed 's/(0); }/(0) + 1; }/' c/0000-fill/kernel.cl > k.cl");
    let files = scene.ok("find c | sort").out;

    check_each([0, 4200, 5000], |room| {
        scene.exits(2, &with_room(room, "clreplay accept c -k fill --source k.cl")).says("No space left");
        scene.ok("clreplay validate c");
        assert_eq!(scene.ok("find c | sort").out, files);
    });
}

#[test]
#[cfg(debug_assertions)]
fn a_panic_in_the_layer_leaves_the_application_running() {
    let scene = Scene::new();
    let outcome = scene.exits_after_a_panic(2, "CLREPLAY_TEST_PANIC=1 clreplay capture -- scenes sequence");
    outcome.says("the layer failed").says("CLREPLAY_TEST_PANIC");
    assert_eq!(outcome.out, scene.ok("scenes sequence").out);
}

#[test]
#[cfg(debug_assertions)]
fn a_panic_in_the_layer_leaves_no_gate_closed() {
    let line = "CLREPLAY_TEST_PANIC=1 timeout 60 clreplay capture --all -- order gated_chain";
    Scene::new().exits_after_a_panic(2, line).says("CLREPLAY_TEST_PANIC");
}

#[test]
fn max_size_bounds_the_disk_and_the_application_runs_on() {
    let scene = Scene::new();
    scene.ok("clreplay capture --all --max-size 12M -o c -- bench iter 20 4").says("--max-size was reached");
    scene.ok("clreplay validate c");

    let kib = scene.disk_usage("c");
    assert!((9 * 1024..=12 * 1024).contains(&kib), "{kib} KiB");
}

#[test]
fn a_max_size_below_the_first_dispatch_is_named() {
    Scene::new().exits(4, "clreplay capture --max-size 1M -o d -- bench big 2").says("--max-size");
}

/// Prints the permissions and the path of the folder that the layer is unpacked into.
const SHOW_SESSION: &str = "clreplay capture -- sh -c 'cases plain; stat -c \"%a %n\" $CLREPLAY_SESSION'";

#[test]
fn the_layer_is_unpacked_where_nobody_else_can_reach_it() {
    let line = format!("mkdir -m 777 open && HOME=/absent TMPDIR=$PWD/open {SHOW_SESSION}");
    Scene::new().ok(&line).says("700 ").omits("/open/");
}

#[test]
fn the_layer_loads_when_the_linker_could_not_list_the_temporary_folder() {
    Scene::new().ok(&format!("mkdir 'a b:c' && TMPDIR=\"$PWD/a b:c\" {SHOW_SESSION}")).says("700 ");
}

/// Makes every temporary folder noexec. The checkout may itself lie in one, so its programs get mounts of their own
/// first.
const REMOUNT: &str = r#"
for own in "$(dirname "$(command -v clreplay)")" "$(dirname "$XDG_CACHE_HOME")"; do
    mount --bind "$own" "$own"
done
for folder in /tmp /var/tmp /dev/shm; do
    mount --rbind $folder $folder && mount -o remount,bind,noexec $folder || exit 77
done"#;

#[test]
fn the_layer_loads_where_every_temporary_folder_is_noexec() {
    let scene = Scene::new();
    // Many containers allow none, so not even CI demands it.
    if scene.attempt(&format!("unshare -rm sh -c '{REMOUNT}'")).code != 0 {
        return skip("a mount namespace");
    }

    let capture = "cd $PWD && unset XDG_RUNTIME_DIR TMPDIR && clreplay capture --validate -- cases dlopen_loader";
    scene.ok(&format!("unshare -rm sh -c '{REMOUNT}; {capture}'")).says("1 identical");
}
