//! A result arrives whole and under names of its own, or the run fails and leaves nothing green behind.

use crate::gate::{GATE, project};
use crate::support::{Running, Scene, check_each};

const REPORTS: &str = "--junit r.xml --html r.html";

/// The example project, with the reports of a run that passed.
fn with_green_reports() -> Scene {
    let scene = project();
    scene.ok(&format!("{GATE} {REPORTS}"));
    scene
}

#[track_caller]
fn assert_reports_say(scene: &Scene, cause: &str) {
    let junit = scene.read("r.xml");
    assert!(junit.contains("<error") && junit.contains(cause), "{junit}");
    let page = scene.read("r.html");
    assert!(page.contains(">failed<") && page.contains(cause), "{page}");
}

#[test]
fn a_full_standard_output_fails_every_command() {
    let scene = project();
    let commands = [
        "validate baseline",
        "validate baseline --json",
        "diff baseline baseline",
        "inspect baseline",
        "bench baseline -k blur --runs 1 --json",
        "export baseline -f raw -o x",
        "devices",
        "completions bash",
        "--version",
    ];
    check_each(commands, |command| {
        scene.exits(2, &format!("clreplay {command} > /dev/full")).says("standard output: cannot write the result");
    });
}

#[test]
fn capture_fails_if_the_result_of_its_validation_is_lost() {
    Scene::new().exits(2, "clreplay capture --validate -o c -- cases plain 2> /dev/full");
}

#[test]
fn a_reader_that_has_gone_changes_no_status() {
    let scene = project();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert!(scene.command(GATE).stdout(writer).status().unwrap().success());
}

#[test]
fn a_run_that_has_no_result_leaves_no_green_report() {
    let scene = with_green_reports();
    scene.ok("mkdir green && cp r.* green && echo 'ulp = x' > broken.toml");
    let cases = [
        ("clreplay validate baseline --config broken.toml", "broken.toml"),
        ("clreplay validate absent", "absent"),
        ("clreplay diff baseline absent", "absent"),
        ("clreplay validate baseline --ulp many", "many"),
        ("clreplay valdate baseline", "valdate"),
        ("> /dev/full clreplay validate baseline", "standard output"),
        ("GITHUB_STEP_SUMMARY=/dev/full clreplay validate baseline", "step summary"),
    ];
    for (line, cause) in cases {
        scene.exits(2, &format!("cp green/* . && {line} --junit r.xml --html=r.html"));
        assert_reports_say(&scene, cause);
    }
}

#[test]
fn a_report_that_cannot_be_written_withdraws_the_other() {
    let scene = with_green_reports();
    scene.exits(2, &format!("{GATE} --junit r.xml --html /dev/full")).says("cannot write the report");
    assert!(scene.read("r.xml").contains("<error"));
}

#[test]
fn a_kill_leaves_no_green_report() {
    let scene = with_green_reports();
    let running = Running::start(&scene, &format!("{GATE} --repeat 4000000000 {REPORTS}"));
    running.first_descendant();
    running.kill();
    running.finish();
    assert_reports_say(&scene, "has not finished");
}

#[test]
fn asking_for_help_leaves_the_reports_alone() {
    let scene = with_green_reports();
    scene.ok(&format!("{GATE} {REPORTS} --help"));
    assert!(scene.read("r.html").contains(">passed<"));
}

#[test]
fn a_failure_destroys_no_file_that_only_mentions_a_report() {
    const NOTES: &str = "Look for <testsuites name=\"clreplay\" in it.\n";
    let scene = project();
    scene.write("notes", NOTES);
    for flags in ["", "--ulp many", "--config absent"] {
        scene.exits(2, &format!("{GATE} --junit notes {flags}"));
        assert_eq!(scene.read("notes"), NOTES);
    }
}

#[test]
fn two_spellings_of_one_file_are_refused() {
    project().exits(2, &format!("{GATE} --junit r --html ./r")).says("the same file");
}

#[test]
fn equal_devices_are_told_apart_in_every_report() {
    let scene = project();
    let setting = "POCL_DEVICES='pthread pthread' GITHUB_STEP_SUMMARY=summary.md";
    let outcome = scene.ok(&format!("{setting} clreplay validate baseline/0000-blur --device all {REPORTS}"));

    outcome.says("device: 1: ");
    for index in 0..2 {
        assert!(scene.read("r.xml").contains(&format!("classname=\"{index}: ")));
        assert!(scene.read("r.html").contains(&format!(" on {index}: ")));
        assert!(scene.read("summary.md").contains(&format!("0000-blur | {index}: ")));
    }
}

const CHECK_NAMES: &str = "
import xml.etree.ElementTree as xml
cases = xml.parse('r.xml').findall('.//testcase')
assert len({(case.get('classname'), case.get('name')) for case in cases}) == len(cases) == 8
";

#[test]
fn cases_keep_distinct_names_when_a_device_is_named_twice_and_paths_read_alike() {
    let scene = project();
    scene.ok(r"mkdir c && cp -r baseline c/$(printf '\376') && cp -r baseline c/$(printf '\377')");
    scene.ok("clreplay validate c --device 0 --device cpu --junit r.xml");
    scene.python(CHECK_NAMES);
}

/// A name that is a command to a terminal, to GitHub and to Azure, as `printf` takes it.
const COMMANDS: &str = r"\033]0;x\007\302\233\r::error::a\n  ::error::b ##[error]c ##vso[task.d]";

#[track_caller]
fn assert_only_text(text: &str) {
    assert!(text.contains("task.d"), "the text is not shown at all: {text}");
    assert!(!text.contains(['\x1b', '\x07', '\u{9b}', '\r']), "{text}");
    assert!(!text.contains("##[") && !text.contains("##vso["), "{text}");
    assert!(!text.lines().any(|line| line.trim().starts_with("::error::")), "{text}");
}

#[test]
fn a_path_stays_text_in_every_output() {
    let scene = project();
    scene.ok(&format!("mkdir c && mv baseline/0000-blur \"c/$(printf '{COMMANDS}')\" && rm clreplay.toml"));
    let commands = [
        "validate c --html r.html",
        "validate c --json",
        "inspect c",
        "inspect c --json",
        "bench c --runs 1",
        "accept c",
        "validate c/*/kernel.cl",
        "devices c/*",
    ];
    check_each(commands, |command| {
        let outcome = scene.attempt(&format!("GITHUB_ACTIONS=true clreplay {command}"));
        assert_only_text(&(outcome.out + &outcome.err));
    });
    assert_only_text(&scene.read("r.html"));
}

#[test]
fn what_a_kernel_prints_stays_text() {
    let scene = Scene::new();
    scene.write("k.cl", format!("kernel void k(global int *a) {{ a[0] = 1; printf(\"{COMMANDS}\"); }}"));
    for command in ["run k.cl --global 1 --arg a=0 -o c", "validate c", "accept c", "bench c --runs 1"] {
        let outcome = scene.ok(&format!("GITHUB_ACTIONS=true clreplay {command}"));
        assert_only_text(&(outcome.out + &outcome.err));
    }
}

#[test]
fn a_report_goes_whole_to_a_stream_that_leads_into_a_file() {
    let scene = Scene::with_case("cases plain");
    let streams = ["/dev/stdout > out", "/dev/stderr 2> out", "/dev/fd/3 3> out", "/dev/fd/3 > out 3>&1", "out > out"];
    check_each([("--junit", "</testsuites>"), ("--html", "</html>")], |(flag, end)| {
        for stream in streams {
            scene.ok(&format!("clreplay validate c {flag} {stream}"));
            let report = scene.read("out");
            assert!(report.starts_with('<') && report.trim_end().ends_with(end), "{stream}: {report}");
            assert!(!report.contains("has not finished"), "{stream}: {report}");
        }
    });
}

#[test]
fn a_report_on_a_stream_spares_the_log_that_it_leads_into() {
    let scene = Scene::with_case("cases plain");
    scene.ok("echo mine > log && clreplay validate c --junit /dev/stdout >> log");
    let log = scene.read("log");
    assert!(log.starts_with("mine\n") && log.contains("</testsuites>"), "{log}");
}
