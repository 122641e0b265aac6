//! Where `capture` writes, and what `--force` may remove.

use crate::support::Scene;

/// Two runs in `captures`, and three files of the user's own among them.
fn earlier_runs() -> Scene {
    let scene = Scene::new();
    scene.ok("clreplay capture -- cases plain");
    scene.ok("clreplay capture -- cases include_dir");
    for mine in ["captures/notes.txt", "captures/002/0000-target/notes.txt", "captures/data/table.csv"] {
        scene.write(mine, "mine");
    }
    scene
}

#[track_caller]
fn assert_the_users_files_remain(scene: &Scene) {
    assert_eq!(scene.ok("grep -rl mine captures | wc -l").out.trim(), "3");
}

#[test]
fn each_run_gets_the_next_numbered_folder() {
    let scene = Scene::new();
    scene.ok("clreplay capture -- cases plain");
    scene.ok("clreplay capture -- cases include_dir").says("clreplay validate captures/002");
}

#[test]
fn a_folder_with_captures_needs_force() {
    let scene = Scene::new();
    scene.ok("clreplay capture -- cases plain");
    scene.exits(2, "clreplay capture -o captures -- cases plain").says("--force");
    scene.ok("clreplay validate captures").says("1 identical");
}

#[test]
fn force_removes_nothing_if_the_application_is_not_found() {
    let scene = earlier_runs();
    scene.exits(2, "clreplay capture -o captures --force -- ./absent");
    scene.ok("clreplay validate captures").says("2 identical");
    assert_the_users_files_remain(&scene);
}

#[test]
fn force_removes_nothing_if_nothing_is_captured() {
    let scene = earlier_runs();
    scene.exits(4, "clreplay capture -o captures --force -k typo -- cases plain").says("were not replaced");
    scene.ok("clreplay validate captures").says("2 identical");
    assert_the_users_files_remain(&scene);
}

#[test]
fn force_replaces_captures_and_spares_other_files() {
    let scene = earlier_runs();
    scene.ok("clreplay capture -o captures --force -- cases plain");
    scene.ok("clreplay validate captures").says("1 identical");
    assert_the_users_files_remain(&scene);
    assert_eq!(scene.names_in("captures/002/0000-target"), ["notes.txt"]);
}

fn three_ranks() -> Scene {
    let scene = Scene::new();
    for rank in 0..3 {
        scene.ok(&format!("PMI_RANK={rank} clreplay capture -o c -- cases plain"));
    }
    scene
}

#[test]
fn a_launcher_for_each_rank_shares_the_folder() {
    assert_eq!(three_ranks().names_in("c"), ["rank0-0000-target", "rank1-0000-target", "rank2-0000-target"]);
}

#[test]
fn a_rank_does_not_overwrite_its_own_captures() {
    three_ranks().exits(2, "PMI_RANK=1 clreplay capture -o c -- cases plain").says("--force");
}

#[test]
fn a_dispatchs_own_folder_is_no_output_folder() {
    let scene = Scene::with_case("cases plain");
    let dispatch = format!("c/{}", scene.names_in("c").iter().find(|name| name.ends_with("target")).unwrap());
    let before = scene.names_in(&dispatch);
    for flag in ["--force", "--update"] {
        scene.exits(2, &format!("clreplay capture -o {dispatch} {flag} -- cases plain")).says("dispatch's own folder");
    }
    assert_eq!(scene.names_in(&dispatch), before);
}
