//! Captures that have travelled, in space or in time.

use crate::support::{ROOT, Scene};

/// Two captures in `c`: one whose data looks like text, and one with a header from a folder further up.
fn travellers() -> Scene {
    let scene = Scene::new();
    scene.write("k.cl", "kernel void k(global uchar *x) {\n x[0] = 13;\n}\n");
    scene.write("text.bin", "lines\nthat look\nlike text\n");
    scene.ok("clreplay run k.cl -o c/text --global 1 --arg x=text.bin");
    scene.ok("clreplay capture -o c/up -- programs include_relative");
    scene
}

#[track_caller]
fn assert_unharmed(scene: &Scene, folder: &str) {
    scene.ok(&format!("clreplay validate '{folder}' --strict")).says("2 identical").omits("edited");
}

#[test]
fn a_capture_survives_git_with_windows_line_ends() {
    let scene = travellers();
    let git = "git -c core.autocrlf=true -c user.name=test -c user.email=test";
    scene.ok(&format!("cd c && git init -q && {git} add . && {git} commit -qm captures && {git} clone -q . ../git"));
    assert_unharmed(&scene, "git");
}

#[test]
fn a_capture_survives_tar() {
    let scene = travellers();
    scene.ok("tar cf c.tar c && mkdir tar && tar xf c.tar -C tar");
    assert_unharmed(&scene, "tar");
}

#[test]
fn a_capture_survives_zip() {
    let scene = travellers();
    scene.ok("zip -qr c.zip c && unzip -q c.zip -d zip");
    assert_unharmed(&scene, "zip");
}

#[test]
fn a_capture_survives_a_folder_with_an_odd_name() {
    let scene = travellers();
    scene.ok("cp -r c 'ä b'");
    assert_unharmed(&scene, "ä b");
}

#[test]
fn a_capture_validates_in_a_read_only_folder() {
    let scene = travellers();
    scene.ok("chmod -R a-w c");
    assert_unharmed(&scene, "c");
    scene.ok("chmod -R u+w c");
}

#[test]
fn captures_of_format_version_1_validate_for_ever() {
    let line = format!("clreplay validate {ROOT}/tests/fixtures/format-v1 --device 0 --strict --json");
    assert_eq!(Scene::new().ok(&line).each("verdict"), ["identical"; 7]);
}

#[test]
fn a_capture_of_format_version_2_keeps_its_types_its_unwritten_memory_and_its_original() {
    let scene = Scene::new();
    scene.ok(&format!("cp -r {ROOT}/tests/fixtures/format-v2 c"));
    scene.ok("clreplay validate c --device 0 --strict").says("1 identical");
    assert_eq!(scene.ok("clreplay diff c c --json").arg(1)["type"], "double");

    scene.edit("c/fresh_mask/kernel.cl", "mask[i] = in[i] % 2 ? 1 : 0;", "if (in[i] % 2) mask[i] = 1;");
    scene.exits(1, "clreplay validate c --device 0").says("a store is lost");
}
