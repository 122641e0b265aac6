//! `--max-group-size`.

use crate::support::{Runtime, Scene, check_each};

fn assert_sees_the_limit(scene: &Scene) {
    check_each(["layer", "stand-in"], |entrance| {
        let capture = format!("clreplay capture --entrance {entrance} --max-group-size 4 -o {entrance}");
        let outcome = scene.ok(&format!("{capture} -- launches largest_groups"));
        assert_eq!(outcome.omits("in spite of").out, "4\n");
    });
}

#[test]
fn the_captures_fit_a_device_with_that_limit() {
    let scene = Scene::new();
    assert_sees_the_limit(&scene);

    assert!(scene.read("layer/0000-target/capture.json").contains("\"max_group_size\": 4"));
    scene.ok("POCL_MAX_WORK_GROUP_SIZE=4 clreplay validate layer --strict");
}

#[test]
fn suggestions_and_sub_groups_keep_to_the_limit() {
    assert_sees_the_limit(&Scene::on(&[need!(Runtime::intel(), "Intel's runtime")]));
}

#[test]
fn no_limit_and_a_higher_one_change_no_answer() {
    let scene = Scene::new();
    let alone = scene.ok("launches largest_groups").out;
    check_each(["", "--max-group-size 1000000"], |flag| {
        assert_eq!(scene.ok(&format!("clreplay capture {flag} -- launches largest_groups")).out, alone);
    });
}

#[test]
fn a_group_that_ignores_the_limit_is_named() {
    let outcome = Scene::new().ok("clreplay capture --max-group-size 64 -- launches fixed_groups");
    outcome.says("`target` ran in groups of up to 128 work-items");
}
