//! What it costs to count a small kernel's lines, and to try 200 of its mutants.

use crate::runner::{COLD, Runner, Step};

const KERNEL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/workloads/mutants.cl");
const LAUNCH: &str = "--global 128,64 --local 64,1 --arg in=range:1..8192 --arg out=zeros:8192 --arg sums=zeros:128 \
                      --arg width=128 --arg height=64";

pub fn measure(runner: &Runner) {
    runner.run(&format!("clreplay run '{KERNEL}' {LAUNCH} -o small"));
    let mutants = runner.run("clreplay coverage small --mutants").output;
    assert!(mutants.contains("mutants: 200 of"), "{mutants}");

    let mut steps = [
        Step::new("validate", format!("{COLD} clreplay validate small")),
        Step::new("coverage", format!("{COLD} clreplay coverage small")),
        Step::new("200 mutants", format!("{COLD} clreplay coverage small --mutants")),
        Step::new("200 mutants under auto", format!("{COLD} clreplay coverage small --mutants --tolerance auto")),
    ];
    runner.interleave(&mut steps);

    println!("\ncoverage of a small kernel, cold");
    for step in &steps {
        println!("  {:24} {:5.2} s, {:4.1} times", step.name, step.seconds(), step.seconds() / steps[0].seconds());
    }
}
