//! Sources in pieces, rules for single folders, and options that are taken away.

use super::{APP, GATE, project};
use crate::support::check_each;

#[test]
fn pieces_are_joined_in_order() {
    let scene = project();
    scene.write("first.cl", "#define STEP by // and no line end");
    scene.edit("shift.cl", "+= by", "+= STEP");

    scene.ok(&format!("{GATE} -k shift --source first.cl --source shift.cl")).says("source: first.cl + shift.cl");
    scene.exits(3, &format!("{GATE} -k shift --source shift.cl --source first.cl")).says("first.cl at line 2");
}

#[test]
fn each_piece_may_be_saved_on_windows() {
    let scene = project();
    for piece in ["scale.cl", "shift.cl"] {
        scene.write(piece, format!("\u{feff}{}", scene.read(piece).replace('\n', "\r\n")));
    }
    scene.ok(&format!("{GATE} --source scale.cl --source shift.cl"));
}

#[test]
fn a_file_lists_the_pieces() {
    let scene = project();
    scene.write("clreplay.toml", "[[kernel]]\nname = 'shift'\nsource = ['scale.cl', 'shift.cl']");
    scene.ok(GATE);

    scene.edit("shift.cl", "+= by", "-= by");
    scene.exits(1, GATE).says("1 different");
}

#[test]
fn a_missing_piece_and_an_empty_list_are_errors() {
    let scene = project();
    check_each([("['scale.cl', 'lost.cl']", "lost.cl"), ("[]", "the list is empty")], |(list, words)| {
        scene.write("clreplay.toml", format!("[[kernel]]\nname = 'shift'\nsource = {list}"));
        scene.exits(2, GATE).says(words);
    });
}

#[test]
fn a_rule_selects_by_the_name_or_the_path_of_a_folder() {
    let scene = project();
    scene.edit("scale.cl", "*= GAIN", "/= GAIN");
    check_each(["0001-scale", "0001-*", "base/0001-scale", "./base/*1-scale/"], |folder| {
        scene.write("clreplay.toml", format!("[[kernel]]\nfolder = '{folder}'\nsource = 'scale.cl'"));
        let outcome = scene.exits(1, &format!("{GATE} --json"));
        assert_eq!(outcome.each("verdict"), ["identical", "different", "identical"]);
    });
}

#[test]
fn a_source_for_no_folder_is_an_error() {
    let scene = project();
    scene.write("clreplay.toml", "[[kernel]]\nname = 'shift'\nfolder = '0001-*'\nsource = 'shift.cl'");
    scene.exits(2, GATE).says("0001-*");

    scene.write("clreplay.toml", "[[kernel]]\nsource = 'shift.cl'");
    scene.exits(2, GATE).says("needs a `name` or a `folder`");
}

#[test]
fn an_option_is_taken_from_the_capture_and_from_todays_program() {
    let scene = project();
    scene.write("k.cl", "#ifndef MORE\n#define MORE 0\n#endif\nkernel void k(global float *x) { x[0] += 1 + MORE; }");
    scene.write("plan", "k.cl k 1 [1] -DMORE=1\n");
    scene.ok("clreplay capture --force -o base -- generator");

    check_each(["--without=-DMORE", "--without -DMORE=1", &format!("--without -DMORE {APP}")], |flags| {
        scene.exits(1, &format!("{GATE} {flags}")).says("1 different");
    });
    scene.write("clreplay.toml", "[[kernel]]\nname = 'k'\nwithout = '-DMORE'");
    scene.exits(1, GATE).says("1 different");
}

#[test]
fn an_option_that_no_program_has_is_an_error() {
    let scene = project();
    check_each(["", APP], |way| {
        scene.exits(2, &format!("{GATE} --without -DGIAN {way}")).says("no program has the build option");
    });
}
