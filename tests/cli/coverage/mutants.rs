//! Which mutants there are, and which a baseline catches.

use super::{capture_plan, launched_along, list};
use crate::support::{Runtime, Scene, check_each};
use serde_json::Value;

const SUM: &str = "kernel void k(global const float *x, global const float *y, global float *out) {
    int i = get_global_id(0);
    out[i] = 3 * x[i] + y[i] / 7 + 1;
}";
const REAL_DATA: &str = "--global 64 --arg x=range:1..64 --arg y=range:101..164 --arg out=zeros:64";

fn mutants(scene: &Scene, flags: &str) -> Value {
    scene.ok(&format!("clreplay coverage c --mutants --json {flags}")).json()
}

/// The mutant that leaves a line like this.
#[track_caller]
fn mutant<'a>(report: &'a Value, after: &str) -> &'a Value {
    let found = list(&report["mutants"]).iter().find(|mutant| mutant["after"] == after);
    found.unwrap_or_else(|| panic!("no `{after}` among {:#?}", lines(report)))
}

fn lines(report: &Value) -> Vec<&str> {
    list(&report["mutants"]).iter().map(|mutant| mutant["after"].as_str().unwrap()).collect()
}

#[test]
fn real_data_catches_all() {
    let report = mutants(&Scene::with_kernel(SUM, REAL_DATA), "--min-mutants 100");
    let expected = [
        "int i = get_global_id(1);",
        ";",
        "out[i + 1] = 3 * x[i] + y[i] / 7 + 1;",
        "out[i] = 3 * x[i] + y[i] / 7 - 1;",
        "out[i] = 3 * x[i] - y[i] / 7 + 1;",
        "out[i] = 3 + x[i] + y[i] / 7 + 1;",
        "out[i] = 4 * x[i] + y[i] / 7 + 1;",
        "out[i] = 3 * x[i + 1] + y[i] / 7 + 1;",
        "out[i] = 3 * x[i] + y[i] * 7 + 1;",
        "out[i] = 3 * x[i] + y[i + 1] / 7 + 1;",
        "out[i] = 3 * x[i] + y[i] / 8 + 1;",
        "out[i] = 3 * x[i] + y[i] / 7 + 2;",
    ];
    assert_eq!(lines(&report), expected);
}

#[test]
fn zeros_run_every_line_and_let_mutants_live() {
    let scene = Scene::with_kernel(SUM, "--global 64 --arg x=zeros:64 --arg y=zeros:64 --arg out=zeros:64");
    let outcome = scene.exits(1, "clreplay coverage c --min-lines 100 --min-mutants 80");
    outcome.says("k.cl:3: survived (constant)\n    - out[i] = 3 * x[i] + y[i] / 7 + 1;\n    + out[i] = 4 * x[i]");
    outcome.says("6 of 12 mutants caught (50.0%) is below the minimum of 80%");
}

#[test]
fn the_rules_in_force_decide() {
    let scene = Scene::with_kernel(SUM, REAL_DATA);
    let caught = |flags| mutants(&scene, flags)["total"]["mutants"]["covered"].clone();
    assert_eq!(caught("--tolerance auto"), 12);
    // 1 becomes 2 or -1, and `y[i] / 8` is less than 3 away. A neighbour's `y` is 0 at the end.
    assert_eq!(caught("--atol 3"), 9);
    assert_eq!(caught("--ignore out"), 0);
}

#[test]
fn rounding_noise_excuses_a_mutant_that_is_within_it() {
    let source = "kernel void k(global float *x) { x[get_global_id(0)] = sin(x[get_global_id(0)]) + 1e-6f; }";
    let scene = Scene::with_kernel(source, "--global 1 --arg x=1");
    let after = source.replace("1e-6f", "1.1e-6f");
    assert_eq!(mutant(&mutants(&scene, ""), &after)["fate"], "caught");
    assert_eq!(mutant(&mutants(&scene, "--tolerance auto"), &after)["fate"], "survived");
}

/// The captured program fuses the sum, and the one with switches cannot.
#[test]
fn the_rounding_of_the_switches_is_no_catch() {
    let source =
        "kernel void k(global float *x) {\nint i = get_global_id(0);\nif (i < 1000)\nx[i] = x[i] * 0.1f + 0.7f;\n}";
    let report = mutants(&Scene::with_kernel(source, "--global 64 --arg x=range:64"), "--strict");
    assert_eq!(mutant(&report, "if (i < 1001)")["fate"], "survived");
}

/// Each diff is put into the source, and validated as any edit is.
#[test]
fn a_mutant_is_caught_if_and_only_if_its_diff_fails_validation() {
    let source = "#define GAIN 2
        kernel void k(global const int *in, global int *out) {
            int i = get_global_id(0);
            int v = in[i] - i * GAIN * 3;
            if (v > 90 || i == 2 || !(v & 8))
                v = min(v, 40 - i) ^ -i;
            for (int j = 0; j < i % 3; j++)
                v *= j + 3;
            out[i] = v >> 1;
        }";
    let scene = Scene::on(&[need!(Runtime::intel(), "Intel's runtime")]);
    scene.write("k.cl", source);
    scene.ok("clreplay run k.cl -o c --global 7 --arg in=range:20..27 --arg out=zeros:8");

    let report = mutants(&scene, "");
    let mut kinds: Vec<_> = list(&report["mutants"]).iter().map(|mutant| mutant["kind"].as_str().unwrap()).collect();
    kinds.sort_unstable();
    kinds.dedup();
    assert_eq!(kinds, ["comparison", "constant", "index", "loop_bound", "lost_store", "operator"]);

    check_each(list(&report["mutants"]).iter().filter(|mutant| mutant["caught_as"] != "hang"), |mutant| {
        let mut lines: Vec<_> = source.lines().collect();
        lines[mutant["line"].as_u64().unwrap() as usize - 1] = mutant["after"].as_str().unwrap();
        scene.write("mutant.cl", lines.join("\n"));
        scene.exits(i32::from(mutant["fate"] == "caught"), "clreplay validate c --source mutant.cl");
    });
}

#[test]
fn crashes_and_hangs_are_caught_in_one_worker_and_one_build() {
    let source = "kernel void k(global const int *in, global int *out) {
        uint i = get_global_id(0);
        int sum = in[(i + 1) / 2];
        for (uint j = 0; j != 6; j += 2) sum += j;
    again:
        if (++sum % 4) goto again;
        out[i] = sum;
    }";
    let scene = Scene::with_kernel(source, "--global 64 --arg in=range:64 --arg out=zeros:64");
    let outcome = scene.ok("clreplay -v coverage c --mutants --json");
    let report = outcome.json();
    assert_eq!(mutant(&report, "int sum = in[(i - 1) / 2];")["caught_as"], "crash");
    assert_eq!(mutant(&report, "for (uint j = 0; j != 7; j += 2) sum += j;")["caught_as"], "hang");

    assert_eq!(outcome.err.matches(" started, in ").count(), 1);
    assert_eq!(outcome.err.matches("-ast-dump").count(), 2, "one for the counters, and one for all mutants");
}

#[test]
fn a_mutant_that_only_takes_longer_survives() {
    let source = "kernel void k(global int *out) {
        int last = 0;
        for (int j = 0; j < 2000; j++) {
            last = 7;
            if (j == 0) break;
        }
        out[get_global_id(0)] = last;
    }";
    let report = mutants(&Scene::with_kernel(source, "--global 64 --local 16 --arg out=zeros:64"), "");
    assert_eq!(mutant(&report, "for (int j = 1; j < 2000; j++) {")["fate"], "survived");
}

#[test]
fn a_store_just_past_the_end_is_caught_only_by_a_guard() {
    let source = "kernel void k(global int *out, int n) {\nif (get_global_id(0) < n)\nout[get_global_id(0)] = 1;\n}";
    let scene = Scene::with_kernel(source, "--global 16 --arg out=zeros:8 --arg n=8");
    let after = "if (get_global_id(0) <= n)";
    assert_eq!(mutant(&mutants(&scene, ""), after)["fate"], "survived");
    assert_eq!(mutant(&mutants(&scene, "--guard"), after)["caught_as"], "out_of_bounds");
}

#[test]
fn a_lost_store_of_zeros_is_caught_where_the_memory_was_fresh() {
    for (buffer, fate) in [("f", "caught"), ("z", "survived")] {
        let scene = Scene::new();
        scene.write("k.cl", "kernel void k(global int *out) {\nout[get_global_id(0)] = 0;\n}");
        scene.ok(&format!("clreplay capture -o c -- fresh k.cl 64 {buffer}"));
        assert_eq!(mutant(&mutants(&scene, ""), ";")["fate"], fate);
    }
}

#[test]
fn what_a_kernel_prints_catches_too() {
    let source = "kernel void k(int n) {\nprintf(\"%d\\n\", n + 1);\n}";
    let scene = Scene::with_kernel(source, "--global 1 --arg n=5");
    scene.ok("clreplay coverage c --min-mutants 100");
    scene.exits(1, "clreplay coverage c --min-mutants 1 --ignore printf");
}

#[test]
fn code_that_never_runs_lets_its_mutants_live_until_a_dispatch_reaches_it() {
    let after = "out[i] = in[i] * 4; // <b>second</b>";
    assert_eq!(mutant(&mutants(&launched_along(&[0]), ""), after)["fate"], "never_run");
    assert_eq!(mutant(&mutants(&launched_along(&[0, 1]), ""), after)["caught_by"], "c/0001-k");
}

#[test]
fn a_bug_in_a_shared_helper_is_caught_by_any_kernel() {
    let scene = Scene::new();
    scene.write(
        "k.cl",
        "float f(float x) { return 3 * x; }\n\
         kernel void weak(global float *x) { x[0] = f(0 * x[0]); }\nkernel void strong(global float *x) { x[0] = f(x[0]); }",
    );
    capture_plan(&scene, "k.cl weak 1 [2]\nk.cl strong 1 [2]\n");
    let report = mutants(&scene, "");
    assert_eq!(mutant(&report, "float f(float x) { return 4 * x; }")["caught_by"], "c/0001-strong");
}

#[test]
fn a_sample_follows_its_seed_and_the_report_says_so() {
    let scene = Scene::with_kernel(SUM, REAL_DATA);
    let outcome = scene.ok("clreplay coverage c --mutants --sample 4 --seed 7");
    outcome.says("mutants: 4 of 12 tried").says("that is a sample, with --seed 7");

    let [first, again, other] = [7, 7, 8].map(|seed| mutants(&scene, &format!("--sample 4 --seed {seed}")));
    assert_eq!(lines(&first), lines(&again));
    assert_ne!(lines(&first), lines(&other));
}

#[test]
fn odd_constructs_are_counted_and_mutated_on_each_runtime() {
    let launch =
        "--global 32 --local 16 --arg out=zeros:64 --arg in=range:1..64 --arg ints=zeros:32 --arg tile=local:64";
    let scene = Scene::with_kernel(include_str!("odd.cl"), launch);
    let gate = "clreplay coverage c --device 0 --tolerance auto --strict --sample 999 --min-lines 100 --min-mutants 75";
    scene.ok(gate);
    scene.switch_to(&[need!(Runtime::intel(), "Intel's runtime")]);
    scene.ok(gate);
}

#[test]
fn a_store_beyond_the_guard_zone_is_not_caught_by_it() {
    let source = "kernel void k(global const int *x, global int *out) {\nout[1] = 1;\nout[x[0] * 17000] = 0;\n}";
    let scene = Scene::with_kernel(source, "--global 1 --arg x=range:8 --arg out=zeros:8");
    assert_eq!(mutant(&mutants(&scene, "--guard"), "out[x[1] * 17000] = 0;")["fate"], "survived");
}

#[test]
fn a_macro_has_as_many_mutants_as_its_expansion() {
    let possible = |body: &str| {
        let source = format!("#define TWICE(x) x x\nkernel void k(global int *out) {{\n{body}\n}}");
        mutants(&Scene::with_kernel(&source, "--global 1 --arg out=range:1..8"), "--sample 1")["sampling"]["possible"]
            .clone()
    };
    let step = "out[0] = out[0] * 3;";
    assert_eq!(possible(&format!("TWICE(TWICE(TWICE(TWICE(TWICE({step})))))")), possible(&[step; 32].join("\n")));
}

#[test]
fn a_block_has_mutants_too() {
    let scene = Scene::on(&[need!(Runtime::intel(), "Intel's runtime")]);
    scene.write(
        "k.cl",
        "kernel void k(global int *x) {\nint (^f)(int) = ^(int v) {\nreturn 3 * v;\n};\nx[0] = f(x[0]);\n}",
    );
    scene.ok("clreplay run k.cl --options -cl-std=CL2.0 --global 1 --arg x=5 -o c");
    assert_eq!(mutant(&mutants(&scene, "--strict"), "return 4 * v;")["fate"], "caught");
}
