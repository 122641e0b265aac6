//! Finding dispatches.

use super::support::*;
#[cfg(unix)]
use crate::discover::Search;
use crate::discover::discover;
use crate::store::Store;
#[cfg(unix)]
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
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
    relative(root, &discover(&paths).unwrap().folders)
}

fn relative(root: &Path, folders: &[PathBuf]) -> Vec<String> {
    folders
        .iter()
        .map(|folder| folder.strip_prefix(root).unwrap().display().to_string().replace(std::path::MAIN_SEPARATOR, "/"))
        .collect()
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

#[cfg(unix)]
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
    for (name, words) in [("notes.txt", "is not a folder"), ("nothing", "(os error 2)")] {
        let path = root.path().join(name);
        assert_blames(discover(std::slice::from_ref(&path)), &path, words);
    }
}

#[test]
fn data_folders_of_other_programs_are_not_dispatches() {
    let named_after_another_hash = format!("store/data/{}", "0".repeat(64));
    let root = with_files(&[&named_after_another_hash, "project/kernel.cl"]);
    for folder in ["notes/data", "project/data", "2025-results/data"] {
        std::fs::create_dir_all(root.path().join(folder)).unwrap();
    }
    assert!(found(root.path(), &[""]).is_empty());
}

#[test]
fn a_dispatch_with_only_its_program_and_an_empty_or_damaged_data_folder_is_found() {
    let root = with_files(&["0000-a/kernel.cl", &format!("rank1-0001-b/data/{}", "0".repeat(64))]);
    std::fs::create_dir(root.path().join("0000-a/data")).unwrap();
    assert_eq!(found(root.path(), &[""]), ["0000-a", "rank1-0001-b"]);
}

#[test]
fn the_shadows_that_other_programs_keep_are_not_dispatches() {
    let root = with_files(&[
        "__MACOSX/Enqueue_0_k/._kernel.cl",
        "a/.AppleDouble/capture.json",
        ".Trash-1000/files/a/capture.json",
        "$RECYCLE.BIN/a/capture.json",
        "@eaDir/capture.json/thumbnail",
    ]);
    assert!(found(root.path(), &[""]).is_empty());
}

/// Searches the folder `searched`, after making each link lead to its target.
#[cfg(unix)]
fn search_with_links(root: &TempDir, links: &[(&str, &str)]) -> Search {
    for (link, target) in links {
        symlink(target, root.path().join(link)).unwrap();
    }
    Search::under(&[root.path().join("searched")])
}

#[cfg(unix)]
#[test]
fn a_search_follows_links_and_takes_each_dispatch_once() {
    let root = with_files(&["searched/own/capture.json", "far/a/capture.json", "farther/capture.json"]);
    let links = [("searched/latest", "own"), ("searched/more", "../far"), ("far/b", "../farther")];
    let search = search_with_links(&root, &links);

    assert_eq!(relative(root.path(), &search.folders), ["searched/more/a", "searched/more/b", "searched/own"]);
    assert_eq!(relative(root.path(), &search.other_paths[&search.folders[2]]), ["searched/latest"]);
}

#[cfg(unix)]
#[test]
fn loops_end_and_are_no_problem() {
    let root = with_files(&["searched/a/capture.json", "far/b/capture.json"]);
    let links =
        [("searched/here", "."), ("searched/up", ".."), ("searched/far", "../far"), ("far/back", "../searched")];
    let search = search_with_links(&root, &links);

    assert_eq!(relative(root.path(), &search.folders), ["searched/a", "searched/far/b"]);
    assert!(search.problems.is_empty() && search.skipped_links.is_empty(), "{search:?}");
}

#[cfg(unix)]
#[test]
fn a_link_upwards_is_reported_if_it_has_further_dispatches() {
    let root = with_files(&["searched/a/capture.json", "beside/capture.json"]);
    let search = search_with_links(&root, &[("searched/up", "..")]);

    assert_eq!(relative(root.path(), &search.folders), ["searched/a"]);
    assert_eq!(relative(root.path(), &search.skipped_links), ["searched/up"]);
}

#[cfg(unix)]
#[test]
fn a_broken_link_is_a_problem_unless_it_is_plainly_no_capture() {
    let root = with_files(&["searched/a/capture.json"]);
    let names = ["0001-blur", "a/scratch", ".#notes", "compile_commands.json", "libm.so.6"];
    for name in names {
        symlink("gone", root.path().join("searched").join(name)).unwrap();
    }

    let blamed: Vec<_> = search_with_links(&root, &[]).problems.into_iter().map(|problem| problem.path).collect();
    assert_eq!(relative(root.path(), &blamed), ["searched/0001-blur"]);
}
