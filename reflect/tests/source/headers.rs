//! Gathering headers into a program that needs no file outside itself.

use clreplay_compare::Type;
use clreplay_format::{DeviceRecord, Program};
use clreplay_reflect::{HeaderSearch, Reflection, gather_headers};
use std::fs;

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
    #ifdef __VENDOR__
    #define PICK one.h
    #else
    #define PICK two.h
    #endif
    #include XS(FAR/PICK)
";

/// The program of [`SOURCE`], gathered from [`FILES`] in a folder that is gone afterwards.
fn gathered_program() -> Program {
    let root = tempfile::tempdir().unwrap();
    for (path, text) in FILES {
        let path = root.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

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
