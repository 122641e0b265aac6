//! Captures that are damaged or hostile.

use crate::support::{Scene, check_each, files_under, write_or_remove};
use std::fs;
use std::path::PathBuf;

const MANIFEST: &str = "c/0000-k/capture.json";
/// No command that needs no device may need more.
pub const MEMORY_CAP: &str = "ulimit -v 1048576";

const SOURCE: &str = "#include \"h.h\"
kernel void k(global int *x, global int *y, int n) { y[get_global_id(0)] = x[get_global_id(0)] * n + STEP; }
";
const LFS_POINTER: &[u8] = b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n";

/// A capture in `c` that has a raw chunk, a compressed one, and a header.
pub fn sample() -> Scene {
    let scene = Scene::new();
    scene.write("h.h", "#define STEP 3\n");
    scene.write("k.cl", SOURCE);
    scene.ok("clreplay run k.cl -o c --global 100 --arg x=range:100 --arg y=zeros:50000 --arg n=7");
    scene
}

fn data_files(scene: &Scene) -> Vec<PathBuf> {
    let files = files_under(&scene.path("c/0000-k/data"));
    assert!(files.iter().any(|path| path.extension().is_some()), "no chunk is compressed");
    assert!(files.iter().any(|path| path.extension().is_none()), "no chunk is raw");
    files
}

/// Damages each data file in turn. Every command that reads it must name it, and give the advice if there is one.
fn check_damage(damage: impl Fn(&[u8]) -> Option<Vec<u8>>, advice: Option<&str>) {
    let scene = sample();
    let commands = ["validate c --ignore x --ignore y", "inspect c", "export c --format raw -o x", "accept c"];
    let files = data_files(&scene);
    let cases = files.iter().flat_map(|path| commands.map(|command| (command, path)));

    check_each(cases, |(command, path)| {
        let whole = fs::read(path).unwrap();
        write_or_remove(path, damage(&whole).as_deref());
        let outcome = scene.attempt(&format!("clreplay {command}"));
        fs::write(path, whole).unwrap();

        assert_eq!(outcome.code, 2, "{outcome}");
        outcome.says(path.file_name().unwrap().to_str().unwrap());
        if let Some(advice) = advice {
            outcome.says(advice);
        }
    });
}

fn with_a_flipped_bit(whole: &[u8], position: usize) -> Vec<u8> {
    let mut bytes = whole.to_vec();
    bytes[position] ^= 0x10;
    bytes
}

#[test]
fn a_flipped_bit_near_the_start_of_a_data_file_is_named() {
    check_damage(|whole| Some(with_a_flipped_bit(whole, 4)), None);
}

#[test]
fn a_flipped_bit_at_the_end_of_a_data_file_is_named() {
    check_damage(|whole| Some(with_a_flipped_bit(whole, whole.len() - 1)), None);
}

#[test]
fn a_data_file_that_is_too_short_is_named() {
    check_damage(|whole| Some(whole[1..].to_vec()), None);
}

#[test]
fn a_data_file_that_is_too_long_is_named() {
    check_damage(|whole| Some([whole, &[0]].concat()), None);
}

#[test]
fn a_git_lfs_pointer_in_place_of_a_data_file_is_named() {
    check_damage(|_| Some(LFS_POINTER.to_vec()), Some("git lfs pull"));
}

#[test]
fn a_missing_data_file_is_named() {
    check_damage(|_| None, None);
}

#[test]
fn a_missing_manifest_is_named() {
    let scene = sample();
    scene.ok(&format!("rm {MANIFEST} c/0000-k/.gitattributes"));
    scene.exits(2, "clreplay validate c").says("capture.json");
}

#[test]
fn a_copy_is_checked_even_when_its_twin_was_whole() {
    let scene = sample();
    scene.ok("cp -r c/0000-k c/copy && printf x | dd conv=notrunc of=$(ls -S c/copy/data/* | grep -v zst | head -n 1)");
    assert_eq!(scene.exits(2, "clreplay validate c --json").each("verdict"), ["identical", "error"]);
}

/// A replacement for the manifest's `"launch"` that puts a deeply linked program in front of it.
fn linked(depth: usize) -> String {
    let opening = "{\"options\": \"\", \"code\": {\"linked\": [".repeat(depth);
    let closing = "]}}".repeat(depth);
    format!("\"alternatives\": [{opening}{closing}], \"launch\"")
}

#[test]
fn hostile_manifests_are_refused_at_once() {
    let scene = sample();
    let whole = scene.read(MANIFEST);
    let many_args = format!("\"args\": [{}", "{\"binding\": \"null\"},".repeat(5000));
    let cases = [
        ("\"version\": 2", "\"version\": 3, \"new\": []", "newer"),
        ("\"kernel.cl\"", "\"../../k.cl\"", "leaves the capture"),
        ("\"kernel.cl\"", "\"/etc/passwd\"", "leaves the capture"),
        ("\"include/0\"", "\"include/0 -I /\"", "no folder of the capture"),
        ("\"before\": [", "\"before\": [\"../../k.cl\",", "not the name of a chunk"),
        ("\"size\": 400", "\"size\": 18446744073709551615", "limit"),
        ("\"size\": 400", "\"size\": 4000000000", "chunks"),
        ("\"offset\": 0", "\"offset\": 18446744073709551615", "do not fit"),
        ("\"allocation\": 1", "\"allocation\": 0", "no argument"),
        ("\"args\": [", &many_args, "limit is 4096"),
        ("\"launch\"", &linked(20), "levels of linking"),
        ("\"launch\"", &linked(100_000), "recursion"),
        ("\"launch\"", &" ".repeat(33 << 20), "limit"),
    ];
    check_each(cases, |(from, to, words)| {
        scene.write(MANIFEST, whole.replace(from, to));
        scene.exits(2, &format!("{MEMORY_CAP} && clreplay inspect c")).says("capture.json").says(words);
    });
}

#[test]
fn links_are_neither_read_nor_written_through() {
    let parts = ["kernel.cl", "data", "include", "capture.json", "data/$(ls c/0000-k/data | head -1)"];
    check_each(parts, |part| {
        let scene = sample();
        scene.ok(&format!("part=c/0000-k/{part} && mv $part outside && ln -s $PWD/outside $part"));
        scene.exits(2, "clreplay validate c").says("link");
        scene.exits(2, "clreplay accept c -D UNUSED");

        scene.ok("clreplay run k.cl -o c --force --global 1 --arg x=0 --arg y=0 --arg n=7");
        scene.ok("test -n \"$(find outside -type f)\"");
    });
}

#[test]
fn a_pipe_is_not_waited_for() {
    let scene = sample();
    scene.ok("rm c/0000-k/kernel.cl && mkfifo c/0000-k/kernel.cl");
    scene.exits(2, "timeout 20 clreplay validate c").says("plain file");
}
