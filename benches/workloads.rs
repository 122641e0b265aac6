//! `make bench`: the corpus's workloads bare, under clreplay, and under Intel's Intercept Layer, in turn.
//!
//! Arguments pick workloads by a part of their names; large ones need the whole name, or `large`. `CLILOADER` names
//! Intel's `cliloader`, and `PYTHON` a Python with pyopencl for its `run.py`. `ROUNDS` is the number of timed rounds.
//! `CLREPLAY` and `CORPUS` name a binary and built programs, for a machine without cargo.

use clreplay_compare::{Layout, Tolerance, Type, compare};
use std::env;
use std::hint::black_box;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;
use wait4::Wait4;

/// Its name, its command, and its one kernel, or None to capture every dispatch.
const WORKLOADS: [(&str, &str, Option<&str>); 8] = [
    ("plain", "cases plain", Some("target")),
    ("big 256", "bench big 256", Some("target")),
    ("iter 50 64", "bench iter 50 64", None),
    ("many 1000", "bench many 1000", None),
    ("large: big 1024", "bench big 1024", Some("target")),
    ("large: big 2560", "bench big 2560", Some("target")),
    ("large: iter 500 64", "bench iter 500 64", None),
    ("large: many 10000", "bench many 10000", None),
];

struct Bench {
    folder: tempfile::TempDir,
    path: String,
    cliloader: Option<String>,
    rounds: usize,
}

struct Sample {
    seconds: f64,
    peak_mib: f64,
    output: String,
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    (values[values.len() / 2] + values[(values.len() - 1) / 2]) / 2.0
}

impl Bench {
    fn run(&self, line: &str) -> Sample {
        let (start, mut output) = (Instant::now(), String::new());
        let mut command = Command::new("sh");
        command.args(["-c", &format!("exec 2>errors; {line}")]).current_dir(self.folder.path()).env("PATH", &self.path);
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        child.stdout.take().unwrap().read_to_string(&mut output).unwrap();
        let ended = child.wait4().unwrap();
        let seconds = start.elapsed().as_secs_f64();
        assert!(
            ended.status.success(),
            "`{line}` failed:\n{output}{}",
            std::fs::read_to_string(self.folder.path().join("errors")).unwrap()
        );
        Sample { seconds, peak_mib: ended.rusage.maxrss as f64 / f64::from(1 << 20), output }
    }

    /// Runs the steps in turn, after one round that warms the caches. `reset` runs before each round, untimed.
    fn interleave(&self, steps: &[(&str, String)], reset: &str) -> Vec<Vec<Sample>> {
        let mut samples: Vec<Vec<Sample>> = steps.iter().map(|_| Vec::new()).collect();
        for round in 0..=self.rounds {
            self.run(reset);
            // The first step of a round meets colder memory, so the first two take turns at it.
            let mut order: Vec<_> = steps.iter().zip(&mut samples).collect();
            order.swap(0, round % 2);
            for ((_, line), samples) in order {
                // One step must not pay for writing back what the one before left in the page cache.
                self.run("sync");
                samples.extend(Some(self.run(line)).filter(|_| round > 0));
            }
        }
        samples
    }

    fn intel(&self, kernel: Option<&str>, application: &str) -> Option<String> {
        let selection = kernel
            .map(|name| format!("CLI_CaptureReplayKernelName={name} CLI_CaptureReplayNumKernelEnqueuesCapture=1"));
        let controls = "CLI_CaptureReplay=1 CLI_InitializeBuffers=1 CLI_AppendBuildOptions=-cl-kernel-arg-info CLI_DumpDir=$PWD/theirs";
        Some(format!("{controls} {} {} {application}", selection.unwrap_or_default(), self.cliloader.as_ref()?))
    }

    fn workload(&self, name: &str, application: &str, kernel: Option<&str>) {
        let selection = kernel.map_or("--all".into(), |name| format!("-k {name}"));
        let mut steps = vec![
            ("application", application.to_owned()),
            ("clreplay capture", format!("clreplay capture {selection} -o ours -- {application}")),
            ("clreplay validate", "clreplay validate ours".into()),
        ];
        if application.contains("big") {
            self.run(&format!("{} && clreplay export ours --format raw -o raw", steps[1].1));
            steps.push((
                "bare replay",
                "cd raw/* && floor arg0.before.bin arg1.before.bin arg2.before.bin arg2.after.bin".into(),
            ));
        }
        // Their dumps of the others would take tens of gigabytes, or hours to replay.
        if let Some(capture) = self
            .intel(kernel, application)
            .filter(|_| !name.contains("many") && !name.contains("500") && !name.contains("2560"))
        {
            let python = env::var("PYTHON").unwrap_or("python3".into());
            steps.push(("Intel capture", capture));
            steps.push((
                "Intel validate",
                format!("for dump in theirs/Replay/*; do (cd $dump && {python} run.py -v) || exit; done"),
            ));
        }
        let samples = self.interleave(&steps, "rm -rf ours theirs");
        let time_of = |step: &str| {
            Some(median(samples[steps.iter().position(|(name, _)| *name == step)?].iter().map(|s| s.seconds)))
        };
        let bare = time_of("application").unwrap();
        println!("\n{name}\n  {:20}{:>10}{:>16}{:>12}", "", "median", "x application", "peak MiB");
        for ((step, _), samples) in steps.iter().zip(&samples) {
            let (seconds, peak) = (time_of(step).unwrap(), median(samples.iter().map(|sample| sample.peak_mib)));
            println!("  {step:20}{seconds:>8.3} s{:>16.2}{peak:>12.0}", seconds / bare);
        }
        let (captured, validated) = (time_of("clreplay capture").unwrap(), time_of("clreplay validate").unwrap());
        println!("  capture adds {:.3} s", captured - bare);
        time_of("bare replay").inspect(|floor| println!("  validate takes {:.2}x the bare replay", validated / floor));
        if let Some((capture, validate)) = time_of("Intel capture").zip(time_of("Intel validate")) {
            println!(
                "  Intel's capture adds {:.3} s, and ours {:.2}x that",
                capture - bare,
                (captured - bare) / (capture - bare)
            );
            println!("  validate is {:.1}x as fast as Intel's", validate / validated);
        }
        let disk = self.run("for folder in ours theirs; do [ ! -d $folder ] || du -sm --exclude Test $folder; done; rm -rf ours theirs raw");
        println!("  disk in MiB: {}", disk.output.split_whitespace().collect::<Vec<_>>().join(" "));
    }

    fn calls(&self) {
        let mut steps = vec![("application", "calls".to_owned())];
        steps.push(("clreplay -k", "clreplay capture -k target -o ours --force -- calls".into()));
        steps.push(("clreplay --unique", "clreplay capture -o ours --force -- calls".into()));
        steps.extend(self.intel(Some("target"), "calls").map(|line| ("Intel", line)));
        let samples = self.interleave(&steps, "rm -rf ours theirs");
        let cost = |step: usize, call: usize| {
            median(samples[step].iter().map(|s| s.output.split_whitespace().nth(call).unwrap().parse().unwrap()))
        };
        println!(
            "\ncalls that are not captured, in ns in the driver\n  {:20}{:>24}{:>24}",
            "", "clSetKernelArg (added)", "enqueue (added)"
        );
        for (step, (name, _)) in steps.iter().enumerate() {
            let [set, enqueue] = [0, 1]
                .map(|call| format!("{:.0} ({:+.0})", cost(step, call), cost(step, call + 2) - cost(0, call + 2)));
            println!("  {name:20}{set:>24}{enqueue:>24}");
        }
    }
}

fn comparison() {
    const SIZE: usize = 128 << 20;
    let one_core = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let tolerance = Tolerance { ulp: Some(2), rtol: Some(1e-6), ..Tolerance::default() };
    println!("\ncomparing by tolerance when all differ, in GB/s of each buffer on one core");
    println!("  {:20}{:>12}{:>12}", "", "by 1 ULP", "unrelated");
    for (name, size) in [("float", 4), ("float3", 4), ("double", 8), ("half", 2)] {
        let (layout, mut random) = (Layout::flat(Type::builtin(name).unwrap()), fastrand::Rng::with_seed(1));
        // Without the top bit of the exponent, and with the next, each is a normal number of either sign.
        let mut numbers = || {
            let mut bytes = vec![0; SIZE];
            random.fill(&mut bytes);
            bytes[size - 1..].iter_mut().step_by(size).for_each(|top| *top = *top & !0x40 | 0x20);
            bytes
        };
        let (expected, unrelated) = (numbers(), numbers());
        let mut near = expected.clone();
        near.iter_mut().step_by(size).for_each(|lowest| *lowest ^= 1);
        let [near, unrelated] = [(near, true), (unrelated, false)].map(|(actual, passes)| {
            median((0..9).map(|_| {
                let start = Instant::now();
                let comparison = one_core.install(|| compare(black_box(&expected), &actual, &layout, tolerance));
                assert_eq!(comparison.passes(), passes);
                SIZE as f64 / start.elapsed().as_secs_f64() / 1e9
            }))
        });
        println!("  {name:20}{near:>12.1}{unrelated:>12.1}");
    }
}

fn main() {
    let wanted: Vec<String> = env::args().skip(1).filter(|word| !word.starts_with("--")).collect();
    let picked = |name: &str| match name.strip_prefix("large: ") {
        Some(name) => wanted.iter().any(|word| word == "large" || word == name),
        None => wanted.is_empty() || wanted.iter().any(|word| name.contains(word)),
    };
    let corpus = env::var_os("CORPUS").map(PathBuf::from).unwrap_or_else(|| {
        let out = Path::new(env!("CARGO_TARGET_TMPDIR")).join("corpus");
        let make = Command::new("make")
            .args(["-s", "-C", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/corpus")])
            .arg(format!("OUT={}", out.display()))
            .status();
        assert!(make.unwrap().success());
        out
    });
    let binary = PathBuf::from(env::var("CLREPLAY").unwrap_or(env!("CARGO_BIN_EXE_clreplay").into()));
    let bench = Bench {
        folder: tempfile::tempdir().unwrap(),
        path: format!("{}:{}:{}", binary.parent().unwrap().display(), corpus.display(), env::var("PATH").unwrap()),
        cliloader: env::var("CLILOADER").ok(),
        rounds: env::var("ROUNDS").map_or(6, |rounds| rounds.parse().unwrap()),
    };
    println!("device {}, {} rounds", bench.run("clreplay devices").output.lines().next().unwrap(), bench.rounds);
    WORKLOADS
        .iter()
        .filter(|(name, ..)| picked(name))
        .for_each(|(name, application, kernel)| bench.workload(name, application, *kernel));
    picked("calls").then(|| bench.calls());
    picked("compare").then(comparison);
}
