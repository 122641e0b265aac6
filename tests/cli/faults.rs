//! Kills, full disks and hostile surroundings.

use crate::support::{Scene, note, soaking};
use std::os::unix::process::CommandExt;
use std::process::Stdio;
use std::time::{Duration, Instant};

/// Every process that has the scene's temporary folder in its command line or its environment.
fn processes(scene: &Scene) -> Vec<String> {
    let mark = format!("TMPDIR={}\0", scene.path("tmp").display());
    let entries = std::fs::read_dir("/proc").unwrap().flatten();
    let marked = entries.filter(|entry| {
        std::fs::read(entry.path().join("environ")).is_ok_and(|all| String::from_utf8_lossy(&all).contains(&mark))
    });
    marked.map(|entry| entry.file_name().into_string().unwrap()).collect()
}

fn wait_for_the_end(scene: &Scene) {
    let start = Instant::now();
    while !processes(scene).is_empty() {
        assert!(start.elapsed() < Duration::from_secs(60), "left running: {:?}", processes(scene));
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Sends a signal to a command's group, as a terminal does, and with KILL to its worker too.
fn interrupt(scene: &Scene, line: &str, signal: &str, after: Duration) {
    std::fs::create_dir_all(scene.path("tmp")).unwrap();
    let mut command = scene.command(&format!("exec {line}"));
    let mut child = command
        .env("TMPDIR", scene.path("tmp"))
        .process_group(0)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    std::thread::sleep(after);
    let others = if signal == "KILL" { processes(scene).join(" ") } else { String::new() };
    scene.attempt(&format!("kill -s {signal} -- -{} {others}", child.id()));
    child.wait().unwrap();
    wait_for_the_end(scene);
}

fn duration_of(scene: &Scene, line: &str) -> Duration {
    let start = Instant::now();
    scene.ok(line);
    start.elapsed()
}

#[test]
fn random_kills_leave_no_complete_capture_that_fails() {
    let (scene, rounds, mut random) = (Scene::new(), if soaking() { 120 } else { 6 }, fastrand::Rng::with_seed(3));
    let capture = "clreplay capture --all --force -o c -- bench iter 12 8";
    let whole_run = duration_of(&scene, capture).min(duration_of(&scene, capture));
    let mut incomplete = 0;
    for round in 0..rounds {
        interrupt(&scene, capture, ["KILL", "KILL", "INT"][round % 3], whole_run.mul_f64(random.f64()));
        let report = scene.attempt("mkdir -p c && clreplay validate c --json");
        for (path, verdict) in if report.code == 4 {
            Vec::new()
        } else {
            report.each("path").into_iter().zip(report.each("verdict")).collect()
        } {
            let manifest =
                std::fs::read_to_string(scene.path(path.as_str().unwrap()).join("capture.json")).unwrap_or_default();
            assert_eq!(verdict == "identical", manifest.contains("\"outputs_recorded\": true"), "{report}");
            incomplete += usize::from(verdict != "identical" && report.says("incomplete").code == 2);
        }
    }
    scene.ok("clreplay capture --force -o a -- bench big 16 && cp a/*/kernel.cl k.cl");
    scene.edit("k.cl", "+ y[i]", "+ y[i] + SHIFT");
    let accept = |round: usize| format!("clreplay accept a --source k.cl -D SHIFT={}", round % 2);
    let whole_run = (0..4).map(|round| duration_of(&scene, &accept(round))).min().unwrap();
    for round in 0..rounds {
        scene.write("k.cl", format!("{}// {}\n", scene.read("k.cl").split("//").next().unwrap(), round % 2));
        interrupt(
            &scene,
            &accept(round),
            ["KILL", "KILL", "INT"][round % 3],
            whole_run.mul_f64(0.4 + 0.7 * random.f64()),
        );
        scene.ok("clreplay validate a --strict").omits("edited");
    }
    scene.ok("TMPDIR=$PWD/tmp clreplay accept a --source k.cl -D SHIFT=5");
    assert_eq!(scene.names_in("a/0000-target"), [".gitattributes", "capture.json", "data", "kernel.cl"]);
    assert_eq!(scene.names_in("a/0000-target/data").len(), 4 * 8);
    assert_eq!(scene.names_in("tmp"), [""; 0]);
    note(&format!("{} kills; {incomplete} captures were left incomplete, and reported so", 2 * rounds));
}

#[test]
fn ctrl_c_leaves_no_worker_and_no_temporary_file() {
    let scene = Scene::with_case("cases plain");
    scene.edit("c/0000-target/kernel.cl", "out[i] =", "while (((volatile global uint *)in)[0]); out[i] =");
    for line in ["clreplay validate c", "clreplay capture -- sleep 60"] {
        interrupt(&scene, line, "INT", Duration::from_millis(1500));
        assert_eq!(scene.names_in("tmp"), [""; 0]);
    }
}

/// Preloaded, it makes writes under `c/` fail once `ROOM` bytes have been written.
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
    if (readlink(link, path, sizeof path - 1) > 0 && strstr(path, "/c/") && (used += size) > atol(getenv("ROOM"))) return errno = ENOSPC, -1;
    return syscall(SYS_write, file, bytes, size);
}"#;

#[test]
fn a_full_disk_costs_the_capture_and_not_the_application_or_the_baseline() {
    let scene = Scene::new();
    scene.write("full.c", FULL_DISK);
    let bare = scene.ok("cc -shared -fPIC full.c -o full.so && scenes sequence").out;
    for room in [0, 3000, 30_000] {
        let outcome = scene.exits(
            2,
            &format!("ROOM={room} LD_PRELOAD=$PWD/full.so clreplay capture --all --force -o c -- scenes sequence"),
        );
        assert_eq!(outcome.says("No space left").out, bare);
    }
    let files = scene.ok("clreplay validate c >/dev/null && sed 's/(0); }/(0) + 1; }/' c/0000-fill/kernel.cl > k.cl && find c | sort").out;
    for room in [0, 4200, 5000] {
        scene
            .exits(2, &format!("ROOM={room} LD_PRELOAD=$PWD/full.so clreplay accept c -k fill --source k.cl"))
            .says("No space left");
        assert_eq!(scene.ok("clreplay validate c >/dev/null && find c | sort").out, files);
    }
}

#[test]
#[cfg(debug_assertions)]
fn a_panic_in_the_layer_leaves_the_application_running() {
    let scene = Scene::new();
    let outcome = scene.exits(2, "CLREPLAY_TEST_PANIC=1 clreplay capture -- scenes sequence");
    assert_eq!(outcome.says("the layer failed").says("CLREPLAY_TEST_PANIC").out, scene.ok("scenes sequence").out);
    scene.exits(2, "CLREPLAY_TEST_PANIC=1 timeout 60 clreplay capture --all -- order gated_chain");
}

#[test]
fn max_size_bounds_the_disk_and_the_application_runs_on() {
    let scene = Scene::new();
    scene
        .ok("clreplay capture --all --max-size 12M -o c -- bench iter 20 4 && clreplay validate c")
        .says("--max-size was reached");
    let kib: u32 = scene.ok("du -sk c | cut -f1").out.trim().parse().unwrap();
    assert!((9 * 1024..=12 * 1024).contains(&kib), "{kib} KiB");
    scene.exits(4, "clreplay capture --max-size 1M -o d -- bench big 2").says("--max-size");
}

#[test]
fn the_layer_is_unpacked_where_nobody_else_can_reach_it() {
    let scene = Scene::new();
    let show = "clreplay capture -- sh -c 'cases plain; stat -c \"%a %n\" $CLREPLAY_SESSION'";
    scene.ok(&format!("mkdir -m 777 open && HOME=/absent TMPDIR=$PWD/open {show}")).says("700 ").omits("/open/");
    scene.ok(&format!("mkdir 'a b:c' && TMPDIR=\"$PWD/a b:c\" {show}")).says("700 ");
}

#[test]
fn the_layer_loads_where_every_temporary_folder_is_noexec() {
    let scene = Scene::new();
    // The checkout may itself lie in such a folder, so its programs get mounts of their own first.
    let remount = "for own in \"$(dirname \"$(command -v clreplay)\")\" \"$(dirname \"$XDG_CACHE_HOME\")\"; do mount --bind \"$own\" \"$own\"; done
        for folder in /tmp /var/tmp /dev/shm; do mount --rbind $folder $folder && mount -o remount,bind,noexec $folder || exit 77; done";
    let line = format!(
        "{remount}; cd $PWD && unset XDG_RUNTIME_DIR TMPDIR && clreplay capture --validate -- cases dlopen_loader"
    );
    if scene.attempt(&format!("unshare -rm sh -c '{remount}'")).code != 0 {
        return note("skipped the noexec test: needs a mount namespace");
    }
    scene.ok(&format!("unshare -rm sh -c '{line}'")).says("1 identical");
}
