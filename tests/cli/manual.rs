//! The commands of the README and the docs run as they are printed.

use crate::support::{ROOT, Runtime, Scene, check_each};
use std::fs;

/// A `$ ` line of a `console` block.
struct Step {
    line: String,
    /// What the page shows below the line. `...` stands for anything.
    shown: String,
}

impl Step {
    fn parse(text: &str) -> Self {
        let joined = text.replace("\\\n", " ");
        let (line, shown) = joined.split_once('\n').unwrap_or((&joined, ""));
        Self { line: line.into(), shown: shown.into() }
    }

    /// The exit code of the line: 0, unless the page shows `# exit N`.
    fn exit_code(&self) -> i32 {
        match self.line.split_once("# exit ") {
            Some((_, code)) => code.parse().unwrap(),
            None => 0,
        }
    }

    /// The pieces of text that the output must have.
    fn pieces(&self) -> impl Iterator<Item = &str> {
        self.shown.lines().flat_map(|line| line.split("...")).map(str::trim).filter(|piece| !piece.is_empty())
    }
}

fn steps_of(page: &str, heading: &str) -> Vec<Step> {
    let text = fs::read_to_string(format!("{ROOT}/{page}")).unwrap();
    let (_, after_the_heading) = text.split_once(heading).unwrap();
    let section = after_the_heading.split("\n## ").next().unwrap();

    let blocks = section.split("```console").skip(1).map(|rest| rest.split("```").next().unwrap());
    blocks.flat_map(|block| block.split("\n$ ").skip(1)).map(Step::parse).collect()
}

/// Runs the steps of one section of a page, and checks that each ends and prints as the page shows.
fn follow(page: &str, heading: &str) -> Scene {
    follow_in(Scene::new(), page, heading)
}

fn follow_in(scene: Scene, page: &str, heading: &str) -> Scene {
    let steps = steps_of(page, heading);
    assert!(!steps.is_empty());

    scene.ok("mkdir tests && cp -r $ROOT/examples . && cp -r $ROOT/tests/apps tests");
    for step in steps {
        let outcome = scene.exits(step.exit_code(), &step.line);
        for piece in step.pieces() {
            outcome.says(piece);
        }
    }
    scene
}

#[test]
fn readme() {
    follow("README.md", "## Use");
}

/// `.ci/run` runs the README's `make` and `cargo` commands in full. This is the demo without its build.
#[test]
fn demo() {
    Scene::new().ok("make -C $ROOT demo CLREPLAY=$(command -v clreplay) DEMO=$PWD/demo").says("1 identical");
}

#[test]
fn gate_in_ci() {
    follow("docs/ci.md", "## An example");
}

#[test]
fn from_a_difference_to_its_cause() {
    follow("docs/checking.md", "## An example");
}

#[test]
fn a_stronger_baseline() {
    follow("docs/coverage.md", "## An example");
}

#[test]
fn a_real_miscompile_becomes_a_bug_report() {
    let intel = need!(Runtime::intel(), "Intel's CPU runtime");
    let scene = follow_in(Scene::on(&[Runtime::pocl(), intel]), "docs/reducing.md", "## An example");

    let source = scene.read("small/0000-transform/kernel.cl");
    assert!(source.lines().count() <= 12 && !source.contains("energ"), "{source}");
    scene.ok("clreplay check small && clreplay validate small --device portable");
    scene.exits(1, "clreplay validate small --tolerance auto");
    scene.switch_to(&[Runtime::pocl()]);
    scene.ok("report/*/replay").says("PASS");
}

#[test]
fn multiply_and_accumulate() {
    follow("docs/kernels.md", "## Example: multiply and accumulate");
}

#[test]
fn block_sum() {
    follow("docs/kernels.md", "## Example: a block sum");
}

const CHECK_MANDELBROT: &str = "
from PIL import Image
rgb = np.load('arrays/0000-mandelbrot/arg0.after.npy')
assert rgb.shape == (2400, 3200, 3)
assert rgb.dtype == np.float32
assert not rgb[1200, 2240].any()
assert rgb[0, 0].all()
assert 1.5 < (rgb.sum(axis=2) == 0).sum() / 1e6 < 1.6, 'the area of the set'
assert abs(np.asarray(Image.open('pictures/0000-mandelbrot/arg0.after.png')) - 255 * rgb).max() < 0.51
";

#[test]
fn mandelbrot() {
    follow("docs/kernels.md", "## Example: the Mandelbrot set").python(CHECK_MANDELBROT);
}

#[test]
fn walk_through_on_clblast() {
    follow("docs/kernels.md", "## A walk-through");
}

/// The commands that `--help` lists, without `help` itself.
fn commands(scene: &Scene) -> Vec<String> {
    let help = scene.ok("clreplay --help").out;
    let (_, list) = help.split_once("Commands:\n").unwrap();
    let lines = list.lines().take_while(|line| !line.is_empty());

    // A description that is wrapped goes on with a deeper indentation.
    let names = lines.filter(|line| !line.starts_with("   ")).filter_map(|line| line.split_whitespace().next());
    names.filter(|name| *name != "help").map(String::from).collect()
}

#[test]
fn every_command_has_an_example() {
    let scene = Scene::on(&[]);
    check_each(commands(&scene), |command| {
        scene.ok(&format!("clreplay {command} --help")).says(&format!("  clreplay {command} "));
    });
}

#[test]
fn every_command_has_completions() {
    let scene = Scene::on(&[]);
    let script = scene.ok("clreplay completions bash");
    check_each(commands(&scene), |command| {
        script.says(&format!("clreplay,{command})"));
    });
}
