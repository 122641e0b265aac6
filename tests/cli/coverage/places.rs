//! In whose files the lines are.

use super::{TWO_WAYS, capture_plan, file_names, launched_along, line_counts};
use crate::support::{Scene, check_each};

const FIRST_WAY: [(u64, u64); 5] = [(1, 8), (2, 8), (3, 8), (4, 8), (6, 0)];

/// An application that puts `start.txt` before `k.cl`.
fn joined() -> Scene {
    let scene = Scene::new();
    scene.write("start.txt", "#define GENERATED 1\n\n");
    scene.write("k.cl", TWO_WAYS);
    capture_plan(&scene, "start.txt+k.cl k 8 [8],[8],0\n");
    scene
}

#[test]
fn a_program_that_is_in_no_other_file_is_placed_in_its_first_capture() {
    let scene = launched_along(&[0, 1]);
    let report = scene.ok("rm k.cl && clreplay coverage c --json").json();
    assert_eq!(file_names(&report), ["c/0000-k/kernel.cl"]);
}

#[test]
fn a_copy_in_a_build_folder_gives_way_to_the_original() {
    let scene = launched_along(&[0]);
    let report =
        scene.ok("mkdir -p build src/cl && cp k.cl build && mv k.cl src/cl && clreplay coverage c --json").json();
    assert_eq!(file_names(&report), ["src/cl/k.cl"]);
}

#[test]
fn a_joined_program_keeps_the_lines_of_its_capture() {
    let report = joined().ok("clreplay coverage c --json").json();
    assert_eq!(line_counts(&report, "c/0000-k/kernel.cl"), FIRST_WAY.map(|(line, count)| (line + 2, count)));
}

#[test]
fn each_way_to_name_todays_source_leads_to_the_users_file() {
    let scene = joined();
    scene.write("k.cl", format!("// New.\n{TWO_WAYS}"));
    scene.write("rules.toml", "[[kernel]]\nname = 'k'\nsource = ['start.txt', 'k.cl']");
    scene.ok("clreplay capture -o today -- generator");

    let ways = ["--source start.txt --source k.cl", "--config rules.toml", "--programs-from today", "--app generator"];
    check_each(ways, |way| {
        let report = scene.ok(&format!("clreplay coverage c --json {way}")).json();
        assert_eq!(line_counts(&report, "k.cl"), FIRST_WAY.map(|(line, count)| (line + 1, count)));
    });
}

#[test]
fn a_file_as_windows_saves_it_has_the_same_lines() {
    let scene = launched_along(&[0]);
    let windows = format!("\u{feff}{}", TWO_WAYS.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    check_each([windows.into_bytes(), utf16], |bytes| {
        scene.write("my kernels/é.cl", bytes);
        let report = scene.ok("clreplay coverage c --json --source 'my kernels/é.cl'").json();
        assert_eq!(line_counts(&report, "my kernels/é.cl"), FIRST_WAY);
        assert_eq!(report["kernels"][0]["lines_never_run"][0]["quote"], "out[i] = in[i] * 3; // <b>second</b>");
    });
}

#[test]
fn a_line_directive_counts_if_its_file_is_there() {
    let scene = Scene::new();
    scene.write("generated.txt", format!("#line 11 \"template.cl\"\n{TWO_WAYS}"));
    capture_plan(&scene, "generated.txt k 8 [8],[8],0\n");

    let report = scene.ok("clreplay coverage c --json").json();
    assert_eq!(line_counts(&report, "c/0000-k/kernel.cl"), FIRST_WAY.map(|(line, count)| (line + 1, count)));

    scene.write("cl/template.cl", "$TEMPLATE\n".repeat(20));
    let report = scene.ok("clreplay coverage c --json").json();
    assert_eq!(line_counts(&report, "cl/template.cl"), FIRST_WAY.map(|(line, count)| (line + 10, count)));
}
