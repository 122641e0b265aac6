//! Removing a capture or a dump.

use super::support::*;
use crate::intel;
use crate::model::Program;
use crate::remove::remove_capture;
use std::fs;
use tempfile::TempDir;

#[test]
fn a_capture_goes_with_all_its_folders() {
    let saved = OnDisk::save(&open_fixture("format-v1/compile_link"));
    remove_capture(&saved.capture.folder).unwrap();
    assert!(!saved.capture.folder.exists());
}

#[test]
fn a_marked_folder_goes_without_a_manifest() {
    let saved = OnDisk::small();
    fs::remove_file(saved.path("capture.json")).unwrap();
    remove_capture(&saved.capture.folder).unwrap();
    assert!(!saved.capture.folder.exists());
}

#[test]
fn foreign_files_in_a_capture_stay() {
    let saved = OnDisk::save(&open_fixture("format-v1/include_dir"));
    let foreign = [".gitattributes", "data/table.csv", "include/0/sub/mine.h", "notes.txt"];
    for file in foreign {
        write_file(&saved.path(file), "mine");
    }
    remove_capture(&saved.capture.folder).unwrap();
    assert_eq!(files_under(&saved.capture.folder), foreign);
}

#[test]
fn an_edit_is_kept_beside_the_folder() {
    let saved = OnDisk::small();
    write_file(&saved.path("kernel.cl"), "edited");
    remove_capture(&saved.capture.folder).unwrap();

    let backup = format!("0000-scale.kernel.cl.edited-{:.8}", blake3::hash(b"edited").to_hex());
    assert_eq!(fs::read(saved.parent.path().join(&backup)).unwrap(), b"edited");
    assert_eq!(files_under(saved.parent.path()), [backup]);
}

#[test]
fn a_folder_that_is_not_ours_is_left_alone() {
    let folder = TempDir::new().unwrap();
    let files = ["capture.json", "kernel.cl"];
    for file in files {
        write_file(&folder.path().join(file), "mine");
    }
    remove_capture(folder.path()).unwrap();
    assert_eq!(files_under(folder.path()), files);
}

#[test]
fn a_dump_is_not_taken_for_one_of_our_captures() {
    let dump = copy_of_dump("plain");
    let files = files_under(dump.path());
    remove_capture(dump.path()).unwrap();
    assert_eq!(files_under(dump.path()), files);
}

#[test]
fn foreign_files_in_a_dump_stay() {
    let dump = copy_of_dump("sampler_mirror");
    let foreign = ["Arguments.bin", "Pre/mine.bin"];
    for file in foreign {
        write_file(&dump.path().join(file), "mine");
    }
    intel::remove(dump.path());
    assert_eq!(files_under(dump.path()), foreign);
    assert!(!dump.path().join("Post").exists());
}

/// What is left in the parent after a capture with headers is damaged and removed.
fn left_after(damage: impl FnOnce(&OnDisk)) -> Vec<String> {
    let saved = OnDisk::save(&open_fixture("format-v1/include_dir"));
    damage(&saved);
    remove_capture(&saved.capture.folder).unwrap();
    files_under(saved.parent.path())
}

fn cut_the_manifests_end(saved: &OnDisk) {
    let text = fs::read(saved.path("capture.json")).unwrap();
    write_file(&saved.path("capture.json"), &text[..text.len() - 3]);
}

#[test]
fn an_edit_is_kept_when_a_header_is_missing() {
    let left = left_after(|saved| {
        write_file(&saved.path("kernel.cl"), "edited");
        fs::remove_dir_all(saved.path("include")).unwrap();
    });
    assert!(matches!(&left[..], [backup] if backup.contains(".kernel.cl.edited-")), "{left:?}");
}

#[test]
fn an_edit_is_kept_when_the_manifest_is_damaged() {
    let left = left_after(|saved| {
        write_file(&saved.path("kernel.cl"), "edited");
        cut_the_manifests_end(saved);
    });
    assert!(matches!(&left[..], [backup] if backup.contains(".kernel.cl.edited-")), "{left:?}");
}

#[test]
fn a_damaged_manifest_still_tells_which_files_are_unedited() {
    assert_eq!(left_after(cut_the_manifests_end), [""; 0]);
}

#[test]
fn an_edit_to_an_alternative_is_kept() {
    let mut capture = in_memory(b"input", b"INPUT");
    let source = std::mem::replace(&mut capture.dispatch.program, Program::spirv(b"module".into()));
    capture.dispatch.alternatives.push(source);
    let saved = OnDisk::save(&capture);
    write_file(&saved.path("kernel.cl"), "edited");

    remove_capture(&saved.capture.folder).unwrap();
    let backup = format!("0000-scale.kernel.cl.edited-{:.8}", blake3::hash(b"edited").to_hex());
    assert_eq!(files_under(saved.parent.path()), [backup]);
}
