//! Running a kernel from its source, with arguments from the command line.

use crate::support::{Scene, check_each};

fn with_source(source: &str) -> Scene {
    let scene = Scene::new();
    scene.write("k.cl", source);
    scene
}

const THREE_KINDS: &str = "kernel void k(global long *x, char n, float2 v) { x[get_global_id(0)] += n + v.y; }";

#[test]
fn arguments_go_by_name_or_by_position() {
    let line = "clreplay run k.cl --global 3 --arg x=range:5..7 --arg n=-2 --arg 2=0,10";
    with_source(THREE_KINDS).ok(line).says("x = [13, 14, 15]");
}

#[test]
fn arguments_are_checked_against_the_signature() {
    let scene = with_source(THREE_KINDS);
    scene.python("np.save('f.npy', np.zeros(4, np.float32))");
    let cases = [
        ("x=f.npy --arg n=1 --arg v=1", "holds float32, and the kernel takes long*"),
        ("x=1 --arg n=200 --arg v=1", "`200` is no char"),
        ("x=1.5 --arg n=1 --arg v=1", "`1.5` is no long"),
        ("x=1 --arg n=1,2 --arg v=1", "one value"),
        ("x=1 --arg n=1 --arg v=1,2,3", "takes 2 numbers"),
        ("x=local:4 --arg n=1 --arg v=1", "not local memory"),
        ("x=k.cl --arg n=1 --arg v=1", "8-byte elements"),
        ("x=absent.npy --arg n=1 --arg v=1", "absent.npy"),
        ("x=zeros:99999999999999 --arg n=1 --arg v=1", "the device allows"),
        ("x=1 --arg n=1", "no --arg for `float2 v`"),
        ("x=1 --arg y=1", "no argument `y`"),
    ];
    check_each(cases, |(args, words)| {
        scene.exits(2, &format!("clreplay run k.cl --global 1 --arg {args}")).says(words);
    });
}

#[test]
fn an_unknown_kernel_gets_a_list_of_the_known_ones() {
    with_source(THREE_KINDS).exits(4, "clreplay run k.cl -k other --global 1").says("it has: k");
}

const SAVE_ARRAYS: &str = "
a = np.arange(24, dtype='<i4').reshape(2, 3, 4)
np.save('c.npy', a)
np.save('big.npy', a.astype('>i4'))
np.save('f.npy', np.asfortranarray(a.astype('>i4')))
np.save('v.npy', np.ones((2, 3), '>f4'))
";

fn with_arrays() -> Scene {
    let scene = with_source("kernel void k(global int *x, global float3 *v) { x[get_global_id(0)] *= 2; v[1].z = 9; }");
    scene.python(SAVE_ARRAYS);
    scene
}

#[test]
fn npy_inputs_in_any_byte_order_and_memory_order() {
    let scene = with_arrays();
    check_each(["c", "big", "f"], |name| {
        let line = format!("clreplay run k.cl --global 24 --arg x={name}.npy --arg v=v.npy --save out-{name}");
        scene.ok(&line).says("(1.0, 1.0, 9.0)");
        scene.python(&format!("assert (np.load('out-{name}/x.npy') == 2 * np.load('c.npy')).all()"));
    });
}

#[test]
fn a_truncated_npy_input_is_named() {
    let scene = with_arrays();
    scene.ok("truncate -s -1 c.npy");
    scene.exits(2, "clreplay run k.cl --global 1 --arg x=c.npy --arg v=v.npy").says("c.npy");
}

#[test]
fn images_and_samplers_are_arguments_too() {
    let scene = with_source(
        "kernel void k(read_only image2d_t in, sampler_t s, global float *x) {
            *x = read_imagef(in, s, (float2)(1, 0.5f)).y;
        }",
    );
    scene.python("np.save('in.npy', np.arange(8, dtype=np.float32).reshape(1, 2, 4))");

    let line = "clreplay run k.cl --global 1 --arg in=in.npy --arg s=linear,clamp_to_edge --arg x=0 -o c";
    scene.ok(line).says("x = [3.0]");
    scene.ok("clreplay validate c");
}

fn edited_capture() -> Scene {
    let scene = Scene::with_kernel("kernel void k(global int *x) { *x = 1; }", "--global 1 --arg x=0");
    scene.edit("c/0000-k/kernel.cl", "= 1", "= 77");
    scene
}

#[test]
fn a_failed_run_with_force_loses_no_capture() {
    let scene = edited_capture();
    scene.exits(2, "clreplay run k.cl -o c --force --global 1 --arg typo=0");
    scene.ok("clreplay export c --format raw -o x").says("was edited");
}

#[test]
fn force_loses_no_edit() {
    let scene = edited_capture();
    scene.ok("clreplay run c/0000-k/kernel.cl -o c --force --global 1 --arg x=0");
    scene.ok("grep -q 77 c/*.edited-*");
    scene.ok("clreplay validate c/0000-k --strict");
}
