//! Verdicts, types and tolerances.

use crate::support::{Runtime, Scene};
use serde_json::json;

const KERNEL: &str = "c/0000-k/kernel.cl";

#[test]
fn the_last_byte_of_an_odd_sized_buffer_counts() {
    let scene = Scene::with_case("cases odd_size");
    scene.edit("c/0000-target/kernel.cl", "; }", "; if (get_global_id(0) == 1006) out[1006]++; }");
    scene
        .exits(1, "clreplay validate c")
        .says("1 of 1007 elements differ")
        .says("out[1006]")
        .says("kernel.cl was edited");
    scene.exits(1, "clreplay validate c --type out=float --ulp 1000000 --atol 1e30");
}

#[test]
fn inputs_are_compared_whatever_const_claims() {
    let scene = Scene::with_case("cases plain");
    scene.edit("c/0000-target/kernel.cl", "; }", "; if (i == 9) ((global uint *)in)[9] = 0; }");
    let report = scene.exits(1, "clreplay validate c --json");
    assert_eq!([&report.arg(0)["verdict"], &report.arg(1)["verdict"]], ["different", "identical"]);
}

#[test]
fn memory_in_front_of_a_pointer_and_behind_stored_ones_is_compared() {
    let last_node = "node->value ^= !i && !node->next, factor = factor * 31";
    for (case, from, to) in
        [("svm_interior", "; }", "; out[-3] = 1; }"), ("svm_list", "factor = factor * 31", last_node)]
    {
        let scene = Scene::with_case(&format!("cases {case}"));
        scene.edit("c/0000-target/kernel.cl", from, to);
        let args = scene.exits(1, "clreplay validate c --json").each("args").remove(0);
        assert!(
            args.as_array().unwrap().iter().any(|arg| arg["index"].is_null() && arg["verdict"] == "different"),
            "{args}"
        );
    }
}

#[test]
fn json_has_the_promised_fields_and_md5sums_digests() {
    let scene = Scene::with_kernel(
        "kernel void k(global float *x) { x[get_global_id(0)] += 1; }",
        "--global 4 --arg x=0,1,3,-1",
    );
    scene.edit(KERNEL, "+= 1", "+= get_global_id(0) < 2 ? 1 : 1.5f");
    let report = scene.exits(1, "clreplay validate c --hash md5 --json");
    let md5 = scene.ok("clreplay export c --format raw -o raw >/dev/null && md5sum raw/*/arg0.after.bin").out[..32]
        .to_owned();
    let expected = json!({"index": 0, "name": "x", "type": "float", "verdict": "different", "expected_hash": md5,
        "mismatches": 2, "max_ulp": 0x3f00_0000, "max_abs": 0.5, "max_rel": "inf"});
    expected.as_object().unwrap().iter().for_each(|(field, value)| assert_eq!(&report.arg(0)[field], value, "{field}"));
    let dispatch = &report.json()["dispatches"][0];
    assert_eq!(
        json!([dispatch["path"], dispatch["kernel"], dispatch["error"], dispatch["warnings"]]),
        json!(["c/0000-k", "k", null, []])
    );
}

#[test]
fn a_crash_a_hang_or_a_build_failure_is_one_verdict() {
    let scene = Scene::with_case("cases plain");
    let faults =
        [("a", "out[(ulong)in[0] << 16] = 1;"), ("b", "while (((volatile global uint *)in)[0]);"), ("d", "nonsense;")];
    for (name, code) in faults {
        scene.ok(&format!("mkdir -p set && cp -r c/0000-target set/{name}"));
        scene.edit(&format!("set/{name}/kernel.cl"), "out[i] =", &format!("{code} out[i] ="));
    }
    let report = scene.exits(3, "cp -r c/0000-target set/e && clreplay validate set --timeout 1 --json");
    assert_eq!(report.each("verdict"), ["error", "error", "error", "identical"]);
    report.says("SIGSEGV").says("timed out").says("nonsense");
    scene.exits(2, "rm set/e/data/* && clreplay validate set/d set/e");
    scene.exits(2, "rm set/d/data/* && clreplay validate set/d").says("is missing");
}

#[test]
fn nothing_to_validate_is_never_a_pass() {
    let scene = Scene::with_case("cases plain");
    scene.exits(4, "mkdir empty && clreplay validate empty");
    scene.exits(4, "clreplay validate c empty");
    scene.exits(4, "clreplay validate c -k target -k tagret").says("there are: target");
    scene.exits(2, "clreplay validate absent").says("absent");
    for flags in [
        "--rtol -1",
        "--atol nan",
        "--outliers 1",
        "--shard 0/2",
        "--shard 3/2",
        "--repeat 0",
        "--type nope=float",
        "--type out=nope",
        "--type 'out=uint[2000]'",
    ] {
        scene.exits(2, &format!("clreplay validate c {flags}"));
    }
    scene.exits(3, "clreplay validate c --device gpu").says("no device matches");
    scene.switch_to(&[]);
    scene.exits(3, "clreplay validate c").says("no OpenCL device");
    scene.exits(3, "clreplay devices");
    scene.ok("clreplay inspect c && clreplay diff c c");
}

#[test]
fn limits_are_refused_with_both_numbers() {
    let source = "kernel void k(global int *x, local int *tile) { x[0] = tile[0] = 1; }";
    let scene = Scene::with_kernel(source, "--global 1 --arg x=0 --arg tile=local:16384");
    scene.switch_to(&[need!(Runtime::oclgrind(), "Oclgrind")]);
    assert_eq!(scene.ok("clreplay devices --json").json()["devices"][0]["limits"]["local_memory"], 32768);
    scene.exits(3, "clreplay validate c").says("it needs 65536 bytes of local memory, and the device has 32768");
}

#[test]
fn another_device_is_a_warning_and_several_make_a_table() {
    let (scene, oclgrind) = (Scene::with_case("cases plain"), need!(Runtime::oclgrind(), "Oclgrind"));
    scene.switch_to(std::slice::from_ref(&oclgrind));
    scene.ok("clreplay validate c").says("is not here");
    scene.exits(1, "clreplay validate c --strict");
    scene.ok("clreplay validate c --strict --device oclgrind");
    scene.switch_to(&[oclgrind, Runtime::pocl()]);
    scene.ok("clreplay validate c --strict").says("the device of the capture");
    scene.ok("clreplay validate c --device all").says("kernel  capture").says("2 identical");
    assert_eq!(scene.ok("clreplay validate c --device 1 --device 0 --json").each("device_index"), [1, 0]);
}

#[test]
fn every_built_in_type_has_its_own_tolerance() {
    let scalars = ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float", "double"];
    let types: Vec<_> = scalars
        .iter()
        .zip(["", "2", "3", "4", "8", "16"].iter().cycle())
        .map(|(scalar, lanes)| format!("{scalar}{lanes}"))
        .collect();
    let params: Vec<_> = types.iter().map(|ty| format!("global {ty} *p_{ty}")).collect();
    let body: String = types.iter().map(|ty| format!("*p_{ty} = ({ty})VALUE;\n")).collect();
    let args: String = types.iter().map(|ty| format!(" --arg p_{ty}=zeros:1")).collect();
    let scene = Scene::with_kernel(
        &format!("kernel void k({}) {{ {body} }}", params.join(", ")),
        &format!("-D VALUE=4 --global 1 {args}"),
    );
    let failing = |flags: &str| {
        let args = scene.attempt(&format!("clreplay validate c -D VALUE=6 --json {flags}")).each("args").remove(0);
        args.as_array()
            .unwrap()
            .iter()
            .filter(|arg| arg["verdict"] == "different")
            .map(|arg| arg["type"].as_str().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(failing("--int-tol 1 --atol 1.9"), types);
    assert_eq!(failing("--atol 2"), types[..8]);
    assert_eq!(failing("--int-tol 2 --rtol 0.49"), types[8..]);
    assert_eq!(failing("--int-tol 2 --rtol 0.5"), [""; 0]);
}

const PARTICLES: &str = "
    #if PRECISION == 32
    typedef float real; typedef float3 real3;
    #endif
    typedef struct { uchar tag; real3 vel; struct { short hits[3]; real mass; } more[2]; } particle;
    kernel void k(global particle *particles) {
        int i = get_global_id(0);
        particles[i].vel = (real3)(i, 2 * i, 3);
        /* CHANGE */
    }";

#[test]
fn struct_fields_are_named_and_padding_never_counts() {
    for runtime in [Some(Runtime::pocl()), Runtime::intel(), Runtime::oclgrind()].into_iter().flatten() {
        let scene = Scene::with_kernel(PARTICLES, "-D PRECISION=32 --global 20 --arg particles=zeros:20");
        scene.switch_to(&[runtime]);
        let with = |code: &str, flags: &str| {
            scene.write("k.cl", PARTICLES.replace("/* CHANGE */", code));
            scene.attempt(&format!("clreplay validate c --source k.cl {flags}"))
        };
        assert_eq!(
            with("((global uchar *)&particles[i])[1] = 7; ((global float *)&particles[i])[7] = 5;", "")
                .says("only padding")
                .code,
            0
        );
        let nudge = "if (i == 17) particles[i].vel.y = nextafter(34.0f, 99.0f);";
        assert_eq!(
            with(nudge, "").says("particles[17].vel.y: expected 34.0, actual 34.000004").says("--ulp 1 ").code,
            1
        );
        assert_eq!(with(nudge, "--ulp 1").code, 0);
        assert_eq!(with("particles[i].more[1].hits[2] = 1;", "--atol 9").says("particles[0].more[1].hits[2]").code, 1);
    }
}

#[test]
fn the_device_has_the_last_word_on_a_type() {
    let source = "#ifdef __clang__\ntypedef int number;\n#else\ntypedef float number;\n#endif\nkernel void k(global number *x) { *x = 7; }";
    let scene = Scene::with_kernel(source, "--global 1 --arg x=0");
    scene.edit(KERNEL, "7", "8");
    assert_eq!(scene.exits(1, "clreplay validate c --atol 5 --json").arg(0)["type"], "int");
}

#[test]
fn spirv_gives_its_types() {
    let scene = Scene::on(&[need!(Runtime::intel(), "Intel's runtime")]);
    need!(crate::support::tool("llvm-spirv-15"), "llvm-spirv-15");
    scene.ok("clreplay capture -o c -- programs spirv_structs");
    scene.edit("c/0000-target/capture.json", "\"0000003f\"", "\"0100003f\"");
    scene.exits(1, "clreplay validate c").says("[1].field1.y");
    scene.ok("clreplay validate c --ulp 2");
}

#[test]
fn images_differ_at_coordinates() {
    let scene = Scene::with_case("cases two_images");
    scene.edit("c/0000-target/kernel.cl", "(out))));", "(out))) ^ (uint4)(0, at.x == 5 && at.y == 3, 0, 0));");
    scene.exits(1, "clreplay validate c --ulp 9").says("out(5, 3).g").says("--int-tol 1");
    scene.ok("clreplay validate c --int-tol 1");
}

#[test]
fn an_unknown_type_is_exact_until_it_is_named() {
    let scene = Scene::new();
    scene.write("k.cl", "kernel void k(global void *x) { ((global float *)x)[get_global_id(0)] = 1.0f; }");
    scene.ok("head -c 24 /dev/zero > x.bin && clreplay run k.cl -o c --global 6 --arg x=x.bin");
    scene.edit(KERNEL, "1.0f", "get_global_id(0) == 5 ? 1.0000001f : 1");
    scene.exits(1, "clreplay validate c --ulp 9 --int-tol 9 --outliers 0.9 --unordered x").says("--type k:x=float");
    scene.exits(1, "clreplay validate c --type 'k:x=float[2][3]'").says("x[1][2]");
    scene.ok("clreplay validate c --type 0=float --ulp 1");
}

#[test]
fn outliers_ignoring_and_free_order() {
    let source = "kernel void k(global float *x, global int *y) { int i = get_global_id(0); x[i] = i; y[i] = i; }";
    let scene = Scene::with_kernel(source, "--global 100 --arg x=zeros:100 --arg y=zeros:100");
    let with = |from: &str, to: &str, expected: &[(&str, i32)]| {
        scene.write("k.cl", source.replace(from, to));
        expected
            .iter()
            .for_each(|(flags, code)| _ = scene.exits(*code, &format!("clreplay validate c --source k.cl {flags}")));
    };
    with(
        "x[i] = i",
        "x[i] = i < 2 ? 50 : i",
        &[("--outliers 2%", 0), ("--outliers 0.019", 1), ("--ignore x", 0), ("--ignore y", 1)],
    );
    with("x[i] = i", "x[i] = i == 1 ? NAN : i", &[("--outliers 50% --atol 1e30", 1)]);
    with("y[i] = i", "y[99 - i] = i", &[("", 1), ("--unordered y", 0), ("--unordered x", 1)]);
    with("y[i] = i", "y[99 - i] = i | 1", &[("--unordered y", 1)]);
    scene.exits(1, "clreplay validate c --ignore x --ignore y --strict").says("changed no memory that is compared");
    scene.write("k.cl", source.replace("x[i] = i", "x[i] = native_sqrt((float)i)"));
    scene
        .exits(1, "clreplay validate c --source k.cl --options -cl-fast-relaxed-math")
        .says("native_sqrt")
        .says("-cl-fast-relaxed-math");
}

#[test]
fn a_dispatch_that_changes_nothing_is_a_warning() {
    let scene = Scene::with_case("scenes recycled");
    scene.ok("clreplay validate c").says("changed no memory");
    scene.exits(1, "clreplay validate c --strict");
}

#[test]
fn repeats_restore_the_inputs_and_find_nondeterminism() {
    Scene::with_case("cases in_place").ok("clreplay validate c --repeat 3");
    Scene::with_case("memory svm_stores_pointers").ok("clreplay validate c --repeat 3 --guard");
    // What lies behind the buffer is no input, so it carries over from run to run.
    let scene = Scene::with_kernel("kernel void k(global int *x) { x[0] = ++x[100]; }", "--global 1 --arg x=0");
    assert_eq!(
        scene.exits(1, "clreplay validate c --repeat 2 --int-tol 9 --json").each("verdict"),
        ["nondeterministic"]
    );
}

#[test]
fn guard_zones_show_writes_out_of_bounds() {
    for (case, index, bytes) in [
        ("plain", "1024", "bytes 4096 to 4099"),
        ("plain", "-2", "bytes -8 to -5"),
        ("svm_base", "1030", "bytes 4120 to 4123"),
    ] {
        let scene = Scene::with_case(&format!("cases {case}"));
        scene.ok("clreplay validate c --guard");
        scene.edit("c/0000-target/kernel.cl", "; }", &format!("; out[{index}] = 0; }}"));
        scene.exits(1, "clreplay validate c --guard --ignore out").says("out of bounds").says(bytes);
    }
    Scene::with_case("cases sub_overlap").ok("clreplay validate c --guard");
}

#[test]
fn a_changed_program_with_variables_gets_a_warning() {
    let scene = Scene::on(&[need!(Runtime::intel(), "Intel's runtime")]);
    let warning = "what it leaves in its variables cannot be checked";
    scene.ok("clreplay capture -k target -o c -- cases global_variable && clreplay validate c --strict").omits(warning);
    scene.edit("c/0001-target/kernel.cl", "FACTOR = 1", "FACTOR = 2");
    scene.ok("clreplay validate c").says(warning);
}

#[test]
fn names_of_built_in_functions_stay_as_declared() {
    let source = "kernel void rotate(global int *length, int step) { *length += step; }";
    let scene = Scene::with_kernel(source, "-k rotate --global 1 --arg length=1 --arg step=2");
    scene.ok("clreplay inspect c/0000-rotate").says("int step = 2").omits("_cl_");
    scene.ok("clreplay capture -k rotate -o again -- clreplay validate c && clreplay validate again");
    scene.ok("clreplay export again --format c -o x && make -s -C x/* && x/*/replay").says("PASS");
    scene.edit("k.cl", "+=", "-=");
    scene.exits(1, "clreplay validate again --source k.cl").says("length[0]").omits("_cl_");
}

#[test]
fn shards_cover_the_set_once() {
    let scene = Scene::new();
    scene.ok("clreplay capture --all -o c -- scenes sequence");
    let mut paths: Vec<_> =
        (1..=3).flat_map(|i| scene.ok(&format!("clreplay validate c --shard {i}/3 --json")).each("path")).collect();
    paths.sort_by_key(ToString::to_string);
    assert_eq!(paths, scene.ok("clreplay validate c c/0001-scale --json").each("path"));
    scene.ok("clreplay validate c --shard 9/9").says("0 dispatches");
}
