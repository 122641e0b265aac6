//! JUnit, GitHub and HTML, and what becomes of hostile names in them.

use crate::gate::{BLUR, project};
use crate::support::{Scene, tool};

const GITHUB: &str = "GITHUB_ACTIONS=true GITHUB_STEP_SUMMARY=summary.md GITHUB_WORKSPACE=$PWD";
const CHROMIUM: &str = "timeout 120 chromium --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync --user-data-dir=$PWD/browser $([ $(id -u) != 0 ] || echo --no-sandbox)";

#[test]
fn a_failure_shows_in_every_report() {
    let scene = project();
    scene.edit(BLUR, "src[i] > level", "src[i] < level");
    let line = format!("{GITHUB} clreplay validate baseline --device cpu --junit out/r.xml --html out/r.html");
    scene.exits(1, &line).says("::error file=kernels/blur.cl,title=different threshold");
    assert!(scene.read("summary.md").contains("| different | threshold | baseline/0001-threshold |"));
    scene.python("import xml.etree.ElementTree as xml\nsuite = xml.parse('out/r.xml').getroot()\n\
        assert (suite.get('tests'), suite.get('failures')) == ('2', '1')\nassert 'mask[0]' in suite.find('.//failure').text");
    let page = scene.read("out/r.html");
    assert!(page.find("<b>threshold").unwrap() < page.find("<b>blur").unwrap());
    scene.exits(1, &format!("{line} --json")).json();
    scene.exits(2, &format!("clreplay validate baseline --html {BLUR}")).says("not overwritten");
}

#[test]
fn the_page_opens_in_a_browser_with_its_pictures() {
    need!(tool("chromium"), "Chromium");
    let scene = project();
    scene.edit(BLUR, "dx <= RADIUS", "dx < RADIUS");
    scene.exits(1, "clreplay validate baseline --html r.html");
    let page = scene.ok(&format!("{CHROMIUM} --dump-dom file://$PWD/r.html"));
    page.says("Histogram of the errors").says("Map of the errors").omits("<script").omits("src=\"http");
    assert_eq!(page.out.matches("src=\"data:image/png;base64,").count(), 3);
    scene.ok(&format!("{CHROMIUM} --window-size=1100,900 --screenshot=shot.png file://$PWD/r.html"));
    // The difference picture is red, and no other part of the page has as much of that.
    scene.python(
        "from PIL import Image\nshot = np.asarray(Image.open('shot.png').convert('RGB')).astype(int)\n\
        assert ((shot[..., 0] > 100) & (shot[..., 1] < 70) & (shot[..., 1] == shot[..., 2])).sum() > 30000",
    );
}

#[test]
fn names_and_logs_from_a_capture_stay_text() {
    let scene = Scene::with_case("cases plain");
    let hostile = r#"<img src=x>\u001b[2J\u009b\n::error::x ##[error]*/ \" ]]> ../../y"#;
    scene.edit("c/0000-target/capture.json", "\"name\": \"out\"", &format!("\"name\": \"{hostile}\""));
    scene.ok("clreplay export c --format c -o x && make -s -C x/* CFLAGS='-Wall -Werror' && x/*/replay");
    scene.edit("c/0000-target/kernel.cl", "+ i", "- i");
    scene.ok("cp -r c/0000-target c/named && cp -r c/0000-target c/logged");
    scene.edit("c/named/capture.json", "\"kernel\": \"target\"", &format!("\"kernel\": \"{hostile}\""));
    scene.write("c/logged/kernel.cl", "#error <img src=x>\x1b[2J\n");
    let shown =
        scene.exits(3, &format!("clreplay inspect c; {GITHUB} clreplay validate c --junit r.xml --html r.html")).out;
    assert!(
        !shown.contains(['\x1b', '\u{9b}'])
            && !shown.contains("##[")
            && !shown.lines().any(|line| line.trim().starts_with("::error::"))
    );
    assert!(["r.html", "r.xml", "summary.md"].iter().all(|report| !scene.read(report).contains("<img src=x")));
    scene.python("import xml.etree.ElementTree as xml\nassert len(xml.parse('r.xml').findall('.//testcase')) == 3");
    scene.ok(
        "clreplay export c/named --format raw -o deep/er && test $(find deep -name '*.bin' | wc -l) = 4 && test ! -e y",
    );
}
