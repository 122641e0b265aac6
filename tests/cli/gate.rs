//! Today's source on stored inputs: the example project, `clreplay.toml` and `accept`.

use crate::support::Scene;

pub const BLUR: &str = "kernels/blur.cl";
const GATE: &str = "clreplay validate baseline --device cpu --strict";

pub fn project() -> Scene {
    let scene = Scene::new();
    scene.ok("cp -r $ROOT/examples/blur/. .");
    scene
}

#[test]
fn the_example_project_gates_its_kernels() {
    let scene = project();
    let workflow = scene.read(".github/workflows/kernels.yml");
    let step = workflow.lines().find_map(|line| line.split_once("run: ")).unwrap().1;
    let shards = || ["1", "2"].map(|shard| scene.attempt(&step.replace("${{ matrix.shard }}", shard)).code);
    assert_eq!(shards(), [0, 0]);
    scene.edit(BLUR, "int dy = -RADIUS; dy <= RADIUS; dy++", "int dy = RADIUS; dy >= -RADIUS; dy--");
    scene.ok(GATE).says("within tolerance").says("config: clreplay.toml").says("source: kernels/blur.cl");
    scene.exits(1, &format!("{GATE} --ulp 0"));
    scene.edit(BLUR, "dx <= RADIUS", "dx < RADIUS");
    assert_eq!(shards(), [1, 0]);
    scene.ok("clreplay accept baseline --device cpu").says("accepted");
    assert_eq!(shards(), [0, 0]);
    scene.ok(&format!("{GATE} --no-config && cmp {BLUR} baseline/0000-blur/kernel.cl")).omits("edited");
    scene.ok("clreplay accept baseline --device cpu").says("unchanged").omits("accepted");
    assert_eq!(
        scene.names_in("baseline/0000-blur"),
        [".gitattributes", "capture.json", "data", "include", "kernel.cl"]
    );
    assert_eq!(scene.names_in("baseline/0000-blur/data").len(), 3);
}

#[test]
fn todays_headers_count_and_captured_ones_are_a_warning() {
    let scene = project();
    scene.ok("mkdir include && mv kernels/weights.h include");
    scene.exits(1, GATE).says("from the capture, such as `weights.h`").says("2 identical");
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
    for (from, to, words) in [
        ("int height)", "int height, int more)", "takes 5 arguments"),
        ("global float *dst", "global int *dst", "`dst` was `float*`"),
        ("int width, int height", "int height, int width", "`height` was argument 3"),
        ("global const float *src, global float", "local float *src, global float", "takes local memory"),
    ] {
        let scene = project();
        scene.edit(BLUR, from, to);
        scene.exits(3, GATE).says("signature has changed").says(words);
        scene.exits(3, "clreplay accept baseline -k blur");
        scene.ok(&format!("{GATE} --no-config"));
    }
}

#[test]
fn fields_may_be_renamed_but_may_not_change_places() {
    let source = "typedef struct { float x; struct { float mass, charge; } kind[2]; } body;
        kernel void k(global body *all) { all->x = all->kind[1].mass * all->kind[1].charge; }";
    let scene = Scene::with_kernel(source, "--global 1 --arg all=0,1,2,3,4");
    scene.edit("k.cl", "mass", "weight");
    scene.ok("clreplay validate c --source k.cl");
    scene.edit("k.cl", "weight, charge", "charge, weight");
    scene.exits(3, "clreplay validate c --source k.cl").says("`kind.charge` has moved");
}

#[test]
fn paths_need_not_be_utf_8() {
    let scene = project();
    let enter = r"odd=$(printf 'caf\351') && mkdir $odd && mv baseline kernels clreplay.toml $odd && cd $odd";
    let run = format!("clreplay run $PWD/{BLUR} -k threshold --global 1 --arg 0=1 --arg 1=0 --arg 2=0 -o r --save s");
    scene.ok(&format!("{enter} && {GATE} -I $PWD && {run} && clreplay validate r --no-config"));
}

#[test]
fn mistakes_in_the_configuration_are_named() {
    let scene = project();
    let original = scene.read("clreplay.toml");
    let with = |more: &str| scene.write("clreplay.toml", format!("{original}\n{more}\n"));
    for (more, words) in [
        ("upl = 3", "upl"),
        ("rtol = -1", "line 11"),
        ("args.src = { type = 'float[' }", "is no type"),
        ("[[kernel]]\nname = 'gone'\nsource = 'a.cl'", "`gone`"),
    ] {
        with(more);
        scene.exits(2, GATE).says("clreplay.toml").says(words);
    }
    for more in ["[[kernel]]\nname = 'gone'\nulp = 1", "args.gone.ulp = 1"] {
        with(more);
        scene.ok("clreplay validate baseline --device cpu").says("`gone`");
        scene.exits(1, GATE);
    }
    with("[[kernel]]\nname = 'threshold'\nsource = 'kernels/blur.cl'\nargs.mask.int_tol = 0");
    scene.ok(&format!(
        "{GATE} -k blur && {GATE} --shard 1/2 && cd baseline/0000-blur && clreplay validate . --device cpu --strict"
    ));
    scene.exits(2, &format!("{GATE} --config absent.toml")).says("absent.toml");
    scene.exits(2, &format!("rm {BLUR} && {GATE}")).says("blur.cl");
}

#[test]
fn files_as_people_save_them() {
    let scene = project();
    for (path, comment) in [
        ("clreplay.toml", &b"# caf\xe9\n"[..]),
        (BLUR, b"/* caf\xe9 */\n"),
        ("kernels/weights.h", b"// \xe9\n"),
        ("baseline/0000-blur/capture.json", b""),
    ] {
        scene.write(path, [b"\xef\xbb\xbf", comment, scene.read(path).replace('\n', "\r\n").as_bytes()].concat());
    }
    for locale in ["C", "tr_TR.ISO-8859-9"] {
        scene.ok(&format!("LC_ALL={locale} {GATE}"));
    }
    scene.edit("baseline/0001-threshold/capture.json", "\"version\": 1,", "\"version\": 1,,");
    scene.exits(2, GATE).says("capture.json").says("line 2");
}

#[test]
fn accept_keeps_an_edit_that_it_replaces_and_spares_linked_captures() {
    let scene = Scene::new();
    scene.ok("clreplay capture -k scale --count 2 -o c -- scenes sequence && sed 's/= 2/= 3/' c/0001-scale/kernel.cl > new.cl");
    scene.edit("c/0001-scale/kernel.cl", "*= 2", "*= 77");
    scene.ok("clreplay accept c/0001-scale --source new.cl && clreplay validate c --strict").omits("edited");
    scene.ok("grep -q 77 c/0001-scale/kernel.cl.edited-*");
}

#[test]
fn a_linked_program_takes_a_source_for_the_kernels_unit() {
    let scene = Scene::with_case("cases compile_link");
    scene.ok("sed 's/+ i/+ 2 * i/' c/0000-target/unit0/kernel.cl > new.cl");
    scene.exits(1, "clreplay validate c --source new.cl");
    scene.ok(
        "clreplay accept c --source new.cl && clreplay validate c --strict && cmp new.cl c/0000-target/unit0/kernel.cl",
    );
}
