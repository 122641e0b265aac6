//! A fault in each report, and in the user's own files.

use super::{LAUNCH, PAST_THE_END, RACY, SOUND};
use crate::support::{Runtime, Scene};
use serde_json::json;

#[test]
fn json_has_the_place_the_work_item_the_argument_and_the_offset() {
    let report = Scene::with_kernel(PAST_THE_END, LAUNCH).exits(1, "clreplay check c --only bounds --json");
    assert_eq!((report.each("verdict"), report.each("number")), (vec![json!("faulty")], vec![json!(0)]));

    let finding = &report.each("findings")[0][0];
    let fields =
        ["kind", "file", "line", "quote", "work_item", "argument", "offset", "count"].map(|name| &finding[name]);
    let quote = "out[i] = in[i + 1]; // <b>next</b>";
    assert_eq!(json!(fields), json!(["out_of_bounds", "c/0000-k/kernel.cl", 3, quote, [63], "in", 256, 1]));
}

#[test]
fn every_report_has_the_fault_on_its_line() {
    let scene = Scene::with_kernel(PAST_THE_END, LAUNCH);
    let github = "GITHUB_ACTIONS=true GITHUB_WORKSPACE=$PWD GITHUB_STEP_SUMMARY=s.md";
    let report =
        scene.exits(1, &format!("{github} clreplay check c --source k.cl --only bounds --junit r.xml --html r.html"));

    report.says("out of bounds at k.cl:3: work-item 63 reads").says("3 | out[i] = in[i + 1];");
    report.says("::error file=k.cl,line=3,title=out of bounds in k  c/0000-k::");
    assert!(scene.read("r.xml").contains("out of bounds at k.cl:3"));
    assert!(scene.read("s.md").contains("out of bounds at k.cl:3"));
    let page = scene.read("r.html");
    assert!(page.contains("marked\">    out[i] = in[i + 1];") && page.contains("int i = get_global_id(0);"), "{page}");
    assert!(!page.contains("<b>next"));
}

#[test]
fn a_line_is_placed_in_its_own_header() {
    need!(Runtime::oclgrind(), "Oclgrind");
    let scene = Scene::with_kernel(SOUND, LAUNCH);
    scene.write(
        "lib dir/é.h",
        "\u{feff}// A header.\r\nvoid add(global int *sum, int term) {\r\n  sum[term / 63 * 64] += term;\r\n}\r\n",
    );
    scene.write(
        "k.cl",
        "#include \"é.h\"\nkernel void k(global const int *in, global int *out) { add(out, in[get_global_id(0)]); }",
    );

    let report = scene.exits(1, "clreplay check c --source k.cl -I 'lib dir'");
    report
        .says("out of bounds at lib dir/é.h:3")
        .says("race at lib dir/é.h:3")
        .says("3 | sum[term / 63 * 64] += term;");
}

#[test]
fn a_line_is_placed_in_its_own_piece() {
    let scene = Scene::with_kernel(SOUND, LAUNCH);
    scene.write("head.cl", "// Two lines,\n// and no end to the second");
    scene.write("body.cl", PAST_THE_END);
    scene
        .exits(1, "clreplay check c --only bounds --source head.cl --source body.cl")
        .says("out of bounds at body.cl:3");
}

#[test]
fn a_race_names_both_its_lines() {
    need!(Runtime::oclgrind(), "Oclgrind");
    let report = Scene::with_kernel(RACY, LAUNCH).exits(1, "clreplay check c --only races");
    report.says("the other access is at c/0000-k/kernel.cl:").says("2 | out").says("3 | out");
}

#[test]
fn what_oclgrind_finds_fails_a_validation_on_it() {
    let scene = Scene::with_kernel(RACY, LAUNCH);
    scene.write("sound.cl", SOUND);
    scene.ok(&format!("cp -r c d && clreplay run sound.cl -o e {LAUNCH}"));
    scene.switch_to(&[need!(Runtime::oclgrind(), "Oclgrind")]);

    let report = scene.exits(1, "clreplay validate c d e --json");
    assert_eq!(report.each("verdict"), ["faulty", "faulty", "identical"]);
    assert_eq!(report.each("findings")[0][0]["kind"], "race");
    assert_eq!(report.each("findings")[0][0]["file"], "c/0000-k/kernel.cl");
}
