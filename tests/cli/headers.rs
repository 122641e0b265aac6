//! Headers are found as the driver finds them.

use crate::support::{Outcome, Runtime, Scene, check_each};

/// A source that stores what the macro `V` is after each of two pieces of text.
fn source_with(first: &str, second: &str) -> String {
    format!(
        "{first}\nconstant int first = V;\n#undef V\n{second}\n\
         kernel void target(global int *out) {{ out[0] = first; out[1] = V; }}\n"
    )
}

fn define_v(scene: &Scene, values: &[(&str, u32)]) {
    for (path, value) in values {
        scene.write(path, format!("#define V {value}\n"));
    }
}

/// Captures `k.cl`, and demands that the capture stands alone on the same driver and on PoCL.
#[track_caller]
fn capture_and_validate(scene: &Scene, case: &str, options: &str) -> Outcome {
    let captured = scene.ok(&format!("OPTIONS=\"{options}\" clreplay capture -o c -- headers {case}"));
    scene.ok("mkdir .away && mv * .away && mv .away/c .");
    scene.ok("clreplay validate c --strict --json").assert_all_identical();
    captured
}

/// One name in the working folder, in two folders of `-I`, beside a header, and among the embedded headers.
fn scene_with_namesakes(runtime: Runtime) -> Scene {
    let scene = Scene::on(&[runtime]);
    define_v(&scene, &[("v.h", 1), ("a/v.h", 2), ("b/v.h", 3), ("b/lib/v.h", 4), ("embedded/v.h", 5)]);
    scene.write("b/lib/quotes.h", "#include \"v.h\"\n");
    scene.write("b/lib/angles.h", "#include <v.h>\n");
    scene
}

/// `results` has what the driver takes for quotes and for angle brackets: in a build, in a link, and in a header.
fn namesakes_are_told_apart(runtime: Runtime, results: [&str; 3]) {
    let in_source = source_with("#include \"v.h\"", "#include <v.h>");
    let in_headers = source_with("#include <lib/quotes.h>", "#include <lib/angles.h>");
    let builds = [("built", &in_source), ("linked", &in_source), ("built", &in_headers)];

    check_each(builds.into_iter().zip(results), |((case, source), results)| {
        let scene = scene_with_namesakes(runtime.clone());
        scene.write("k.cl", source);
        capture_and_validate(&scene, case, "-I a -I b").says(&format!("results: {results}"));

        scene.switch_to(&[Runtime::pocl()]);
        scene.ok("clreplay validate c -D UNUSED --json").assert_all_identical();
    });
}

#[test]
fn pocl_takes_the_working_folder_first() {
    namesakes_are_told_apart(Runtime::pocl(), ["1 1", "5 5", "4 1"]);
}

#[test]
fn intel_takes_the_working_folder_first_only_for_quotes_in_the_source() {
    namesakes_are_told_apart(need!(Runtime::intel(), "Intel's runtime"), ["1 2", "5 2", "4 2"]);
}

#[test]
fn oclgrind_takes_the_working_folder_before_embedded_headers() {
    namesakes_are_told_apart(need!(Runtime::oclgrind(), "Oclgrind"), ["1 2", "1 2", "4 2"]);
}

#[test]
fn todays_source_gets_the_header_that_the_driver_would_take() {
    let scene = Scene::on(&[need!(Runtime::intel(), "Intel's runtime")]);
    define_v(&scene, &[("v.h", 1), ("a/v.h", 1)]);
    scene.write("k.cl", source_with("#include <v.h>", "#define V 0"));
    scene.ok("OPTIONS='-I a' clreplay capture -o c -- headers built");

    define_v(&scene, &[("a/v.h", 99)]);
    scene.exits(1, "clreplay validate c --source k.cl -I a").says("99");
}

#[test]
fn a_byte_order_mark_that_the_application_has_passed_on_is_no_change() {
    let scene = Scene::on(&[need!(Runtime::intel(), "Intel's runtime")]);
    scene.write("v.h", "\u{feff}#define V 1\r\n");
    scene.write("k.cl", source_with("\u{feff}#include <v.h>", "#define V 0"));
    scene.ok("OPTIONS= clreplay capture -o c -- headers built");
    scene.ok("clreplay validate c --source k.cl").says("none has changed");

    scene.edit("k.cl", "#undef V", "#undef V // again");
    scene.ok("clreplay validate c --source k.cl").says("changed for 1 of 1");
}

#[test]
fn include_next_goes_on_as_it_did_in_the_application() {
    let scene = Scene::on(&[need!(Runtime::intel(), "Intel's runtime")]);
    scene.write("v.h", "#include_next <v.h>\n#define OUTER 100\n");
    scene.write("a/v.h", "#include_next <v.h>\n");
    define_v(&scene, &[("b/v.h", 3)]);
    scene.write("k.cl", source_with("#include \"v.h\"", "#define V OUTER"));

    capture_and_validate(&scene, "built", "-I a -I ./a -I b").says("results: 3 100");
}

/// `tree/lib` is a link, so the `../common/v.h` of its header is not `tree/common/v.h`.
fn scene_with_a_linked_folder() -> Scene {
    let scene = Scene::new();
    define_v(&scene, &[("store/common/v.h", 1), ("tree/common/v.h", 2)]);
    scene.write("store/lib/lib.h", "#include \"../common/v.h\"\n");
    scene.ok("ln -s ../store/lib tree/lib");
    scene.write("k.cl", source_with("#include \"lib/lib.h\"", "#include \"common/v.h\""));
    scene
}

#[test]
fn a_parent_is_reached_through_links() {
    capture_and_validate(&scene_with_a_linked_folder(), "built", "-I tree").says("results: 1 2");
}

#[test]
fn todays_header_behind_a_link_is_the_one_that_is_tested() {
    let scene = scene_with_a_linked_folder();
    scene.ok("OPTIONS='-I tree' clreplay capture -o c -- headers built");
    scene.ok("clreplay validate c --source k.cl -I tree --strict");

    define_v(&scene, &[("store/common/v.h", 99)]);
    scene.exits(1, "clreplay validate c --source k.cl -I tree").says("99");

    scene.ok("clreplay accept c --source k.cl -I tree");
    scene.ok("clreplay validate c --source k.cl -I tree --strict");
}

#[test]
fn a_name_may_pass_through_a_folder_that_holds_no_header() {
    let scene = Scene::new();
    define_v(&scene, &[("a/v.h", 1), ("far/v.h", 2)]);
    scene.ok("mkdir a/empty far/inside");
    let computed = "#define S(x) #x\n#define XS(x) S(x)\n#include XS(FAR/../v.h)";
    scene.write("k.cl", source_with("#include \"empty/../v.h\"", computed));

    capture_and_validate(&scene, "built", "-I a -DFAR=/proc/self/cwd/far/inside").says("results: 1 2");
}

/// A folder, a header's name and a string in a macro that each hold the byte E9.
fn scene_in_latin1() -> Scene {
    let scene = Scene::new();
    scene.ok(r#"e=$(printf '\351'); mkdir d$e; echo '#define V 7' > d$e/h$e.h"#);
    scene.write(
        "k.cl",
        b"#include \"h\xe9.h\"\n#define S(x) #x\n#define XS(x) S(x)\nkernel void target(global int *out) {
        out[0] = V; out[1] = (uchar)XS(WORD)[1]; out[2] = sizeof XS(WORD); }",
    );
    scene
}

const LATIN1_OPTIONS: &str = r"$(printf -- '-I d\351 -DWORD=\047\351\047')";

#[test]
fn options_and_names_keep_their_bytes() {
    capture_and_validate(&scene_in_latin1(), "built", LATIN1_OPTIONS).says("results: 7 233 4");
}

#[test]
fn an_export_keeps_the_bytes_of_options_and_names() {
    let scene = scene_in_latin1();
    scene.ok(&format!("OPTIONS=\"{LATIN1_OPTIONS}\" clreplay capture -o c -- headers built"));

    scene.ok("clreplay export c/0000-target --format c -o e && cd e/0000-target && make CFLAGS= && ./replay");
}

#[test]
fn intels_layout_keeps_the_bytes_of_options() {
    let scene = scene_in_latin1();
    scene.ok("sed -i '1c #define V 7' k.cl");
    scene.ok(&format!("OPTIONS=\"{LATIN1_OPTIONS}\" clreplay capture -o c -- headers built"));

    scene.ok("clreplay export c --format intel -o dump");
    assert_eq!(scene.ok("cat dump/*/buildOptions.txt").out, "-DWORD='\u{fffd}'\n");
    scene.ok("clreplay validate dump --json").assert_all_identical();
}
