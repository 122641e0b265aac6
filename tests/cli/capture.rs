//! What a capture holds.

mod binaries;
mod group_sizes;
mod in_a_row;

use crate::support::{Runtime, Scene, check_each, files_under};
use serde_json::{Value, json};
use std::fs;

#[test]
fn new_buffers_are_zero_filled_and_caches_are_off() {
    let scene = Scene::with_case("scenes recycled");
    scene.ok("clreplay export c --format raw -o raw && head -c 4096 /dev/zero | cmp - raw/*/arg0.before.bin");

    let origins = scene.ok("clreplay inspect c --json").each("origin");
    assert_eq!(origins.len(), 1);
    assert_eq!(origins[0]["zero_filled"], true);
    assert_eq!(origins[0]["caches_disabled"], true);
}

#[test]
fn flags_leave_new_buffers_and_caches_alone() {
    let scene = Scene::new();
    let application = "sh -c 'scenes recycled && test -z \"$PYOPENCL_NO_CACHE\"'";
    scene.ok(&format!("clreplay capture --no-zero-fill --keep-caches -o d -- {application}"));

    let origins = scene.ok("clreplay inspect d --json").each("origin");
    assert_eq!(origins.len(), 1);
    assert_eq!(origins[0]["zero_filled"], false);
    assert_eq!(origins[0]["caches_disabled"], false);
}

/// The capture of a kernel that crashed its application.
fn crashed() -> Scene {
    let scene = Scene::new();
    scene.exits(128 + 11, "clreplay capture -o c -- scenes crash").says("inputs only");
    scene
}

#[test]
fn a_crashing_kernel_leaves_a_reproducer() {
    let scene = crashed();
    scene.exits(3, "clreplay validate c").says("crashed");
    scene.ok("clreplay inspect c").says("INCOMPLETE");
}

#[test]
fn a_mended_reproducer_has_no_outputs_to_pass_against() {
    let scene = crashed();
    scene.edit("c/0000-target/kernel.cl", "<< 16", "% 1024");
    scene.exits(2, "clreplay validate c").says("incomplete");
}

#[test]
fn what_cannot_be_replayed_is_named() {
    let scene = Scene::on(&[need!(Runtime::intel(), "Intel's runtime")]);
    let cases =
        [("pipe_argument", "a pipe"), ("system_pointer", "system-wide SVM"), ("device_enqueue", "device-side enqueue")];
    check_each(cases, |(case, cause)| {
        scene.ok(&format!("clreplay capture -o {case} -- scenes {case}")).says(cause);
        assert!(scene.read(&format!("{case}/0000-target/capture.json")).contains(cause));
        scene.exits(3, &format!("clreplay validate {case}")).says(cause);
    });
}

#[test]
fn a_device_binary_does_not_replay_on_another_device() {
    let scene = Scene::on(&[need!(Runtime::intel(), "Intel's runtime")]);
    scene.ok("clreplay capture -o c -- cases from_binary").says("only a device binary");

    scene.switch_to(&[Runtime::pocl()]);
    scene.exits(3, "clreplay validate c").says("only a device binary");
}

#[test]
fn the_crash_of_a_binary_says_so_only_if_another_driver_has_made_it() {
    let scene = Scene::new();
    scene.ok("clreplay capture -o c -- cases from_binary");
    let path = "c/0000-target/capture.json";
    let mut manifest: Value = serde_json::from_str(&scene.read(path)).unwrap();
    manifest["launch"]["work"]["global"] = json!([1 << 30]);
    scene.write(path, manifest.to_string());
    scene.exits(3, "clreplay validate c").says("crashed").omits("device binary");

    manifest["device"]["driver"] = json!("0.1");
    scene.write(path, manifest.to_string());
    scene.exits(3, "clreplay validate c").says("crashed").says("another device, driver or system has made");
}

#[test]
fn a_capture_names_no_folder_of_its_machine() {
    let scene = Scene::new();
    check_each(["cases include_dir", "programs include_computed", "programs include_relative"], |case| {
        scene.ok(&format!("mkdir -p secret-home && TMPDIR=$PWD/secret-home clreplay capture -o c --force -- {case}"));
        check_each(files_under(&scene.path("c")), |path| {
            let bytes = fs::read(&path).unwrap();
            let name_and_content = format!("{}{}", path.display(), String::from_utf8_lossy(&bytes));
            assert!(!name_and_content.contains("secret-home"));
            assert!(!name_and_content.contains("cl-case"));
        });
    });
}

/// Ten dispatches that share 8 MiB of input.
fn iterations() -> Scene {
    let scene = Scene::new();
    scene.ok("clreplay capture --all -o c -- bench iter 10 8");
    scene
}

#[test]
fn equal_memory_is_stored_once() {
    let kib = iterations().disk_usage("c");
    assert!(kib < (8 + 11 + 1) * 1024, "{kib} KiB");
}

#[test]
fn a_capture_that_shares_memory_stands_alone() {
    iterations().ok("cp -r c/0007-target alone && rm -r c && clreplay validate alone");
}
