//! Finding dispatches.

use super::support::*;
use crate::discover::discover;
use crate::store::Store;
use std::os::unix::fs::symlink;
use std::path::Path;
use tempfile::TempDir;

fn with_files(paths: &[&str]) -> TempDir {
    let root = TempDir::new().unwrap();
    for path in paths {
        write_file(&root.path().join(path), "");
    }
    root
}

/// What is found under some paths. All of them are relative to `root`.
fn found(root: &Path, paths: &[&str]) -> Vec<String> {
    let paths: Vec<_> = paths.iter().map(|path| root.join(path)).collect();
    let folders = discover(&paths).unwrap().folders;
    folders.iter().map(|folder| folder.strip_prefix(root).unwrap().display().to_string()).collect()
}

#[test]
fn numbers_sort_by_value() {
    let root = with_files(&["run10/capture.json", "run9/capture.json", "run9/inner/capture.json"]);
    assert_eq!(found(root.path(), &[""]), ["run9", "run9/inner", "run10"]);
}

#[test]
fn paths_keep_their_order_and_each_dispatch_comes_once() {
    let root = with_files(&["a/capture.json", "b/capture.json"]);
    assert_eq!(found(root.path(), &["b", "", "a/../b"]), ["b", "a"]);
}

#[test]
fn a_manifest_stands_for_its_folder() {
    let root = with_files(&["a/capture.json", "b/capture.json"]);
    assert_eq!(found(root.path(), &["b/capture.json"]), ["b"]);
}

#[test]
fn a_dispatch_that_has_lost_files_is_still_found() {
    let chunk = format!("chunks/data/{}", blake3::hash(b""));
    let root = with_files(&[&chunk, "Enqueue_7_blur/run.py", "renamed/worksizes.txt"]);
    let store = Store::default();
    write_file(&store.create(root.path(), "marked").unwrap().folder().join("data/notes.txt"), "");
    assert_eq!(found(root.path(), &[""]), ["Enqueue_7_blur", "chunks", "marked", "renamed"]);
}

#[test]
fn other_folders_and_gits_own_are_not_dispatches() {
    let root =
        with_files(&["project/data/table.csv", "Enqueue_notes_1/a", "src/.gitattributes", ".git/a/capture.json"]);
    assert!(found(root.path(), &[""]).is_empty());
}

#[test]
fn a_link_is_reported_and_followed_only_when_it_is_named() {
    let root = with_files(&["elsewhere/capture.json", "searched/notes.txt"]);
    let link = root.path().join("searched/link");
    symlink("../elsewhere", &link).unwrap();

    let passed_by = discover(&[root.path().join("searched")]).unwrap();
    assert!(passed_by.folders.is_empty());
    assert_eq!(passed_by.skipped_links, [link]);
    assert_eq!(found(root.path(), &["searched/link"]), ["searched/link"]);
}

#[test]
fn a_path_that_is_no_folder_is_an_error() {
    let root = with_files(&["notes.txt"]);
    for (name, words) in [("notes.txt", "is not a folder"), ("nothing", "No such file")] {
        let path = root.path().join(name);
        assert_blames(discover(std::slice::from_ref(&path)), &path, words);
    }
}
