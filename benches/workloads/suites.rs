//! What all cores gain over one, on baselines of real applications.

use crate::runner::{COLD, Runner, Step};
use std::env;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const FROM_DEBIAN: [&str; 4] = ["clblast", "ffmpeg", "opencv", "pyopencl"];
const FROM_PYPI: [&str; 4] = ["clesperanto", "openmm", "reikna", "tinygrad"];

/// `with_projects` adds the applications that `PYTHON` must have.
pub fn measure(runner: &Runner, with_projects: bool) {
    let suite = env::var("SUITE").unwrap_or_else(|_| capture(runner, with_projects));
    compare_jobs(runner, &format!("validate '{suite}'"));
}

/// The other commands that use the pool.
pub fn measure_others(runner: &Runner) {
    let suite = env::var("SUITE").unwrap_or_else(|_| capture(runner, false));
    for command in ["check", "coverage"] {
        compare_jobs(runner, &format!("{command} '{suite}'"));
    }
}

fn capture(runner: &Runner, with_projects: bool) -> String {
    // So that a GPU can replay what a CPU has captured.
    let flags = if with_projects { "--max-group-size 1024" } else { "" };
    let capture_one = |folder: &str, name: &str| {
        runner.run(&format!("clreplay capture --unique {flags} -o suite/{name} -- sh '{ROOT}/{folder}/{name}.sh'"));
    };
    runner.run("rm -rf suite");
    for name in FROM_DEBIAN {
        capture_one("tests/apps", name);
    }
    if with_projects {
        for name in FROM_PYPI {
            capture_one("benches/apps", name);
        }
    }
    "suite".into()
}

fn compare_jobs(runner: &Runner, command: &str) {
    // A capture of another device may differ, and a real kernel may have a fault.
    let line = |flags: &str| format!("{COLD} clreplay {command} {flags} || [ $? = 1 ]");
    let mut steps = [Step::new("-j 1", line("-j 1")), Step::new("all cores", line(""))];
    runner.interleave(&mut steps);

    println!("\n{command}, cold: {}", steps[1].last_output().lines().last().unwrap());
    for step in &steps {
        println!(
            "  {:12} {:6.2} s, {:4.2} times as fast",
            step.name,
            step.seconds(),
            steps[0].seconds() / step.seconds()
        );
    }
}
