//! Running shell lines in turn, and timing them.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs};
use wait4::Wait4;

const INTELS_CONTROLS: &str =
    "CLI_CaptureReplay=1 CLI_InitializeBuffers=1 CLI_AppendBuildOptions=-cl-kernel-arg-info CLI_DumpDir=$PWD/theirs";

/// Gives the drivers an empty cache.
pub const COLD: &str = "POCL_CACHE_DIR=$PWD/theirs/$$ CUDA_CACHE_PATH=$PWD/theirs/$$";

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    (values[values.len() / 2] + values[(values.len() - 1) / 2]) / 2.0
}

/// One run of a line.
pub struct Sample {
    pub seconds: f64,
    pub cpu_seconds: f64,
    /// That of its largest process.
    pub peak_mib: f64,
    pub output: String,
}

/// A line that is timed, and its samples so far.
pub struct Step {
    pub name: &'static str,
    line: String,
    samples: Vec<Sample>,
}

impl Step {
    pub fn new(name: &'static str, line: impl Into<String>) -> Self {
        Self { name, line: line.into(), samples: Vec::new() }
    }

    pub fn median_of(&self, quantity: impl Fn(&Sample) -> f64) -> f64 {
        median(self.samples.iter().map(quantity))
    }

    pub fn last_output(&self) -> &str {
        &self.samples.last().unwrap().output
    }

    pub fn seconds(&self) -> f64 {
        self.median_of(|sample| sample.seconds)
    }
}

/// A folder in which lines run. Our captures go to `ours` there, and Intel's dumps to `theirs`.
pub struct Runner {
    folder: tempfile::TempDir,
    search_path: String,
    cliloader: Option<String>,
    pub rounds: usize,
}

impl Runner {
    pub fn from_environment() -> Self {
        let corpus = env::var_os("CORPUS").map_or_else(build_corpus, PathBuf::from);
        let binary = PathBuf::from(env::var("CLREPLAY").unwrap_or(env!("CARGO_BIN_EXE_clreplay").into()));
        let binaries = binary.parent().unwrap();
        Self {
            folder: tempfile::tempdir().unwrap(),
            search_path: format!("{}:{}:{}", binaries.display(), corpus.display(), env::var("PATH").unwrap()),
            cliloader: env::var("CLILOADER").ok(),
            rounds: env::var("ROUNDS").map_or(6, |rounds| rounds.parse().unwrap()),
        }
    }

    pub fn run(&self, line: &str) -> Sample {
        let mut command = Command::new("sh");
        command.args(["-c", &format!("exec 2>errors; {line}")]);
        command.current_dir(self.folder.path()).env("PATH", &self.search_path).stdout(Stdio::piped());

        let start = Instant::now();
        let mut child = command.spawn().unwrap();
        let mut output = String::new();
        child.stdout.take().unwrap().read_to_string(&mut output).unwrap();
        let ended = child.wait4().unwrap();
        let seconds = start.elapsed().as_secs_f64();

        if !ended.status.success() {
            let errors = fs::read_to_string(self.folder.path().join("errors")).unwrap();
            panic!("`{line}` failed:\n{output}{errors}");
        }
        let cpu_seconds = (ended.rusage.utime + ended.rusage.stime).as_secs_f64();
        Sample { seconds, cpu_seconds, peak_mib: ended.rusage.maxrss as f64 / f64::from(1 << 20), output }
    }

    /// Samples the steps in turn, after one round that warms the caches. Each round starts without captures.
    pub fn interleave(&self, steps: &mut [Step]) {
        for round in 0..=self.rounds {
            self.run("rm -rf ours theirs");

            // The first step of a round meets colder memory, so the first two take turns at it.
            let mut order: Vec<&mut Step> = steps.iter_mut().collect();
            order.swap(0, round % 2);
            for step in order {
                // One step must not pay for writing back what the one before left in the page cache.
                self.run("sync");
                let sample = self.run(&step.line);
                if round > 0 {
                    step.samples.push(sample);
                }
            }
        }
    }

    /// The line with which Intel's layer captures one kernel, or else every dispatch. None without `cliloader`.
    pub fn intels_capture(&self, kernel: Option<&str>, application: &str) -> Option<String> {
        let cliloader = self.cliloader.as_ref()?;
        let selection = match kernel {
            Some(name) => format!("CLI_CaptureReplayKernelName={name} CLI_CaptureReplayNumKernelEnqueuesCapture=1"),
            None => String::new(),
        };
        Some(format!("{INTELS_CONTROLS} {selection} {cliloader} {application}"))
    }
}

fn build_corpus() -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("corpus");
    let mut make = Command::new("make");
    make.args(["-s", "-C", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/corpus")]);
    make.arg(format!("OUT={}", folder.display()));
    assert!(make.status().unwrap().success());
    folder
}
