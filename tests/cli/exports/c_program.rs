//! The C export's comparison, its one file, and its README.

use crate::support::{Scene, check_each};

const BUILD: &str = "make -s -C x/* CFLAGS='-Wall -Werror'";

/// The numbers of each kind that a tolerance can meet. Each macro changes one of them.
const NUMBERS: &str = "typedef struct { char tag; float2 at; long count; } item;
    kernel void k(global item *items, global double *table, global half *halves, global uchar *bytes) {
        int i = get_global_id(0);
        items[i].tag = -i;
        items[i].at = (float2)(0.1f * i, i == 3 ? SPECIAL : 100);
        items[i].count = COUNT - i;
        table[i] = as_double(as_long(1.0 + i) + (i == 5 ? ULPS : 0));
        vstore_half(i == 2 ? HALF : 0.5f, i, halves);
        bytes[ORDER] = i;
    }";
const DEFAULTS: [(&str, &str); 5] =
    [("SPECIAL", "0.0f"), ("COUNT", "2"), ("ULPS", "0"), ("HALF", "1.0f"), ("ORDER", "i")];

fn numbers_with(changed: (&str, &str)) -> String {
    let value = |(name, default): (&'static str, &'static str)| {
        if name == changed.0 { (name, changed.1) } else { (name, default) }
    };
    DEFAULTS.map(value).iter().fold(NUMBERS.into(), |source: String, (name, value)| source.replace(name, value))
}

fn numbers() -> Scene {
    let launch = "--global 6 --arg items=zeros:6 --arg table=zeros:2x3 --arg halves=zeros:6 --arg bytes=zeros:6";
    Scene::with_kernel(&numbers_with(("", "")), launch)
}

#[test]
fn it_passes_just_what_validate_passes_and_names_the_same_places() {
    let scene = numbers();
    let cases = [
        (("ULPS", "2"), "", Some("table[1][2]: expected 6, got 6.000000000000002")),
        (("ULPS", "2"), "--ulp 2", None),
        (("ULPS", "2"), "--ulp 1 --rtol 1e-17", Some("table: 1 of 6 numbers differ")),
        (("ULPS", "2"), "--outliers 0.2", None),
        (("SPECIAL", "-0.0f"), "--atol 0", None),
        (("SPECIAL", "0.09f"), "--peak-tol 1e-3", None),
        (("SPECIAL", "0.11f"), "--peak-tol 1e-3", Some("items[3].at.y: expected 0, got 0.11")),
        (("SPECIAL", "NAN"), "--atol 9 --outliers 0.5", Some("got nan")),
        (("COUNT", "-1"), "--int-tol 2", Some("items[0].count: expected 2, got -1")),
        (("COUNT", "-1"), "--int-tol 3", None),
        (("HALF", "1.001f"), "--rtol 1e-4", Some("halves[2]: expected 1, got 1.0009766")),
        (("ORDER", "5 - i"), "--unordered bytes", None),
        (("ORDER", "i / 2"), "--ignore bytes", None),
    ];
    check_each(cases, |(changed, flags, complaint)| {
        scene.write("changed.cl", numbers_with(changed));
        let code = i32::from(complaint.is_some());
        scene.exits(code, &format!("clreplay validate c --source changed.cl {flags}"));

        scene.ok(&format!(
            "rm -rf x && clreplay export c --format c -o x {flags} && cp changed.cl x/0000-k/kernel.cl && {BUILD}"
        ));
        scene.exits(code, "x/*/replay").says(complaint.unwrap_or("PASS"));
    });
}

#[test]
fn under_auto_it_passes_another_order_of_a_sum_and_no_lost_term() {
    let source = "kernel void k(global const float *in, global float *out) {
        float sum = 0;
        for (int j = 0; j < 64; j++) sum += 1 / in[j] + get_global_id(0);
        out[get_global_id(0)] = sum;
    }";
    let scene = Scene::with_kernel(source, "--global 8 --arg in=range:1..65 --arg out=zeros:8");
    scene.ok(&format!("clreplay export c --format c --tolerance auto -o x && {BUILD}"));

    scene.edit("x/0000-k/kernel.cl", "in[j]", "in[63 - j]");
    scene.exits(1, "clreplay validate c --source x/0000-k/kernel.cl");
    scene.ok("x/*/replay").says("PASS");
    scene.edit("x/0000-k/kernel.cl", "j = 0", "j = 1");
    scene.exits(1, "x/*/replay").says("out: 8 of 8 numbers differ");
}

#[test]
fn noise_that_cannot_be_measured_fails_a_flag_and_not_a_file() {
    let scene = numbers();
    scene.exits(3, "CLREPLAY_CLANG=missing clreplay export c --format c --tolerance auto -o x").says("clang");
    scene.write("clreplay.toml", "[[kernel]]\nname = \"k\"\ntolerance = \"auto\"");
    scene.ok("CLREPLAY_CLANG=missing clreplay export c --format c -o x").says("does not allow for rounding noise");
}

#[test]
fn a_small_dispatch_is_one_file() {
    let scene = numbers();
    scene.ok("clreplay export c --format c -o x");
    assert_eq!(scene.names_in("x/0000-k"), ["Makefile", "README.md", "kernel.cl", "replay.c"]);
    assert!(scene.read("x/0000-k/replay.c").contains("[6] = {1.0, 2.0, 3.0, 4.0, 5.0, 6.0};"));
    scene.ok("mkdir alone && cc x/*/replay.c -o alone/replay -lOpenCL && alone/replay").says("PASS");
}

#[test]
fn the_readme_says_what_a_named_device_got_and_else_that_nothing_ran() {
    let scene = Scene::with_kernel(
        "kernel void k(global float *o, int n) { o[0] = n; }",
        "--global 1 --arg o=0 --arg n=3 -D X=1",
    );
    let readme = scene.ok("clreplay export c --format c --ulp 2 -o plain && cat plain/*/README.md");
    readme
        .says("expected from: pthread")
        .says("-DX=1")
        .says("int n = 3")
        .says("2 ULP")
        .says("o = 3.0")
        .says("not run yet");

    scene.edit("c/0000-k/kernel.cl", "= n", "= n + 1");
    let readme = scene.ok("clreplay export c --format c --device cpu -o tried && cat tried/*/README.md");
    readme.says("fails on:      pthread").says("driver 3.").says("o[0]: expected 3.0, got 4.0");
}

#[test]
fn other_formats_take_no_tolerance() {
    numbers().exits(2, "clreplay export c --format raw --ulp 2 -o x").says("only --format c");
}
