//! Each kind of damage is found, and blamed on its file.

use super::support::*;
use crate::capture::{Capture, Side};
use crate::files::read_limited;
use crate::model::Program;
use crate::reader::Reader;
use std::fs;
#[cfg(unix)]
use std::os::unix::fs::symlink;

const LFS_POINTER: &str = "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 5\n";

#[track_caller]
fn assert_first_chunk_is_blamed(capture: &Capture, words: &str) {
    assert_blames(Reader::default().verify_all(capture), &first_chunk_file(capture), words);
}

fn compressed() -> OnDisk {
    OnDisk::save(&in_memory(&[7; 32 << 10], &[8; 32 << 10]))
}

#[test]
fn a_chunk_with_other_bytes() {
    let cases = [
        ("inpuT", "is damaged: its content does not match its hash"),
        ("inpu", "is damaged: it has 4 bytes, for a chunk of 5"),
        ("input!", "is damaged: it has 6 bytes, for a chunk of 5"),
        (LFS_POINTER, "run `git lfs pull`"),
    ];
    let saved = OnDisk::small();
    for (content, words) in cases {
        fs::write(first_chunk_file(&saved.capture), content).unwrap();
        assert_first_chunk_is_blamed(&saved.capture, words);
    }
}

#[test]
fn a_missing_chunk() {
    let saved = OnDisk::small();
    fs::remove_file(first_chunk_file(&saved.capture)).unwrap();
    assert_first_chunk_is_blamed(&saved.capture, "is missing");
}

#[test]
fn a_folder_in_place_of_a_chunk() {
    let saved = OnDisk::small();
    fs::remove_file(first_chunk_file(&saved.capture)).unwrap();
    fs::create_dir(first_chunk_file(&saved.capture)).unwrap();
    assert_first_chunk_is_blamed(&saved.capture, "is not a plain file");
}

#[cfg(unix)]
#[test]
fn a_link_in_place_of_any_part() {
    let chunk = format!("data/{}", blake3::hash(b"input"));
    for part in ["capture.json", "kernel.cl", "data", &chunk] {
        let saved = OnDisk::small();
        let outside = saved.parent.path().join("outside");
        fs::rename(saved.path(part), &outside).unwrap();
        symlink(outside, saved.path(part)).unwrap();

        let verified = saved.reopen().and_then(|capture| Reader::default().verify_all(&capture));
        assert_blames(verified, &saved.path(part), "is a symbolic link");
    }
}

#[test]
fn any_changed_byte_of_a_compressed_chunk() {
    let saved = compressed();
    let file = first_chunk_file(&saved.capture);
    let whole = fs::read(&file).unwrap();
    for position in 0..whole.len() {
        let mut damaged = whole.clone();
        damaged[position] ^= 0x10;
        fs::write(&file, damaged).unwrap();
        assert_first_chunk_is_blamed(&saved.capture, "does not match its hash");
    }
}

#[test]
fn a_compressed_chunk_of_another_size_than_the_manifest_says() {
    let mut saved = compressed();
    for size in [1000, 64 << 10] {
        saved.capture.dispatch.launch.allocations[0].size = size;
        assert_first_chunk_is_blamed(&saved.capture, &format!("does not decompress to a chunk of {size} bytes"));
    }
}

#[test]
fn a_damaged_copy_of_a_chunk_that_was_found_whole() {
    let whole = OnDisk::small();
    let copy = OnDisk::small();
    fs::write(first_chunk_file(&copy.capture), "inpuT").unwrap();

    let reader = Reader::default();
    reader.verify_all(&whole.capture).unwrap();
    assert_blames(reader.verify_all(&copy.capture), &first_chunk_file(&copy.capture), "does not match");
}

#[test]
fn a_missing_manifest_or_source() {
    for file in ["capture.json", "kernel.cl"] {
        let saved = OnDisk::small();
        fs::remove_file(saved.path(file)).unwrap();
        assert_blames(saved.reopen(), &saved.path(file), "is missing");
    }
}

#[test]
fn an_lfs_pointer_in_place_of_the_source() {
    let saved = OnDisk::small();
    fs::write(saved.path("kernel.cl"), LFS_POINTER).unwrap();
    assert_blames(saved.reopen(), &saved.path("kernel.cl"), "git lfs pull");
}

#[test]
fn a_manifest_over_the_limit() {
    let saved = OnDisk::small();
    fs::File::create(saved.path("capture.json")).unwrap().set_len((32 << 20) + 1).unwrap();
    assert_blames(saved.reopen(), &saved.path("capture.json"), "is larger than the limit of 33554432 bytes");
}

#[test]
fn a_file_may_reach_its_limit_but_not_pass_it() {
    let saved = OnDisk::small();
    let file = first_chunk_file(&saved.capture);
    assert_eq!(read_limited(&file, 5).unwrap(), b"input");
    assert_blames(read_limited(&file, 4), &file, "is larger than the limit of 4 bytes");
}

#[test]
fn a_changed_module_is_damage() {
    let mut capture = in_memory(b"input", b"INPUT");
    capture.dispatch.program = Program::spirv(b"module".into());
    let saved = OnDisk::save(&capture);
    fs::write(saved.path("kernel.spv"), "Module").unwrap();
    assert_blames(saved.reopen(), &saved.path("kernel.spv"), "is damaged");
}

#[test]
fn a_changed_source_is_an_edit() {
    let saved = OnDisk::small();
    fs::write(saved.path("kernel.cl"), "edited").unwrap();

    let edited = saved.reopen().unwrap();
    assert_eq!(edited.edited, ["kernel.cl"]);
    assert_eq!(edited.dispatch.program.identity(), source_program("edited").identity());
}

#[test]
fn a_capture_of_inputs_only_has_no_outputs_to_read() {
    let mut saved = OnDisk::small();
    saved.capture.dispatch.launch.allocations[0].after = None;
    assert_blames(saved.capture.memory(0, Side::After), &saved.path("capture.json"), "it holds inputs only");
}
