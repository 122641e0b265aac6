//! `profile`, `bench`, `tune` and `run`. Times are only checked where they differ a thousandfold.

use crate::support::Scene;
use serde_json::json;

/// `STEPS` changes only the time. With `CHEAT` it is fastest, and wrong.
const SLOW: &str = "kernel void k(global uint *x) {
    uint i = get_global_id(0);
    #if CHEAT == 2
    x[(ulong)(x[i] + 1) << 44] = 1;
    #elif CHEAT == 3
    nonsense
    #elif CHEAT == 0
    for (volatile int step = 0; step < STEPS; step++);
    x[i] = x[i] * 3 + 1;
    #endif
}";

fn slow_kernel() -> Scene {
    Scene::with_kernel(SLOW, "-D CHEAT=0 -D STEPS=2000000 --global 4 --arg x=range:4")
}

#[test]
fn profile_ranks_kernels_and_its_command_captures_the_hottest() {
    let scene = Scene::new();
    let profile = scene.ok("clreplay profile --json -- scenes sequence").json();
    let kernels = profile["kernels"].as_array().unwrap();
    let scale = kernels.iter().find(|kernel| kernel["kernel"] == "scale").unwrap();
    assert_eq!(
        json!([scale["count"], scale["dispatches"], scale["work_sizes"][0]["global"]]),
        json!([4, [1, 2, 3, 5], [512]])
    );
    assert!(
        kernels.is_sorted_by_key(|kernel| std::cmp::Reverse(kernel["total_ns"].as_u64()))
            && scale["total_ns"].as_u64() > Some(0)
    );
    scene.ok(kernels[0]["capture_command"].as_str().unwrap());
    assert_eq!(scene.ok("clreplay inspect captures --json").each("kernel"), [kernels[0]["kernel"].clone()]);
    for (case, programs) in [("threads", 4), ("exit_after_finish", 1), ("command_buffer", 1)] {
        assert_eq!(
            scene.ok(&format!("clreplay profile --json -- cases {case}")).json()["kernels"].as_array().unwrap().len(),
            programs
        );
    }
    scene.exits(4, "clreplay profile -- scenes no_kernel");
}

#[test]
fn bench_rejects_a_faster_but_wrong_variant() {
    let scene = slow_kernel();
    let right = scene.ok("clreplay bench c --runs 5 -D STEPS=1 --json");
    assert_eq!(right.each("runs"), [5]);
    assert!(right.each("speedup")[0].as_f64() > Some(1.0), "{right}");
    scene.exits(1, "clreplay bench c --runs 3 -D CHEAT=1").says("rejected").omits("speed-up");
    scene.ok("clreplay bench c --runs 3 --local 2").says("speed-up");
    assert_eq!(scene.exits(3, "clreplay bench c --runs 1 -D CHEAT=3 --json").each("verdict"), ["identical"]);
    scene.exits(2, "clreplay bench c --local 2,2");
}

#[test]
fn bench_gates_on_a_baseline() {
    let scene = slow_kernel();
    scene.ok("clreplay bench c --runs 5 --json > slow.json && clreplay bench c --runs 9 -D STEPS=1 --json > fast.json");
    scene.exits(1, "clreplay bench c --runs 5 --baseline fast.json --max-slowdown 50").says("TOO SLOW");
    scene.ok("clreplay bench c --runs 5 -D STEPS=1 --baseline slow.json --max-slowdown 0");
    scene.edit("slow.json", "\"kernel\": \"k\"", "\"kernel\": \"other\"");
    scene.exits(2, "clreplay bench c --runs 1 --baseline slow.json").says("has no time");
    scene.exits(2, "clreplay bench c --baseline k.cl").says("k.cl");
}

#[test]
fn tune_drops_what_is_wrong_crashes_or_does_not_build() {
    let result = slow_kernel().ok("clreplay tune c -D CHEAT=0,1,2,3 -D STEPS=1,2000000 --local auto --json").json();
    assert_eq!(result["best"]["defines"], json!(["CHEAT=0", "STEPS=1"]));
    for candidate in result["candidates"].as_array().unwrap() {
        let expected = [("CHEAT=1", "wrong"), ("CHEAT=2", "crashed"), ("CHEAT=3", "build")]
            .into_iter()
            .find(|(define, _)| candidate["defines"][0] == *define);
        assert!(
            expected.map_or(candidate["dropped"].is_null(), |(_, why)| candidate["dropped"]
                .as_str()
                .unwrap()
                .contains(why)),
            "{candidate}"
        );
    }
}

#[test]
fn tune_searches_local_sizes_and_keeps_only_right_ones() {
    let source = "kernel void k(global int *x) { x[get_global_id(0)] = get_local_size(0) > 2; }";
    let result = Scene::with_kernel(source, "--global 8 --local 4 --arg x=zeros:8").ok("clreplay tune c --json").json();
    let verdict = |size: u64| {
        result["candidates"].as_array().unwrap().iter().find(|c| c["local"] == json!([size])).unwrap()["verdict"]
            .clone()
    };
    assert_eq!([1, 2, 8].map(verdict), ["different", "different", "identical"]);
    assert_eq!(result["best"]["verdict"], "identical");
}

#[test]
fn run_checks_arguments_against_the_signature() {
    let scene = Scene::new();
    scene.write("k.cl", "kernel void k(global long *x, char n, float2 v) { x[get_global_id(0)] += n + v.y; }");
    scene.python("np.save('f.npy', np.zeros(4, np.float32))");
    scene.ok("clreplay run k.cl --global 3 --arg x=range:5..7 --arg n=-2 --arg 2=0,10").says("x = [13, 14, 15]");
    for (args, words) in [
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
    ] {
        scene.exits(2, &format!("clreplay run k.cl --global 1 --arg {args}")).says(words);
    }
    scene.exits(4, "clreplay run k.cl -k other --global 1").says("it has: k");
}

#[test]
fn npy_inputs_in_any_byte_order_and_memory_order() {
    let scene = Scene::new();
    scene.write("k.cl", "kernel void k(global int *x, global float3 *v) { x[get_global_id(0)] *= 2; v[1].z = 9; }");
    scene.python(
        "a = np.arange(24, dtype='<i4').reshape(2, 3, 4)\nnp.save('v.npy', np.ones((2, 3), '>f4'))\n\
        np.save('c.npy', a); np.save('big.npy', a.astype('>i4')); np.save('f.npy', np.asfortranarray(a.astype('>i4')))",
    );
    for name in ["c", "big", "f"] {
        scene
            .ok(&format!("clreplay run k.cl --global 24 --arg x={name}.npy --arg v=v.npy --save out-{name}"))
            .says("(1.0, 1.0, 9.0)");
        scene.python(&format!("assert (np.load('out-{name}/x.npy') == 2 * np.load('c.npy')).all()"));
    }
    scene.exits(2, "truncate -s -1 c.npy && clreplay run k.cl --global 1 --arg x=c.npy --arg v=v.npy").says("c.npy");
}

#[test]
fn run_takes_images_and_samplers() {
    let scene = Scene::new();
    scene.write("k.cl", "kernel void k(read_only image2d_t in, sampler_t s, global float *x) { *x = read_imagef(in, s, (float2)(1, 0.5f)).y; }");
    scene.python("np.save('in.npy', np.arange(8, dtype=np.float32).reshape(1, 2, 4))");
    scene.ok("clreplay run k.cl --global 1 --arg in=in.npy --arg s=linear,clamp_to_edge --arg x=0 -o c && clreplay validate c").says("x = [3.0]");
}

#[test]
fn force_loses_no_edit_and_a_failed_run_no_capture() {
    let scene = Scene::with_kernel("kernel void k(global int *x) { *x = 1; }", "--global 1 --arg x=0");
    scene.edit("c/0000-k/kernel.cl", "= 1", "= 77");
    scene.exits(2, "clreplay run k.cl -o c --force --global 1 --arg typo=0");
    scene.ok("clreplay export c --format raw -o x").says("was edited");
    scene.ok("clreplay run c/0000-k/kernel.cl -o c --force --global 1 --arg x=0 && grep -q 77 c/*.edited-*");
    scene.ok("clreplay validate c/0000-k --strict");
}
