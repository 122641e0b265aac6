//! Links, neighbours, and the ways to a `clreplay.toml`: no dispatch and no rule is dropped in silence.

use crate::gate::{GATE, changed_project, project};
use crate::intel_dumps::with_dumps;
use crate::support::{Scene, check_each};
use serde_json::json;

const VALIDATE: &str = "clreplay validate --device cpu";

/// The project in `p`, with a kernel that has changed. Its baseline is a link into `store`.
fn with_stored_baseline() -> Scene {
    let scene = changed_project();
    scene.ok("mkdir p store && mv baseline store && mv kernels clreplay.toml p && ln -s ../store/baseline p");
    scene
}

#[test]
fn the_configuration_above_the_typed_path_applies_however_that_is_spelt() {
    let scene = with_stored_baseline();
    let ways = [
        (".", "p/baseline"),
        (".", "."),
        (".", "store p"),
        ("p", "$PWD/baseline/0000-blur/capture.json"),
        ("p/kernels", "../baseline"),
        ("p/baseline", "."),
        ("p/baseline", "../baseline"),
        ("p/baseline/0001-threshold", ".."),
    ];
    check_each(ways, |(folder, paths)| {
        scene.exits(1, &format!("cd {folder} && {VALIDATE} -k blur {paths}")).says("blur.cl");
    });
}

#[test]
fn the_configuration_above_any_links_target_applies_where_the_path_has_none() {
    let scene = with_stored_baseline();
    scene.ok("mkdir p/tests && mv p/baseline p/old && ln -s ../../store/baseline p/tests && ln -s p/tests shortcut");
    check_each([(".", "shortcut/baseline"), ("shortcut", "baseline"), (".", "shortcut/../old")], |(folder, path)| {
        scene.exits(1, &format!("cd {folder} && {VALIDATE} -k blur {path}"));
    });
}

#[test]
fn a_rule_for_another_linked_capture_is_no_mistake() {
    let scene = with_stored_baseline();
    scene.write("p/clreplay.toml", "[[kernel]]\nname = 'blur'\nsource = 'kernels/blur.cl'");
    scene.ok(&format!("{VALIDATE} --strict p/baseline/0001-threshold"));
}

#[test]
fn a_source_that_gives_way_to_the_typed_paths_configuration_is_a_warning() {
    let scene = changed_project();
    scene.ok(
        "mkdir p q && mv baseline kernels clreplay.toml p && ln -s ../p/baseline q && echo ulp=0 > q/clreplay.toml",
    );

    let report = scene.exits(1, &format!("{VALIDATE} --strict --json q"));
    assert_eq!(report.each("config"), ["q/clreplay.toml"; 2]);
    assert_eq!(report.json()["warning_names"], json!(["shadowed_config"]));
}

#[test]
fn a_capture_that_is_reached_under_two_configurations_is_refused() {
    let scene = with_stored_baseline();
    scene.ok("cp -a p q");
    scene.exits(2, &format!("{VALIDATE} p q")).says("both p/clreplay.toml and q/clreplay.toml");
}

#[test]
fn a_configuration_that_cannot_be_read_or_is_misspelt_fails_the_run() {
    let replacements =
        ["ln -s gone clreplay.toml", "mkdir clreplay.toml", "touch CLreplay.toml", "touch clreplay.toml.txt"];
    check_each(replacements, |replace| {
        let scene = project();
        scene.ok(&format!("rm clreplay.toml && {replace}"));
        scene.exits(2, GATE).says("replay.toml");
        scene.ok("clreplay inspect baseline --no-config");
    });
}

/// The changed project, where the dispatch that differs is a link to `real`.
fn with_linked_dispatch() -> Scene {
    let scene = changed_project();
    scene.ok("cp -r baseline copy && mv baseline/0000-blur real && ln -s ../real baseline/0000-blur");
    scene
}

#[test]
fn a_linked_dispatch_is_validated_once() {
    let scene = with_linked_dispatch();
    scene.ok("ln -s ../real baseline/again && ln -s . baseline/loop");

    let report = scene.exits(1, &format!("{GATE} --json"));
    assert_eq!(report.each("verdict"), ["different", "identical"]);
    assert_eq!(report.json()["warnings"], json!([]));
}

#[test]
fn commands_that_only_read_follow_links() {
    let scene = with_linked_dispatch();
    let commands = ["inspect baseline", "diff baseline copy", "export baseline -f raw -o x", "import baseline -o y"];
    check_each(commands, |command| {
        scene.ok(&format!("clreplay {command}")).says("0000-blur");
    });
}

#[test]
fn accept_changes_a_linked_dispatch_where_it_is() {
    let scene = with_linked_dispatch();
    scene.ok("clreplay accept baseline --device cpu");
    assert!(scene.path("baseline/0000-blur").is_symlink());
    assert!(scene.read("real/kernel.cl").contains("dx < RADIUS"));
}

#[test]
fn force_removes_nothing_through_a_link() {
    let scene = with_linked_dispatch();
    scene.attempt("clreplay capture --force -k target -o baseline -- cases plain");
    scene.ok("diff -r real copy/0000-blur");
}

#[test]
fn a_link_that_leads_nowhere_fails_every_command() {
    let scene = with_linked_dispatch();
    scene.ok("rm -r real");
    let commands = ["validate", "diff copy", "accept", "bench", "tune", "inspect", "export -f raw -o x", "import -o y"];
    check_each(commands, |command| {
        scene.exits(2, &format!("clreplay {command} baseline")).says("baseline/0000-blur: is a link to ../real");
    });
}

#[test]
fn a_folder_that_cannot_be_read_fails_the_run() {
    // Without its capabilities, root is held to a folder's permissions too.
    const AS_A_USER: &str = "$([ $(id -u) != 0 ] || echo setpriv --bounding-set=-all --inh-caps=-all)";
    let scene = project();
    scene.ok("chmod 0 baseline/0000-blur");
    let outcome = scene.attempt(&format!("{AS_A_USER} {GATE}"));
    scene.ok("chmod 755 baseline/0000-blur");

    assert_eq!(outcome.code, 2, "{outcome}");
    outcome.says("baseline/0000-blur: cannot be searched");
}

#[test]
fn a_dispatch_that_has_lost_its_manifest_and_its_mark_fails_the_run() {
    let scene = with_linked_dispatch();
    scene.ok("rm real/capture.json real/.gitattributes");
    scene.exits(2, GATE).says("capture.json: is missing");
}

#[test]
fn what_other_programs_add_to_captures_and_dumps_changes_nothing() {
    const LITTER: &str = r#"
        for file in $(find c -type f); do printf '\0\5\26\7' > $(dirname $file)/._$(basename $file); done
        for folder in $(find c -type d); do
            touch $folder/.DS_Store $folder/Thumbs.db $folder/desktop.ini $folder/kernel.cl~ $folder/.gitkeep
            ln -s user@host.1 $folder/.#kernel.cl
        done
        mkdir -p c/notes/data c/__MACOSX/Enqueue_0_target"#;
    let scene = with_dumps();
    scene.ok("mkdir c && mv complete/plain c && clreplay import c/plain -o c/ours");
    scene.ok(LITTER);
    assert_eq!(scene.ok("clreplay validate c --strict --json").each("verdict"), ["identical"; 2]);
}
