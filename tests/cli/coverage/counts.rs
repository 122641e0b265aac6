//! Counts that were worked out from the source. Each stands at the end of its line, as `//= COUNT`.

use super::{capture_plan, launched_along, line_counts, list};
use crate::support::{Runtime, Scene};
use serde_json::{Value, json};

const LAUNCH: &str = "--global 8 --local 4 --arg out=zeros:8";

fn noted_counts(source: &str) -> Vec<(u64, u64)> {
    let noted = (1..).zip(source.lines()).filter_map(|(line, text)| Some((line, text.split_once("//= ")?.1)));
    noted.map(|(line, count)| (line, count.parse().unwrap())).collect()
}

#[track_caller]
fn assert_counts(source: &str) -> Value {
    let report = Scene::with_kernel(source, LAUNCH).ok("clreplay coverage c --json").json();
    assert_eq!(line_counts(&report, "k.cl"), noted_counts(source));
    report
}

/// What each branch tests, and the counts of its arms.
fn branches(report: &Value) -> Value {
    let counts = |branch: &Value| Vec::from_iter(list(&branch["arms"]).iter().map(|arm| arm["count"].clone()));
    list(&report["files"][0]["branches"]).iter().map(|branch| json!([branch["code"], counts(branch)])).collect()
}

/// Work-items 0 to 7 make `i` rounds of the first loop, which are 28 in all. The last two make 1 and 2 of the second,
/// and the last three make 2 of the third. That leaves -1, 0, 1, 2, 3, 3, 3 and 3 for the fourth to bring up to 6.
const LOOPS: &str = "kernel void k(global int *out) { //= 8
    int i = get_global_id(0), sum = 0; //= 8
    int unset;
    for (int j = 0; j < i; j++) { //= 36
        if (j % 2) //= 28
            continue; //= 12
        sum += j; //= 16
    }
    int left = i; //= 8
    while (left > 5) //= 11
        left--; //= 3
    do //= 8
        sum++; //= 11
    while (--left > 3); //= 11
    for (;;) { //= 8
        if (++left >= 6) //= 34
            break; //= 8
    }
    out[i] = sum; //= 8
}";

#[test]
fn loops() {
    assert_counts(LOOPS);
}

#[test]
fn the_other_runtimes_count_the_same() {
    for runtime in [need!(Runtime::intel(), "Intel's runtime"), need!(Runtime::oclgrind(), "Oclgrind")] {
        let scene = Scene::with_kernel(LOOPS, LAUNCH);
        scene.switch_to(&[runtime]);
        assert_eq!(line_counts(&scene.ok("clreplay coverage c --json").json(), "k.cl"), noted_counts(LOOPS));
    }
}

#[test]
fn early_returns_and_jumps() {
    assert_counts(
        "kernel void k(global int *out) { //= 8
            int i = get_global_id(0); //= 8
            if (i >= 6) //= 8
                return; //= 2
            if (i == 0) goto end; //= 6
            out[i] = 1; //= 5
            if (i > 100) { //= 5
                out[i] = 2; //= 0
                return; //= 0
            } else if (i < 3) //= 5
                return; //= 2
            out[i] += 4; //= 3
        end:
            out[i] += 8; //= 4
        }",
    );
}

#[test]
fn helpers_count_each_call_and_others_are_left_out() {
    assert_counts(
        "__attribute__((overloadable)) float twice(float x) { return 2 * x; }
        __attribute__((overloadable)) int twice(int x) { return 2 * x; } //= 12
        int never(int x) { //= 0
            return x; //= 0
        }
        int sum(int x) { return x; }
        int limited(int x) { //= 16
            if (x > 5) //= 16
                return 5; //= 4
            return twice(x); //= 12
        }
        kernel void k(global int *out) { //= 8
            int i = get_global_id(0); //= 8
            int sum = limited(i) + limited(7 - i); //= 8
            out[i] = i < 8 //= 8
                ? sum //= 8
                : never(i); //= 0
        }",
    );
}

#[test]
fn a_macro_counts_where_it_is_used() {
    assert_counts(
        "#define ADD(x) do { if ((x) > 4) out[i] += (x); } while (0)
        #define THRICE for (int n = 0; n < 3; n++)
        #define SETTER(name, value) void name(global int *to) { *to = value; }
        SETTER(set_one, 1) //= 8
        SETTER(set_two, 2)
        kernel void k(global int *out) { //= 8
            int i = get_global_id(0); //= 8
            set_one(out + i); //= 8
            ADD(i + //= 8
                1);
        #ifdef OTHER
            out[i] = 0;
        #endif
            THRICE //= 32
                out[i] += INT_MAX / INT_MAX; //= 24
        }",
    );
}

#[test]
fn headers_have_their_own_lines() {
    let header = "// Of the header.\nint halved(int x) { //= 8\n    while (x > 3) //= 12\n        x /= 2; //= 4\n    return x; //= 8\n}\n";
    let source = "#include \"lib/halved.h\"\nkernel void k(global int *out) { //= 8\n    out[get_global_id(0)] = halved(get_global_id(0)); //= 8\n}";
    let scene = Scene::new();
    scene.write("lib/halved.h", header);
    scene.write("k.cl", source);

    let report = scene.ok(&format!("clreplay run k.cl -o c {LAUNCH} >/dev/null && clreplay coverage c --json")).json();
    assert_eq!(line_counts(&report, "lib/halved.h"), noted_counts(header));
    assert_eq!(line_counts(&report, "k.cl"), noted_counts(source));
}

#[test]
fn barriers_and_local_memory() {
    assert_counts(
        "kernel void k(global int *out) { //= 8
            local int tile[4];
            int own = get_local_id(0); //= 8
            tile[own] = own; //= 8
            for (int step = 2; step > 0; step /= 2) { //= 24
                barrier(CLK_LOCAL_MEM_FENCE); //= 16
                if (own < step) //= 16
                    tile[own] += tile[own + step]; //= 6
            }
            out[get_global_id(0)] = tile[own]; //= 8
        }",
    );
}

#[test]
fn a_case_is_taken_only_by_a_jump_to_it() {
    let report = assert_counts(
        "enum { FIVE = 5 };
        kernel void k(global int *out) { //= 8
            int i = get_global_id(0); //= 8
            switch (i - 1) { //= 8
            case -1:
                out[i] += 1; //= 1
            case 0 ... 2:
            case 9:
                out[i] += 2; //= 4
                break; //= 4
            case FIVE:
                out[i] += 4; //= 1
            }
        }",
    );
    assert_eq!(branches(&report), json!([["i - 1", [1, 3, 0, 1, 3]]]));
    assert_eq!(report["kernels"][0]["branches_never_taken"][0]["arm"], "case 9");
}

#[test]
fn each_operand_of_a_condition_and_each_comparison_is_a_branch_but_no_constant() {
    let report = assert_counts(
        "kernel void k(global int *out) { //= 8
            const int wide = 4 > 2; //= 8
            int i = get_global_id(0), sizes[wide + 1]; //= 8
            if (i > 1 && !(i & 1) || i == 1) //= 8
                out[i] = 1; //= 4
            else if (wide) //= 4
                out[i] = (i == 9) + 2; //= 4
        }",
    );
    assert_eq!(
        branches(&report),
        json!([["i > 1", [6, 2]], ["i & 1", [3, 3]], ["i == 1", [1, 4]], ["i == 9", [0, 4]]])
    );
    assert_eq!(report["total"]["branches"], json!({"covered": 7, "total": 8}));
}

#[test]
fn dispatches_add_up() {
    let report = launched_along(&[0, 0, 1]).ok("clreplay coverage c --json").json();
    assert_eq!(line_counts(&report, "k.cl"), [(1, 24), (2, 24), (3, 24), (4, 16), (6, 8)]);
    assert_eq!(report["kernels"][0]["dispatches"], 3);
}

#[test]
fn builds_of_one_file_share_its_lines_and_branches() {
    let scene = Scene::new();
    scene.write("k.cl", "kernel void k(global float *x) {\nif (get_global_id(0) < N)\nx[get_global_id(0)] = 0;\n}");
    capture_plan(&scene, "k.cl k 4 [4] -DN=0\nk.cl k 4 [4] -DN=9\n");

    let report = scene.ok("clreplay coverage c --json --min-branches 100").json();
    assert_eq!(line_counts(&report, "k.cl"), [(1, 8), (2, 8), (3, 4)]);
    assert_eq!(report["total"]["branches"]["total"], 2);
    assert_eq!(report["kernels"][0]["dispatches_without_change"], 1);
}

#[test]
fn a_shared_helper_counts_for_each_kernel_and_once_in_the_total() {
    let scene = Scene::new();
    scene.write(
        "k.cl",
        "float f(uint way) {\nif (way)\nreturn 5;\nreturn 6;\n}\n\
         kernel void a(global float *x) { x[0] = f(0); }\nkernel void b(global float *x) { x[0] = f(1); }\n\
         kernel void idle(global float *x) { x[0] = 0; }",
    );
    capture_plan(&scene, "k.cl a 1 [1]\nk.cl b 1 [1]\n");

    let report = scene.ok("clreplay coverage c --json").json();
    assert_eq!(report["kernels"][0]["lines"], json!({"covered": 4, "total": 5}));
    assert_eq!(report["kernels"][1]["lines_never_run"][0]["quote"], "return 6;");
    assert_eq!(report["total"]["lines"], json!({"covered": 6, "total": 6}));
    assert_eq!(report["kernels_without_dispatch"], json!(["idle"]));
}

#[test]
fn a_linked_program_counts_in_each_unit() {
    let report = Scene::with_case("cases compile_link").ok("clreplay coverage c --json --min-lines 100").json();
    assert!(list(&report["files"]).len() >= 2, "{report}");
}

#[test]
fn a_line_directive_changes_no_code_and_one_in_a_comment_none_at_all() {
    let source = "kernel void k(global int *out) { //= 8
            /* See
               #123: the next line stays. */
            out[get_global_id(0)] = 1; //= 8
            /*
        #line 9 */
        #line 500 \"nowhere.cl\" // A comment.
            if (get_global_id(0) + __LINE__ > 100) //= 8
                out[get_global_id(0)] = 2; //= 8
            else
                out[get_global_id(0)] = 3; //= 0
        }";
    assert_counts(source);
}
