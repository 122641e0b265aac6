//! Every case of the corpus that runs here by itself: the application still succeeds, the capture holds the bytes that
//! it verified, and the replay is identical.

use crate::cases::check_each;
use crate::files::files_under;
use crate::scene::{Scene, outcome_of};
use std::path::{self, Path};
use std::{env, fs};

const PROGRAMS: [&str; 4] = ["cases", "memory", "programs", "order"];
/// A case's exit code when the system or the runtime lacks a feature that it needs.
const UNSUPPORTED: i32 = 77;

/// Copies captures into the folder that `CLREPLAY_TEST_KEEP` names, if any, to be validated on Linux.
pub fn keep_for_linux(scene: &Scene, captures: &str, name: &str) {
    let Some(kept) = env::var_os("CLREPLAY_TEST_KEEP") else { return };
    let folder = scene.path(captures);
    for file in files_under(&folder) {
        let copy = path::absolute(&kept).unwrap().join(name).join(file.strip_prefix(&folder).unwrap());
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        fs::copy(file, copy).unwrap();
    }
}

fn assert_holds_the_bytes_in(verified: &Path, scene: &Scene) {
    scene.ok("clreplay export c --format raw -o raw");
    let mut files = files_under(&scene.path("raw"));
    files.retain(|path| path.to_string_lossy().ends_with(".after.bin") && path.metadata().unwrap().len() < 1 << 20);
    let outputs: Vec<_> = files.iter().map(|path| fs::read(path).unwrap()).collect();

    for path in files_under(verified) {
        let bytes = fs::read(&path).unwrap();
        let mut windows = outputs.iter().flat_map(|output| output.windows(bytes.len()));
        assert!(windows.any(|window| window == bytes), "the capture lacks {path:?}");
    }
}

/// Whether the case runs here.
fn check_case(line: &str) -> bool {
    let scene = Scene::new();
    let verified = tempfile::tempdir().unwrap();
    let run = |line: &str| {
        let mut command = scene.command(line);
        // The cases give the C library paths in the system's code page.
        command.env("TMP", env::temp_dir()).env("EXPECT_DIR", verified.path());
        outcome_of(line, command)
    };

    let captured = run(&format!("clreplay capture -k target --count all -o c -- {line}"));
    if captured.code == UNSUPPORTED {
        // Only the system or the runtime may be the reason.
        let bare = run(line);
        assert_eq!(bare.code, UNSUPPORTED, "{bare}");
        eprintln!("{line}: {}", bare.err.trim_end());
        return false;
    }
    assert_eq!(captured.code, 0, "{captured}");
    assert_holds_the_bytes_in(verified.path(), &scene);
    scene.attempt("clreplay validate c --json").assert_all_identical();
    keep_for_linux(&scene, "c", &line.replace(' ', "-"));
    true
}

#[test]
fn every_case() {
    let scene = Scene::new();
    let mut lines = Vec::new();
    for program in PROGRAMS {
        lines.extend(scene.ok(&format!("{program} --list")).out.lines().map(|name| format!("{program} {name}")));
    }

    let mut passed = 0;
    check_each(&lines, |line| passed += usize::from(check_case(line)));
    eprintln!("{passed} of {} cases pass, and the others are skipped", lines.len());
    assert!(passed >= 80, "{passed}");
}

#[test]
fn quick_some_cases() {
    let lines = ["cases two_images", "cases svm_list", "cases user_event_gate", "programs include_computed"];
    check_each(lines, |line| assert!(check_case(line)));
}
