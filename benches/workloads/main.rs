//! `make bench`: the corpus's workloads bare, under clreplay, and under Intel's Intercept Layer, in turn.
//!
//! Arguments pick workloads by a part of their names; large ones need the whole name, or `large`. `CLILOADER` names
//! Intel's `cliloader`, and `PYTHON` a Python with pyopencl for its `run.py`. `ROUNDS` is the number of timed rounds.
//! `CLREPLAY` and `CORPUS` name a binary and built programs, for a machine without cargo, and `SUITE` captures, for
//! one without the real applications.

mod applications;
mod calls;
mod comparison;
mod coverage;
mod reduce;
mod runner;
mod scale;
mod suites;

use applications::WORKLOADS;
use runner::Runner;
use std::env;

type Benchmark = (&'static str, fn(&Runner));

const OTHERS: [Benchmark; 10] = [
    ("suites", |runner| suites::measure(runner, false)),
    ("large: projects", |runner| suites::measure(runner, true)),
    ("large: pool", suites::measure_others),
    ("source", scale::source),
    ("threads", scale::threads),
    ("page", scale::page),
    ("calls", calls::measure),
    ("coverage", coverage::measure),
    ("large: reduce", reduce::measure),
    ("compare", |_| comparison::measure()),
];

/// Whether the command line's words ask for the benchmark of this name.
fn is_picked(name: &str, words: &[String]) -> bool {
    match name.strip_prefix("large: ") {
        Some(name) => words.iter().any(|word| word == "large" || word == name),
        None => words.is_empty() || words.iter().any(|word| name.contains(word)),
    }
}

fn main() {
    let words: Vec<String> = env::args().skip(1).filter(|word| !word.starts_with("--")).collect();
    let runner = Runner::from_environment();
    let devices = runner.run("clreplay devices").output;
    println!("device {}, {} rounds", devices.lines().next().unwrap(), runner.rounds);

    for workload in &WORKLOADS {
        if is_picked(workload.name, &words) {
            workload.measure(&runner);
        }
    }
    for (name, measure) in OTHERS {
        if is_picked(name, &words) {
            measure(&runner);
        }
    }
}
