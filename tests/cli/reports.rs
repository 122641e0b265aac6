//! JUnit, GitHub and HTML, and what becomes of hostile names in them.

use crate::gate::{BLUR, project};
use crate::support::{Outcome, Scene, check_each, tool};

const GITHUB: &str = "GITHUB_ACTIONS=true GITHUB_STEP_SUMMARY=summary.md GITHUB_WORKSPACE=$PWD";
const CHROMIUM: &str = "timeout 120 chromium --headless --disable-gpu --disable-quic --no-first-run \
    --disable-background-networking --disable-component-update --disable-sync --user-data-dir=$PWD/browser \
    $([ $(id -u) != 0 ] || echo --no-sandbox)";

/// The example project, whose second kernel is wrong.
fn failing_project() -> Scene {
    let scene = project();
    scene.edit(BLUR, "src[i] > level", "src[i] < level");
    scene
}

#[track_caller]
fn write_every_report(scene: &Scene, flags: &str) -> Outcome {
    let validate = "clreplay validate baseline --device cpu --junit out/r.xml --html out/r.html";
    scene.exits(1, &format!("{GITHUB} {validate} {flags}"))
}

#[test]
fn a_failure_shows_on_github() {
    let scene = failing_project();
    write_every_report(&scene, "").says("::error file=kernels/blur.cl,title=different threshold");
    assert!(scene.read("summary.md").contains("| different | threshold | baseline/0001-threshold |"));
}

const CHECK_JUNIT: &str = "
import xml.etree.ElementTree as xml
suite = xml.parse('out/r.xml').getroot()
assert suite.get('tests') == '2'
assert suite.get('failures') == '1'
assert 'mask[0]' in suite.find('.//failure').text
";

#[test]
fn a_failure_shows_in_junit() {
    let scene = failing_project();
    write_every_report(&scene, "");
    scene.python(CHECK_JUNIT);
}

#[test]
fn a_failure_comes_first_on_the_page() {
    let scene = failing_project();
    write_every_report(&scene, "");

    let page = scene.read("out/r.html");
    assert!(page.find("<b>threshold").unwrap() < page.find("<b>blur").unwrap());
}

#[test]
fn a_second_run_replaces_the_reports_and_prints_only_its_json() {
    let scene = failing_project();
    write_every_report(&scene, "");
    assert_eq!(write_every_report(&scene, "--json").each("kernel"), ["blur", "threshold"]);
}

#[test]
fn a_file_that_is_no_report_is_not_overwritten() {
    let scene = failing_project();
    let source = scene.read(BLUR);
    scene.exits(2, &format!("clreplay validate baseline --html {BLUR}")).says("not overwritten");
    assert_eq!(scene.read(BLUR), source);
}

/// A page `r.html` about a buffer that has a shape, and so gets pictures.
fn page_with_pictures() -> Scene {
    let scene = project();
    scene.edit(BLUR, "dx <= RADIUS", "dx < RADIUS");
    scene.exits(1, "clreplay validate baseline --html r.html");
    scene
}

#[test]
fn the_page_opens_in_a_browser_and_needs_nothing_else() {
    need!(tool("chromium"), "Chromium");
    let page = page_with_pictures().ok(&format!("{CHROMIUM} --dump-dom file://$PWD/r.html"));
    page.says("Histogram of the errors").says("Map of the errors").omits("<script").omits("src=\"http");
    assert_eq!(page.out.matches("src=\"data:image/png;base64,").count(), 3);
}

/// The difference picture is red, and no other part of the page has as much of that.
const CHECK_SCREENSHOT: &str = "
from PIL import Image
shot = np.asarray(Image.open('shot.png').convert('RGB')).astype(int)
assert ((shot[..., 0] > 100) & (shot[..., 1] < 70) & (shot[..., 1] == shot[..., 2])).sum() > 30000
";

#[test]
fn a_browser_shows_the_pictures() {
    need!(tool("chromium"), "Chromium");
    let scene = page_with_pictures();
    scene.ok(&format!("{CHROMIUM} --window-size=1100,900 --screenshot=shot.png file://$PWD/r.html"));
    scene.python(CHECK_SCREENSHOT);
}

/// A JSON string's content that is markup to a browser, a terminal, GitHub, C and XML, and a path too.
const HOSTILE: &str = r#"<img src=x>\u001b[2J\u009b\n::error::x ##[error]*/ \" ]]> ../../y"#;

fn hostile_argument_name() -> Scene {
    let scene = Scene::with_case("cases plain");
    scene.edit("c/0000-target/capture.json", "\"name\": \"out\"", &format!("\"name\": \"{HOSTILE}\""));
    scene
}

/// Three failing captures: one with a hostile argument name, `named` with such a kernel name too, and `logged` with
/// such a build log.
fn hostile_captures() -> Scene {
    let scene = hostile_argument_name();
    scene.edit("c/0000-target/kernel.cl", "+ i", "- i");
    scene.ok("cp -r c/0000-target c/named && cp -r c/0000-target c/logged");
    scene.edit("c/named/capture.json", "\"kernel\": \"target\"", &format!("\"kernel\": \"{HOSTILE}\""));
    scene.write("c/logged/kernel.cl", "#error <img src=x>\x1b[2J\n");
    scene
}

#[track_caller]
fn report_on_hostile_captures(scene: &Scene) -> Outcome {
    scene.exits(3, &format!("{GITHUB} clreplay validate c --junit r.xml --html r.html"))
}

#[test]
fn a_hostile_name_stays_text_in_the_c_export() {
    let scene = hostile_argument_name();
    scene.ok("clreplay export c --format c -o x && make -s -C x/* CFLAGS='-Wall -Werror' && x/*/replay");
}

#[test]
fn hostile_names_and_logs_stay_text_in_a_terminal_and_on_github() {
    let scene = hostile_captures();
    for outcome in [scene.ok("clreplay inspect c"), report_on_hostile_captures(&scene)] {
        let shown = &outcome.out;
        assert!(shown.contains("<img src=x>"), "the name is not shown at all: {outcome}");
        assert!(!shown.contains(['\x1b', '\u{9b}']), "{outcome}");
        assert!(!shown.contains("##["), "{outcome}");
        assert!(!shown.lines().any(|line| line.trim().starts_with("::error::")), "{outcome}");
    }
}

#[test]
fn hostile_names_and_logs_stay_text_in_report_files() {
    let scene = hostile_captures();
    report_on_hostile_captures(&scene);
    check_each(["r.html", "r.xml", "summary.md"], |report| assert!(!scene.read(report).contains("<img src=x")));
    scene.python("import xml.etree.ElementTree as xml\nassert len(xml.parse('r.xml').findall('.//testcase')) == 3");
}

#[test]
fn a_hostile_name_leads_no_export_out_of_its_folder() {
    let scene = hostile_captures();
    scene.ok("clreplay export c/named --format raw -o deep/er");
    scene.ok("test $(find deep -name '*.bin' | wc -l) = 4");
    assert!(!scene.path("y").exists());
}

#[test]
fn a_page_stays_under_10_mb_and_says_what_it_leaves_out() {
    // Noise makes pictures that do not compress.
    let source = "kernel void k(global uint *x) {
        uint v = get_global_id(0) * 2654435761u; v ^= v >> 15; x[get_global_id(0)] = v * v * 0x85ebca6bu + v; }";
    let scene = Scene::with_kernel(source, "--global 65536 --arg x=zeros:65536");
    scene.edit("c/0000-k/kernel.cl", "+ v;", "^ v;");
    scene.ok("for copy in $(seq 39); do cp -r c/0000-k c/copy$copy; done");
    scene.exits(1, "clreplay validate c --type 'x=uchar4[256][256]' --html page.html");

    let page = scene.read("page.html");
    let pictured = page.matches("alt=\"Difference\"").count();
    assert!(page.len() < 10_000_000 && pictured > 0);
    assert_eq!(page.matches("<details open>").count(), 40);
    assert_eq!(page.matches("First places").count(), 40);
    assert!(page.contains(&format!("the charts and pictures of {0} dispatches ({0} failing)", 40 - pictured)));
}
