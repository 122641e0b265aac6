//! Today's source on stored inputs, in the example project.

use crate::support::{Scene, check_each};

pub const BLUR: &str = "kernels/blur.cl";
pub const GATE: &str = "clreplay validate baseline --device cpu --strict";

/// A copy of `examples/blur`.
pub fn project() -> Scene {
    let scene = Scene::new();
    scene.ok("cp -r $ROOT/examples/blur/. .");
    scene
}

/// The project after a change that only alters the rounding: its sum runs in another order.
fn reordered_project() -> Scene {
    let scene = project();
    scene.edit(BLUR, "int dy = -RADIUS; dy <= RADIUS; dy++", "int dy = RADIUS; dy >= -RADIUS; dy--");
    scene
}

/// The project after a change to the result of `blur`, which leaves `threshold` alone.
pub fn changed_project() -> Scene {
    let scene = reordered_project();
    scene.edit(BLUR, "dx <= RADIUS", "dx < RADIUS");
    scene
}

/// The exit codes of the two jobs of the project's workflow, which gives its inputs to the action.
pub fn workflow_exits(scene: &Scene) -> [i32; 2] {
    let workflow = scene.read(".github/workflows/kernels.yml");
    let mut line = String::new();
    for input in ["baseline", "build", "app", "flags"] {
        let label = format!("{input}: ");
        let value = workflow.lines().find_map(|line| line.trim().strip_prefix(&label)).unwrap();
        line += &format!("GATE_{}='{value}' ", input.to_uppercase());
    }
    line += "GATE_REPORTS=reports $ROOT/scripts/action.sh gate";
    ["1", "2"].map(|shard| scene.attempt(&line.replace("${{ matrix.shard }}", shard)).code)
}

#[test]
fn the_example_projects_workflow_passes() {
    assert_eq!(workflow_exits(&project()), [0, 0]);
}

#[test]
fn the_workflow_fails_in_the_shard_of_a_changed_kernel() {
    assert_eq!(workflow_exits(&changed_project()), [1, 0]);
}

#[test]
fn another_order_of_summation_is_within_the_projects_tolerance() {
    let outcome = reordered_project().ok(GATE);
    outcome.says("within tolerance").says("config: clreplay.toml").says("source: kernels/blur.cl");
}

#[test]
fn a_flag_overrides_the_projects_tolerance() {
    reordered_project().exits(1, &format!("{GATE} --ulp 0"));
}

fn project_with_a_moved_header() -> Scene {
    let scene = project();
    scene.ok("mkdir include && mv kernels/weights.h include");
    scene
}

#[test]
fn a_header_that_only_the_capture_has_is_a_warning() {
    project_with_a_moved_header().exits(1, GATE).says("from the capture, such as `weights.h`").says("2 identical");
}

#[test]
fn a_header_that_only_windows_would_find_is_not_hidden_by_the_captured_one() {
    let scene = project();
    scene.ok("mv kernels/weights.h kernels/Weights.H");
    scene.exits(1, GATE).says("differs in case").says("2 identical");

    scene.edit("kernels/Weights.H", "0.4f", "0.5f");
    scene.exits(1, "clreplay validate baseline --device cpu").says("1 different");
}

#[test]
fn todays_headers_count() {
    let scene = project_with_a_moved_header();
    scene.ok(&format!("{GATE} -I include"));

    scene.edit("include/weights.h", "0.4f", "0.5f");
    scene.exits(1, &format!("{GATE} -I include")).says("1 different");
}

#[test]
fn a_header_in_the_working_folder_is_not_the_captured_one() {
    let scene = project();
    scene.write("weights.h", "#error wrong header");
    scene.ok(&format!("{GATE} --no-config"));
}

#[test]
fn a_changed_signature_is_an_error() {
    let cases = [
        ("int height)", "int height, int more)", "takes 5 arguments"),
        ("global float *dst", "global int *dst", "`dst` was `float*`"),
        ("int width, int height", "int height, int width", "`height` was argument 3"),
        ("global const float *src, global float", "local float *src, global float", "takes local memory"),
    ];
    check_each(cases, |(from, to, words)| {
        let scene = project();
        scene.edit(BLUR, from, to);
        scene.exits(3, GATE).says("signature has changed").says(words);

        scene.exits(3, "clreplay accept baseline -k blur");
        scene.ok(&format!("{GATE} --no-config"));
    });
}

/// A capture of a kernel on structs, whose field `mass` is called `weight` in today's `k.cl`.
fn renamed_field() -> Scene {
    let source = "typedef struct { float x; struct { float mass, charge; } kind[2]; } body;
        kernel void k(global body *all) { all->x = all->kind[1].mass * all->kind[1].charge; }";
    let scene = Scene::with_kernel(source, "--global 1 --arg all=0,1,2,3,4");
    scene.edit("k.cl", "mass", "weight");
    scene
}

#[test]
fn fields_may_be_renamed() {
    renamed_field().ok("clreplay validate c --source k.cl");
}

#[test]
fn fields_may_not_change_places() {
    let scene = renamed_field();
    scene.edit("k.cl", "weight, charge", "charge, weight");
    scene.exits(3, "clreplay validate c --source k.cl").says("`kind.charge` has moved");
}

/// Runs a line in the project, after moving that into a folder whose name is in Latin-1.
#[track_caller]
fn ok_in_a_latin_1_folder(line: &str) {
    let enter = r"odd=$(printf 'caf\351') && mkdir $odd && mv baseline kernels clreplay.toml $odd && cd $odd";
    project().ok(&format!("{enter} && {line}"));
}

#[test]
fn the_paths_of_validate_need_not_be_utf_8() {
    ok_in_a_latin_1_folder(&format!("{GATE} -I $PWD"));
}

#[test]
fn the_paths_of_run_need_not_be_utf_8() {
    let run = format!("clreplay run $PWD/{BLUR} -k threshold --global 1 --arg 0=1 --arg 1=0 --arg 2=0 -o r --save s");
    ok_in_a_latin_1_folder(&format!("{run} && clreplay validate r --no-config"));
}

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// The project with byte order marks, Windows line ends, and comments in Latin-1.
fn project_as_people_save_it() -> Scene {
    let scene = project();
    let comments: [(&str, &[u8]); 4] = [
        ("clreplay.toml", b"# caf\xe9\n"),
        (BLUR, b"/* caf\xe9 */\n"),
        ("kernels/weights.h", b"// \xe9\n"),
        ("baseline/0000-blur/capture.json", b""),
    ];
    for (path, comment) in comments {
        let text = scene.read(path).replace('\n', "\r\n");
        scene.write(path, [BYTE_ORDER_MARK, comment, text.as_bytes()].concat());
    }
    scene
}

#[test]
fn files_as_people_save_them_work_in_any_locale() {
    let scene = project_as_people_save_it();
    check_each(["C", "tr_TR.ISO-8859-9"], |locale| {
        scene.ok(&format!("LC_ALL={locale} {GATE}"));
    });
}

#[test]
fn a_slip_in_a_manifest_is_named_with_its_line() {
    let scene = project_as_people_save_it();
    scene.edit("baseline/0001-threshold/capture.json", "\"version\": 1,", "\"version\": 1,,");
    scene.exits(2, GATE).says("capture.json").says("line 2");
}
