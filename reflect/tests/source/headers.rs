//! Gathering headers into a program that needs no file outside itself.

use clreplay_compare::Type;
#[cfg(unix)]
use clreplay_format::portable::substitute_name;
use clreplay_format::{DeviceRecord, Program};
use clreplay_reflect::{Gathered, HeaderRules, HeaderSearch, Reflection, gather_headers};
use std::fs;
#[cfg(unix)]
use std::os::unix::fs::symlink;
use tempfile::TempDir;

const FILES: [(&str, &str); 5] = [
    ("src/a.h", "#pragma once\n#include \"../common/b.h\"\n#include \"a.h\""),
    ("common/b.h", "typedef short from_b;"),
    ("far/one.h", "typedef int chosen;"),
    ("far/two.h", "typedef long chosen;"),
    ("far/unused.h", ""),
];

const SOURCE: &str = "
    #include <a.h>
    #define S(x) #x
    #define XS(x) S(x)
    #ifdef VENDOR
    #define PICK one.h
    #else
    #define PICK two.h
    #endif
    #include XS(FAR/PICK)
";

fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let root = tempfile::tempdir().unwrap();
    for (path, text) in files {
        let path = root.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    root
}

/// The program of [`SOURCE`], gathered from [`FILES`] in a folder that is gone afterwards.
fn gathered_program() -> Program {
    let root = folder_with(&FILES);
    let home = root.path().to_str().unwrap();
    let options = format!("-I {home}/src -D FAR={home}/far");
    let search = HeaderSearch { folders: vec![root.path().join("src")], ..HeaderSearch::default() };
    gather_headers(SOURCE.into(), &options, &search).program
}

#[test]
fn headers_are_found_through_parents_macros_and_absolute_paths() {
    let program = gathered_program();

    let paths: Vec<_> = program.files().iter().map(|file| file.path.as_str()).collect();
    let expected = [
        "kernel.cl",
        "include/0/_/a.h",
        "include/0/common/b.h",
        "include/1/absolute0/one.h",
        "include/1/absolute0/two.h",
    ];
    assert_eq!(paths, expected);
}

#[test]
fn no_path_is_left_in_the_options() {
    assert_eq!(gathered_program().options, "-D FAR=absolute0");
}

#[test]
fn gathered_headers_are_read_when_the_originals_are_gone() {
    let reflection = Reflection::of(&gathered_program(), &DeviceRecord::default());

    assert_eq!(reflection.resolve("", "from_b"), Type::builtin("short"));
    assert_eq!(reflection.resolve("", "chosen"), Type::builtin("long"));
}

/// What the driver of a platform gathers with `-I a`, where `files` lie in the working folder.
fn gathered_on(platform: &str, source: &str, files: &[(&str, &str)]) -> Gathered {
    let root = folder_with(files);
    let search = HeaderSearch { folders: vec![root.path().join("a")], ..HeaderSearch::default() };
    let device = DeviceRecord { platform: platform.into(), ..DeviceRecord::default() };
    HeaderRules::of(&device).gather(source.into(), "", &search, Some(root.path()))
}

#[test]
fn nvidia_takes_the_working_folder_first() {
    let gathered = gathered_on("NVIDIA CUDA", "#include <v.h>", &[("v.h", "one"), ("a/v.h", "two")]);

    let headers = &gathered.program.source().unwrap().headers;
    assert_eq!(headers.iter().map(|header| header.text()).collect::<Vec<_>>(), [&b"one"[..]]);
    assert_eq!(gathered.problems, [""; 0]);
}

#[test]
fn an_unknown_driver_is_not_guessed_at() {
    let gathered = gathered_on("New", "#include <v.h>", &[("v.h", "one"), ("a/v.h", "two")]);

    assert_eq!(gathered.problems.len(), 1);
    assert!(gathered.problems[0].contains("\"v.h\": it depends on the order of the search"));
}

#[test]
fn an_unknown_driver_is_no_problem_where_every_order_gives_the_same_text() {
    let files = [("copy.h", "same"), ("a/copy.h", "same"), ("only.h", "")];
    let gathered = gathered_on("New", "#include <copy.h>\n#include \"only.h\"", &files);

    assert_eq!(gathered.problems, [""; 0]);
}

#[test]
fn copies_of_a_header_are_in_doubt_when_their_neighbours_differ() {
    let copy = "#include \"v.h\"";
    let files = [("copy.h", copy), ("v.h", "one"), ("a/copy.h", copy), ("a/v.h", "two")];

    assert!(gathered_on("New", "#include <copy.h>", &files).problems[0].contains("\"v.h\""));
}

#[test]
fn a_computed_name_that_the_capture_would_mislead_is_a_problem() {
    let source = "#define QUOTED \"v.h\"\n#include QUOTED\n#include <v.h>";
    let gathered = gathered_on("Intel(R) OpenCL", source, &[("v.h", "one"), ("a/v.h", "two")]);

    assert!(gathered.problems[0].contains("namesake"));
}

#[cfg(unix)]
#[test]
fn a_header_that_links_lead_back_to_is_gathered_once() {
    let root = folder_with(&[("v.h", "#include \"left/v.h\"\n#include \"right/v.h\"")]);
    symlink(".", root.path().join("left")).unwrap();
    symlink(".", root.path().join("right")).unwrap();

    let search = HeaderSearch { folders: vec![root.path().into()], ..HeaderSearch::default() };
    let program = gather_headers("#include <v.h>".into(), "", &search).program;

    let paths: Vec<_> = program.files().iter().map(|file| file.path.as_str()).collect();
    assert_eq!(paths, ["kernel.cl", "include/0/left/v.h", "include/0/right/v.h", "include/0/v.h"]);
}

/// The paths of the headers of a source that is built with `-I src`, and the text that the source gets.
fn laid_out(source: &str, files: &[(&str, &str)]) -> (Vec<String>, String) {
    let root = folder_with(files);
    let search = HeaderSearch { folders: vec![root.path().join("src")], ..HeaderSearch::default() };
    let gathered = gather_headers(source.into(), "", &search);
    assert_eq!(gathered.problems, [""; 0]);

    let source = gathered.program.source().unwrap();
    let paths = source.headers.iter().map(|file| file.path.clone()).collect();
    (paths, String::from_utf8(source.file.bytes.to_vec()).unwrap())
}

#[test]
fn a_backslash_in_a_name_becomes_a_slash() {
    let (paths, source) = laid_out(r#"#include "sub\a.h""#, &[("src/sub/a.h", "")]);
    assert_eq!((paths, &*source), (vec!["include/0/sub/a.h".into()], r#"#include "sub/a.h""#));
}

#[test]
fn a_question_about_a_header_is_respelt_like_its_include() {
    let source = r#"#if __has_include("sub\a.h") && __has_include(<sub\b.h>)
        #include "sub\a.h"
        #endif"#;
    let files = [("src/sub/a.h", ""), ("src/sub/b.h", "")];
    assert_eq!(laid_out(source, &files).1, source.replace('\\', "/"));
}

#[cfg(unix)]
#[test]
fn a_name_that_windows_cannot_hold_is_replaced() {
    let (paths, source) = laid_out("#include <aux.h>\n#include \"C:x\"", &[("src/aux.h", ""), ("src/C:x", "")]);
    let [aux, drive] = ["aux.h", "C:x"].map(substitute_name);
    assert_eq!(paths, [format!("include/0/{drive}"), format!("include/0/{aux}")]);
    assert_eq!(source, format!("#include <{aux}>\n#include \"{drive}\""));
}

#[test]
fn names_that_differ_only_in_case_do_not_meet() {
    let (paths, source) = laid_out("#include <A.h>\n#include <a.h>", &[("src/A.h", ""), ("src/a.h", "")]);
    let without_case: std::collections::BTreeSet<_> = paths.iter().map(|path| path.to_lowercase()).collect();
    assert_eq!(without_case.len(), paths.len(), "{paths:?}");
    assert!(source.starts_with("#include <A.h>\n#include <pinned"), "{source}");
}

#[cfg(unix)]
#[test]
fn a_computed_name_keeps_its_header_though_windows_cannot_hold_it() {
    let (paths, _) = laid_out("#define NAME <aux.h>\n#include NAME", &[("src/aux.h", "")]);
    assert_eq!(paths, ["include/0/aux.h"]);
}

#[test]
fn of_two_spellings_the_one_that_cannot_be_changed_stays() {
    let source = "#include <A.h>\n#define NAME <a.h>\n#include NAME";
    let (paths, source) = laid_out(source, &[("src/A.h", ""), ("src/a.h", "")]);
    assert!(paths.contains(&"include/0/a.h".into()) && !paths.contains(&"include/0/A.h".into()), "{paths:?}");
    assert!(source.starts_with("#include <pinned"), "{source}");
}

#[cfg(windows)]
#[test]
fn two_spellings_that_cannot_be_changed_share_one_file() {
    let source = "#define ONE <A.h>\n#define TWO <a.h>\n#include ONE\n#include TWO";
    assert_eq!(
        laid_out(source, &[("src/a.h", "#include <b.h>"), ("src/b.h", "")]).0,
        ["include/0/A.h", "include/0/b.h"]
    );
}

#[cfg(unix)]
#[test]
fn a_respelt_header_still_serves_the_original_source_before_a_later_namesake() {
    let source = "#include <Util.h>\n#include <util.h>\n#include <aux.h>\n#include <w.h>";
    let root = folder_with(&[
        ("a/Util.h", "1"),
        ("a/util.h", "2"),
        ("a/aux.h", "3"),
        ("b/w.h", "#include \"util.h\""),
        ("b/util.h", "4"),
    ]);
    let search = HeaderSearch { folders: ["a", "b"].map(|name| root.path().join(name)).into(), ..Default::default() };
    let captured = gather_headers(source.into(), "", &search).program;

    let search = HeaderSearch { fallback: captured.source().cloned(), ..Default::default() };
    assert_eq!(gather_headers(source.into(), "", &search).program.identity(), captured.identity());
}

#[test]
fn todays_headers_are_found_in_any_case_through_folders_and_beside_each_other() {
    let source = "#include <Sub/A.h>";
    let first = "#include \"../Sub/B.h\"\n#include \"C.h\"";
    let old = folder_with(&[("Sub/A.h", first), ("Sub/B.h", "old"), ("Sub/C.h", "old")]);
    let today = folder_with(&[("sub/a.h", first), ("sub/b.H", "b"), ("sub/c.h", "c")]);
    let search = HeaderSearch { folders: vec![old.path().into()], ..Default::default() };
    let captured = gather_headers(source.into(), "", &search).program;

    let fallback = captured.source().cloned();
    let search = HeaderSearch { folders: vec![today.path().into()], fallback, ..Default::default() };
    let gathered = gather_headers(source.into(), "", &search);

    let texts: Vec<_> = gathered.program.source().unwrap().headers.iter().map(|file| file.text()).collect();
    assert_eq!(texts, [first.as_bytes(), b"b", b"c"]);
    assert_eq!(gathered.borrowed, [""; 0]);
}

#[cfg(unix)]
#[test]
fn a_name_that_the_captured_build_has_not_found_keeps_its_case() {
    let root = folder_with(&[("a.h", "")]);
    let fallback = Some(clreplay_format::Source::new(Vec::new()));
    let search = HeaderSearch { folders: vec![root.path().into()], fallback, ..Default::default() };
    let gathered = gather_headers("#if __has_include(<A.h>)\n#endif".into(), "", &search);
    assert_eq!((gathered.program.files().len(), gathered.problems.len()), (1, 0));
}
