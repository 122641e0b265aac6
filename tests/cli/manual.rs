//! The commands of the README and the docs run as they are printed.

use crate::support::{ROOT, Scene};

/// Runs each `$ ` line of a page's `console` blocks. What the page shows below it must be in its output; `...` stands
/// for anything. A command fails the test unless the page shows its `# exit N`.
fn follow(page: &str, section: &str) -> Scene {
    let (scene, text) = (Scene::new(), std::fs::read_to_string(format!("{ROOT}/{page}")).unwrap());
    scene.ok("mkdir tests && cp -r $ROOT/examples . && cp -r $ROOT/tests/apps tests");
    let section = text.split_once(section).unwrap().1.split("\n## ").next().unwrap();
    let blocks = section.split("```console").skip(1).map(|block| block.split("```").next().unwrap());
    let steps: Vec<_> =
        blocks.flat_map(|block| block.split("\n$ ").skip(1)).map(|step| step.replace("\\\n", " ") + "\n").collect();
    assert!(!steps.is_empty());
    for (line, shown) in steps.iter().map(|step| step.split_once('\n').unwrap()) {
        let outcome = scene.exits(line.split_once("# exit ").map_or(0, |(_, code)| code.parse().unwrap()), line);
        shown.lines().flat_map(|line| line.split("...")).for_each(|piece| _ = outcome.says(piece.trim()));
    }
    scene
}

/// `.ci/run` runs the README's `make` and `cargo` commands in full. This is the demo without its build.
#[test]
fn readme() {
    follow("README.md", "## Use")
        .ok("make -C $ROOT demo CLREPLAY=$(command -v clreplay) DEMO=$PWD/demo")
        .says("1 identical");
}

#[test]
fn multiply_and_accumulate() {
    follow("docs/kernels.md", "## Example: multiply and accumulate");
}

#[test]
fn block_sum() {
    follow("docs/kernels.md", "## Example: a block sum");
}

#[test]
fn mandelbrot() {
    follow("docs/kernels.md", "## Example: the Mandelbrot set").python(
        "from PIL import Image\nrgb = np.load('arrays/0000-mandelbrot/arg0.after.npy')\n\
        assert rgb.shape == (2400, 3200, 3) and rgb.dtype == np.float32 and not rgb[1200, 2240].any() and rgb[0, 0].all()\n\
        assert 1.5 < (rgb.sum(axis=2) == 0).sum() / 1e6 < 1.6, 'the area of the set'\n\
        assert abs(np.asarray(Image.open('pictures/0000-mandelbrot/arg0.after.png')) - 255 * rgb).max() < 0.51",
    );
}

#[test]
fn walk_through_on_clblast() {
    follow("docs/kernels.md", "## A walk-through");
}

#[test]
fn every_command_has_an_example_and_completions() {
    let scene = Scene::new();
    let help = scene.ok("clreplay --help").out;
    let listed = help.split_once("Commands:\n").unwrap().1.lines().take_while(|line| !line.is_empty());
    let commands = listed.filter(|line| !line.starts_with("   ")).filter_map(|line| line.split_whitespace().next());
    for command in commands.filter(|command| *command != "help") {
        scene.ok(&format!("clreplay {command} --help")).says(&format!("  clreplay {command} "));
        scene.ok("clreplay completions bash").says(command);
    }
}
