//! Running a captured dispatch with some of it replaced.

use crate::support::{Scene, check_each};

const SCALE: &str = "kernel void k(global const int *in, global int *out, int by) {
    out[get_global_id(0)] = in[get_global_id(0)] * by;
}";

fn scaled() -> Scene {
    Scene::with_kernel(SCALE, "--global 4 --local 2 --arg in=1,2,3,4 --arg out=zeros:4 --arg by=10")
}

/// A capture of [`SCALE`] whose manifest is changed by a Python statement about `launch` and its `args`.
fn scaled_where(change: &str) -> Scene {
    let scene = scaled();
    scene.python(&format!(
        "import json
manifest = json.load(open('c/0000-k/capture.json'))
launch = manifest['launch']
args = launch['args']
{change}
json.dump(manifest, open('c/0000-k/capture.json', 'w'))"
    ));
    scene
}

fn in_place() -> Scene {
    scaled_where("args[1]['binding'] = args[0]['binding']; del launch['allocations'][1]")
}

#[test]
fn what_is_not_given_stays() {
    let scene = scaled();
    scene.ok("clreplay run --from c").says("out = [10, 20, 30, 40]");
    scene.ok("clreplay run --from c --arg by=2").says("out = [2, 4, 6, 8]");
    scene.ok("clreplay run --from c --arg 0=range:4").says("out = [0, 10, 20, 30]");
    scene.ok("clreplay run --from c --global 2 --offset 1").says("out = [0, 20, 30, 0]");
    scene.ok("clreplay validate c --strict");
}

#[test]
fn the_program_is_replaced_by_a_file_or_a_flag() {
    let scene = scaled();
    scene.edit("k.cl", "* by", "* by + N");
    scene.ok("clreplay run k.cl --from c -D N=1").says("out = [11, 21, 31, 41]");
    scene.ok("clreplay run --from c --source k.cl -D N=2").says("out = [12, 22, 32, 42]");
}

#[test]
fn the_new_capture_stands_alone_with_the_new_program_as_its_original() {
    let scene = scaled();
    scene.edit("c/0000-k/kernel.cl", "* by", "- by");
    scene.ok("clreplay run --from c --arg in=range:4 -o new --save arrays").says("was edited after the capture");
    scene.ok("rm -r c && clreplay validate new --strict").says("as captured");
    scene.python("assert np.load('arrays/out.npy').tolist() == [-10, -9, -8, -7]");
}

#[test]
fn the_capture_that_it_starts_from_is_never_replaced() {
    let scene = scaled();
    scene.ok("ln -s c link");
    check_each(["c", ".", "link", "c/0000-k", "c/0000-k/inside"], |output| {
        scene.exits(2, &format!("clreplay run --from c --arg by=3 -o {output} --force")).says("choose another folder");
    });
    scene.ok("clreplay run --from c").says("out = [10, 20, 30, 40]");
}

#[test]
fn the_source_and_the_shapes_of_the_nearest_file_apply() {
    let scene = scaled();
    scene.edit("k.cl", "* by", "+ by");
    scene.write("clreplay.toml", "[[kernel]]\nname = 'k'\nsource = 'k.cl'\nargs.out.type = 'int[2][2]'");

    scene.ok("clreplay run --from c --save arrays").says("the source is k.cl");
    scene.python("assert np.load('arrays/out.npy').tolist() == [[11, 12], [13, 14]]");
    scene.ok("clreplay run --from c --no-config").says("out = [10, 20, 30, 40]");
}

#[test]
fn memory_changes_its_size_only_with_the_global_size() {
    let scene = scaled();
    let larger = "clreplay run --from c --arg in=range:6 --arg out=zeros:6";
    scene.exits(2, larger).says("it is int32 of shape (4,), and `range:6` has 24 bytes, not 16").says("global size");

    scene.ok(&format!("{larger} --global 6 -o new")).says("out = [0, 10, 20, 30, 40, 50]");
    scene.ok("clreplay validate new --strict");
}

#[test]
fn a_write_out_of_bounds_is_an_error_and_leaves_no_capture() {
    let scene = scaled();
    scene.exits(3, "clreplay run --from c --global 6 --arg in=range:6 -o new").says("out of bounds of `out`");
    assert!(scene.names_in("new").is_empty());
}

#[test]
fn arguments_that_were_one_buffer_stay_one() {
    let scene = in_place();
    scene.ok("clreplay run --from c --arg out=5,6,7,8").says("out = [50, 60, 70, 80]").says("`in` shares its memory");
    scene.ok("clreplay run --from c --arg in=5,6 --global 2").says("in = [50, 60]").says("`out` shares its memory");
    scene.exits(2, "clreplay run --from c --arg in=range:4 --arg out=zeros:4").says("are given different values");
    scene.exits(2, "clreplay run --from c --arg in=5,6 --arg out=5,6 --global 2").says("give only one");
}

#[test]
fn a_part_of_a_buffer_is_replaced_in_its_place_and_cannot_grow_into_another() {
    let scene = scaled_where(
        "args[1]['binding'] = {'buffer': {'allocation': 0, 'offset': 0, 'size': 8}}; del launch['allocations'][1]
launch['work'].update({'global': [2], 'local': None})",
    );
    scene.ok("clreplay run --from c --arg out=7,8").says("in = [70, 80, 3, 4]");
    scene.exits(2, "clreplay run --from c --arg out=7,8,9 --global 3").says("it overlaps `in`");
}

#[test]
fn a_buffer_becomes_null_and_back() {
    let source = "kernel void k(global int *maybe, global int *out) { out[0] = maybe ? maybe[0] : -1; }";
    let scene = Scene::with_kernel(source, "--global 1 --arg maybe=5 --arg out=0");
    scene.ok("clreplay run --from c --arg maybe=null -o without").says("out = [-1]");
    scene.ok("clreplay run --from without --arg maybe=6 -o with").says("out = [6]");
    scene.ok("clreplay validate without with --strict");
}

#[test]
fn an_image_keeps_its_format() {
    let source = "kernel void k(read_only image2d_t picture, global float *out) {
        out[0] = read_imagef(picture, (int2)(0, 0)).y * get_image_width(picture);
    }";
    let scene = Scene::with_kernel(source, "--global 1 --arg picture=zeros:2x3x4:CL_UNORM_INT8 --arg out=9");
    scene.python("np.save('a.npy', np.full((2, 3, 4), 255, 'u1')); np.save('b.npy', np.full((3, 2, 4), 255, 'u1'))");

    scene.ok("clreplay run --from c --arg picture=a.npy").says("out = [3");
    scene.ok("clreplay run --from c --arg picture=zeros:2x3x4:CL_UNORM_INT8").says("out = [0");
    scene.exits(2, "clreplay run --from c --arg picture=b.npy").says("(2, 3, 4)").says("(3, 2, 4)");
    scene.ok("clreplay run --from c --arg picture=b.npy --global 1").says("out = [2");
    scene.exits(2, "clreplay run --from c --arg picture=a.npy:CL_SNORM_INT8").says("keeps its channel type");
}

#[test]
fn local_memory_grows_with_the_group_unless_it_is_given() {
    let source = "kernel void k(global int *out, local int *tile) { out[0] = get_local_size(0); }";
    let scene = Scene::with_kernel(source, "--global 8 --local 2 --arg out=0 --arg tile=local:2");
    scene.ok("clreplay run --from c --local 4 -o grown && clreplay inspect grown").says("local memory, 16 bytes");
    scene
        .ok("clreplay run --from c --local 4 --arg tile=5 -o set && clreplay inspect set")
        .says("local memory, 20 bytes");
}

#[test]
fn memory_that_is_given_no_longer_counts_as_unwritten() {
    let scene = Scene::new();
    scene.ok("cp -r $ROOT/examples/blur/app.c $ROOT/examples/blur/kernels . && cc app.c -o app -lOpenCL");
    scene.edit("kernels/blur.cl", "] = sum", "] += sum");
    scene.ok("clreplay capture -o c -- ./app && clreplay validate c").says("reads_unwritten");

    scene.exits(2, "clreplay run --from c").says("holds 2 dispatches");
    scene.ok("clreplay run --from c -k blur --arg dst=zeros:96x128 -o new && clreplay validate new --strict");
}

#[test]
fn a_capture_without_outputs_gets_them() {
    let scene =
        scaled_where("manifest['outputs_recorded'] = False\nfor one in launch['allocations']: one['after'] = None");
    scene.ok("clreplay run --from c -o new && clreplay validate new --strict");
}

#[test]
fn mistakes_are_named() {
    let scene = scaled();
    scene.python("np.save('f.npy', np.zeros((2, 2)))");
    let cases = [
        ("--from c --arg in=f.npy", "it is int32 of shape (4,), and f.npy holds float64 of shape (2, 2)"),
        ("--from c --arg by=0.5", "`0.5` is no int"),
        ("--from c --arg bye=1", "there is no argument `bye`"),
        ("--from c --arg 3=1", "there is no argument `3`"),
        ("--from c --arg by=1 --arg 2=1", "given twice"),
        ("--from c --global 2,2", "the local size has 1 dimensions"),
        ("--from c --global 0", "a work size is 0"),
        ("--from c --without=-DN", "no program has the build option"),
        ("k.cl", "--global"),
        ("k.cl --global 4 --no-config", "--from"),
    ];
    check_each(cases, |(flags, words)| {
        scene.exits(2, &format!("clreplay run {flags}")).says(words);
    });
}
