//! What it costs to capture and validate whole applications.

use crate::runner::{Runner, Step};
use std::env;

const APPLICATION: &str = "application";
const OUR_CAPTURE: &str = "clreplay capture";
const OUR_VALIDATE: &str = "clreplay validate";
const BOUNDS_CHECK: &str = "check of bounds";
const WHOLE_CHECK: &str = "all checks";
const BARE_REPLAY: &str = "bare replay";
const INTELS_CAPTURE: &str = "Intel capture";
const INTELS_VALIDATE: &str = "Intel validate";

pub struct Workload {
    pub name: &'static str,
    application: &'static str,
    shape: Shape,
    /// Whether Intel's layer runs it too. Its dumps of the others would take tens of gigabytes, or hours to replay.
    suits_intel: bool,
}

#[derive(PartialEq)]
enum Shape {
    /// One dispatch of the kernel `target`.
    Single,
    /// One dispatch of `target` that the corpus's `floor` can replay with no checks.
    Big,
    /// Many dispatches, all of which are captured.
    Series,
}

pub const WORKLOADS: [Workload; 8] = [
    Workload { name: "plain", application: "cases plain", shape: Shape::Single, suits_intel: true },
    Workload { name: "big 256", application: "bench big 256", shape: Shape::Big, suits_intel: true },
    Workload { name: "iter 50 64", application: "bench iter 50 64", shape: Shape::Series, suits_intel: true },
    Workload { name: "many 1000", application: "bench many 1000", shape: Shape::Series, suits_intel: false },
    Workload { name: "large: big 1024", application: "bench big 1024", shape: Shape::Big, suits_intel: true },
    Workload { name: "large: big 2560", application: "bench big 2560", shape: Shape::Big, suits_intel: false },
    Workload { name: "large: iter 500 64", application: "bench iter 500 64", shape: Shape::Series, suits_intel: false },
    Workload { name: "large: many 10000", application: "bench many 10000", shape: Shape::Series, suits_intel: false },
];

impl Workload {
    pub fn measure(&self, runner: &Runner) {
        let mut steps = vec![
            Step::new(APPLICATION, self.application),
            Step::new(OUR_CAPTURE, self.capture_line()),
            Step::new(OUR_VALIDATE, "clreplay validate ours"),
        ];
        if self.shape == Shape::Big {
            runner.run(&format!("{} && clreplay export ours --format raw -o raw", self.capture_line()));
            let line = "cd raw/* && floor arg0.before.bin arg1.before.bin arg2.before.bin arg2.after.bin";
            steps.push(Step::new(BARE_REPLAY, line));
            steps.push(Step::new(BOUNDS_CHECK, "clreplay check ours --only bounds --strict"));
            steps.push(Step::new(WHOLE_CHECK, "clreplay check ours"));
        }
        if self.suits_intel {
            steps.extend(self.intels_steps(runner));
        }
        runner.interleave(&mut steps);

        println!("\n{}", self.name);
        print_table(&steps);
        print_ratios(&steps);
        print_disk_usage(runner);
        runner.run("rm -rf ours theirs raw");
    }

    /// The one kernel to capture, or None for every dispatch.
    fn kernel(&self) -> Option<&'static str> {
        match self.shape {
            Shape::Single | Shape::Big => Some("target"),
            Shape::Series => None,
        }
    }

    fn capture_line(&self) -> String {
        let selection = match self.kernel() {
            Some(name) => format!("-k {name}"),
            None => "--all".into(),
        };
        format!("clreplay capture {selection} -o ours -- {}", self.application)
    }

    fn intels_steps(&self, runner: &Runner) -> Vec<Step> {
        let Some(capture) = runner.intels_capture(self.kernel(), self.application) else {
            return Vec::new();
        };
        let python = env::var("PYTHON").unwrap_or("python3".into());
        let validate = format!("for dump in theirs/Replay/*; do (cd $dump && {python} run.py -v) || exit; done");
        vec![Step::new(INTELS_CAPTURE, capture), Step::new(INTELS_VALIDATE, validate)]
    }
}

fn seconds_of(steps: &[Step], name: &str) -> Option<f64> {
    steps.iter().find(|step| step.name == name).map(Step::seconds)
}

fn print_table(steps: &[Step]) {
    let bare = seconds_of(steps, APPLICATION).unwrap();
    println!("  {:20}{:>10}{:>16}{:>12}", "", "median", "x application", "peak MiB");
    for step in steps {
        let seconds = step.seconds();
        let peak = step.median_of(|sample| sample.peak_mib);
        println!("  {:20}{seconds:>8.3} s{:>16.2}{peak:>12.0}", step.name, seconds / bare);
    }
}

fn print_ratios(steps: &[Step]) {
    let bare = seconds_of(steps, APPLICATION).unwrap();
    let we_add = seconds_of(steps, OUR_CAPTURE).unwrap() - bare;
    let our_validate = seconds_of(steps, OUR_VALIDATE).unwrap();
    println!("  capture adds {we_add:.3} s");

    if let Some(floor) = seconds_of(steps, BARE_REPLAY) {
        println!("  validate takes {:.2}x the bare replay", our_validate / floor);
    }
    for check in [BOUNDS_CHECK, WHOLE_CHECK] {
        if let Some(seconds) = seconds_of(steps, check) {
            println!("  {check}: {:.2}x validate", seconds / our_validate);
        }
    }
    if let Some(their_capture) = seconds_of(steps, INTELS_CAPTURE) {
        let they_add = their_capture - bare;
        println!("  Intel's capture adds {they_add:.3} s, and ours {:.2}x that", we_add / they_add);
    }
    if let Some(their_validate) = seconds_of(steps, INTELS_VALIDATE) {
        println!("  validate is {:.1}x as fast as Intel's", their_validate / our_validate);
    }
}

fn print_disk_usage(runner: &Runner) {
    let usage = runner.run("for folder in ours theirs; do [ ! -d $folder ] || du -sm --exclude Test $folder; done");
    let words: Vec<_> = usage.output.split_whitespace().collect();
    println!("  disk in MiB: {}", words.join(" "));
}
