//! Converting between Intel's dumps and captures.

use crate::intel_dumps::with_dumps;
use crate::support::{Scene, check_each};

#[test]
fn accept_refuses_a_dump_and_points_to_import() {
    with_dumps().exits(2, "clreplay accept complete/plain").says("clreplay import");
}

#[test]
fn dumps_validate_after_import_and_export_and_can_then_be_accepted() {
    let scene = with_dumps();
    scene.ok("clreplay import complete -o ours");
    scene.ok("clreplay export ours --format intel -o theirs");
    scene.ok("clreplay validate ours theirs --strict").says("30 identical");
    scene.ok("clreplay accept ours");
}

#[test]
fn an_exported_dump_has_the_outputs_of_the_original() {
    let scene = with_dumps();
    scene.ok("clreplay export complete/plain --format intel -o back");
    scene.ok("diff -r complete/plain/*/Post back/*/Post");
}

#[test]
fn importing_incomplete_dumps_writes_nothing() {
    let scene = with_dumps();
    scene.exits(2, "clreplay import incomplete -o none");
    assert!(!scene.path("none").exists());
}

#[test]
fn what_a_dump_cannot_hold_is_named() {
    let cases = [
        ("sub_overlap", "sub-buffers"),
        ("include_dir", "header"),
        ("compile_link", "linked"),
        ("svm_list", "stored pointers"),
    ];
    check_each(cases, |(case, feature)| {
        let scene = Scene::with_case(&format!("cases {case}"));
        scene.exits(3, "clreplay export c --format intel -o d").says(feature);
    });
}

#[test]
fn import_takes_intels_default_folder_if_it_is_given_none() {
    let scene = Scene::new();
    scene.exits(2, "HOME=$PWD clreplay import -o c").says("CLIntercept_Dump");

    scene.ok("mkdir -p CLIntercept_Dump/app.exe && cp -r $ROOT/tests/fixtures/intel-dumps/complete/plain CLIntercept_Dump/app.exe/Replay");
    scene.ok("HOME=$PWD clreplay import -o c");
    scene.ok("clreplay inspect c").says(" app,");
    scene.attempt("clreplay validate c --json").assert_all_identical();
}
