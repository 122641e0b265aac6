//! Removing a capture or a dump.

use super::support::*;
use crate::intel;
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
