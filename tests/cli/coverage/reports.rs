//! The forms of the result.

use super::{TWO_WAYS, capture_plan, launched_along};
use crate::support::{Scene, tool};

#[test]
fn the_table_has_a_row_for_each_kernel() {
    let outcome = launched_along(&[0]).ok("clreplay coverage c");
    outcome.says(
        "Kernel  Dispatches  No change  Lines      Branches\nk       1           0          4/5 80.0%  1/2 50.0%",
    );
    outcome.says("k.cl:6: never run: out[i] = in[i] * 3;");
}

#[test]
fn the_lcov_file_has_functions_branches_and_lines() {
    let scene = launched_along(&[0]);
    scene.ok("clreplay coverage c --lcov reports/c.info");
    let expected = "TN:clreplay SF:k.cl FN:1,k FNDA:8,k FNF:1 FNH:1 BRDA:3,0,0,8 BRDA:3,0,1,0 BRF:2 BRH:1 \
                    DA:1,8 DA:2,8 DA:3,8 DA:4,8 DA:6,0 LF:5 LH:4 end_of_record ";
    assert_eq!(scene.read("reports/c.info"), expected.replace(' ', "\n"));

    need!(tool("genhtml"), "genhtml");
    scene
        .ok("genhtml --branch-coverage reports/c.info -o pages")
        .says("80.0% (4 of 5 lines)")
        .says("(1 of 2 branches)");
}

#[test]
fn a_program_that_is_in_no_file_is_written_beside_the_lcov_file() {
    let scene = Scene::new();
    scene.write("generated.txt", TWO_WAYS);
    capture_plan(&scene, "generated.txt k 8 [8],[8],0\n");
    scene.edit("generated.txt", "second", "today");

    scene.ok("for again in 1 2; do clreplay coverage c --lcov c.info --app generator; done");
    scene.ok("cmp generated.txt $(sed -n 's/^SF://p' c.info) && ls c.info.sources/k-*.cl");
    need!(tool("genhtml"), "genhtml");
    scene.ok("genhtml c.info -o pages");
}

#[test]
fn the_lcov_file_replaces_only_its_like() {
    let scene = launched_along(&[0]);
    scene.exits(2, "clreplay coverage c --lcov k.cl").says("is not overwritten");
    assert_eq!(scene.read("k.cl"), TWO_WAYS);
    scene.exits(2, "clreplay coverage c --lcov one --html one");
}

#[test]
fn a_run_with_no_result_leaves_no_earlier_coverage() {
    let scene = launched_along(&[0]);
    for (code, wrong) in [(4, "-k other"), (2, "--min-lines many")] {
        scene.ok("clreplay coverage c --lcov c.info");
        scene.exits(code, &format!("clreplay coverage c --lcov c.info {wrong}"));
        assert_eq!(scene.read("c.info"), "TN:clreplay\n");
    }
}

#[test]
fn the_page_annotates_the_source_and_keeps_it_text() {
    let scene = launched_along(&[1]);
    scene.ok("clreplay coverage c --mutants --html c.html");
    let page = scene.read("c.html");
    assert!(
        page.contains("<code class=\"count bad\">0</code><code class=\"text bad\">        out[i] = in[i] + 1;"),
        "{page}"
    );
    assert!(page.contains("never true: `axis == 0`") && page.contains("&lt;b&gt;second"), "{page}");
    assert!(!page.contains("<b>second"));
}

#[test]
fn ci_services_hear_of_a_shortfall() {
    let scene = launched_along(&[0]);
    scene.exits(1, "GITHUB_STEP_SUMMARY=summary.md clreplay coverage c --min-lines 90 --junit c.xml");
    assert!(scene.read("c.xml").contains("<failure message=\"4 of 5 lines (80.0%) is below the minimum of 90%\""));
    assert!(scene.read("summary.md").contains("| k | 1 | 0 | 4/5 80.0% | 1/2 50.0% |"));
}
