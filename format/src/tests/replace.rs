//! Replacing a capture.

use super::support::*;
use crate::capture::{Capture, Side};
use crate::chunk::Data;
use crate::error::{Error, Result};
use crate::model::Program;
use crate::reader::Reader;
use crate::replace::replace_capture;
use std::fs;

/// Replaces a capture with one of another program and other outputs.
fn accept(old: &Capture, program: Program) -> Result<()> {
    replace_capture(old, |writer| {
        let mut dispatch = old.dispatch.clone();
        dispatch.program = program;
        dispatch.original = None;
        dispatch.launch.allocations[0].after = Some(Data::Chunks(writer.store(b"newer")?));
        Ok(dispatch)
    })
}

#[test]
fn the_folder_ends_with_the_new_capture_and_the_users_files() {
    let saved = OnDisk::small();
    write_file(&saved.path("notes.txt"), "mine");
    write_file(&saved.path("data/table.csv"), "mine");
    accept(&saved.capture, Program::spirv(b"module".into())).unwrap();

    assert_eq!(read_all(&saved.reopen().unwrap(), 0, Side::After), b"newer");
    let mut expected = vec![format!("data/{}", blake3::hash(b"input")), format!("data/{}", blake3::hash(b"newer"))];
    expected.extend([".gitattributes", "capture.json", "data/table.csv", "kernel.spv", "notes.txt"].map(String::from));
    expected.sort();
    assert_eq!(files_under(&saved.capture.folder), expected);
}

#[test]
fn a_foreign_file_in_the_way_stops_it() {
    let saved = OnDisk::small();
    write_file(&saved.path("kernel.spv"), "mine");
    let files = files_under(&saved.capture.folder);

    assert_blames(accept(&saved.capture, Program::spirv(b"module".into())), &saved.path("kernel.spv"), "is in the way");
    assert_eq!(fs::read(saved.path("kernel.spv")).unwrap(), b"mine");
    assert_eq!(files_under(&saved.capture.folder), files);
}

#[test]
fn an_edit_that_it_overwrites_is_backed_up() {
    let saved = OnDisk::small();
    write_file(&saved.path("kernel.cl"), "edited");
    accept(&saved.reopen().unwrap(), source_program("another")).unwrap();

    assert_eq!(fs::read(saved.path("kernel.cl")).unwrap(), b"another");
    let backup = format!("kernel.cl.edited-{:.8}", blake3::hash(b"edited").to_hex());
    assert_eq!(fs::read(saved.path(&backup)).unwrap(), b"edited");
    assert!(saved.reopen().unwrap().edited.is_empty());
}

#[test]
fn a_failure_leaves_the_old_capture_whole_and_nothing_of_the_new() {
    let saved = OnDisk::small();
    let files = files_under(&saved.capture.folder);

    let replaced = replace_capture(&saved.capture, |writer| {
        writer.store(b"input")?;
        writer.store(b"newer")?;
        Err(Error::new("device", "was lost"))
    });
    assert_blames(replaced, "device".as_ref(), "was lost");
    assert_eq!(files_under(&saved.capture.folder), files);
    Reader::default().verify_all(&saved.reopen().unwrap()).unwrap();
}

#[test]
fn what_an_interrupted_replacement_left_is_repaired() {
    let mut interrupted = in_memory(b"input", b"INPUT");
    interrupted.dispatch.program.move_into(".clreplay-staging-0");
    let saved = OnDisk::save(&interrupted);
    write_file(&saved.path("kernel.cl"), "older");
    write_file(&saved.path(".1.clreplay-partial"), "");
    write_file(&saved.path(&format!("data/{}", blake3::hash(b"newer"))), "ne");

    accept(&saved.capture, source_program("another")).unwrap();
    assert_eq!(read_all(&saved.reopen().unwrap(), 0, Side::After), b"newer");
    assert_eq!(fs::read(saved.path("kernel.cl")).unwrap(), b"another");
    assert!(files_under(&saved.capture.folder).iter().all(|file| !file.contains("clreplay")));
}

#[test]
fn an_edit_made_since_the_capture_was_opened_is_backed_up() {
    let saved = OnDisk::small();
    write_file(&saved.path("kernel.cl"), "edited");
    accept(&saved.capture, source_program("another")).unwrap();

    let backup = format!("kernel.cl.edited-{:.8}", blake3::hash(b"edited").to_hex());
    assert_eq!(fs::read(saved.path(&backup)).unwrap(), b"edited");
}
