//! A folder to work in, and the commands that run there.

use super::environment::{ROOT, SHARED};
use super::files::entries_of;
use super::outcome::Outcome;
use super::panics::{PanicLog, mentions_a_panic};
use super::programs::corpus;
use super::runtime::Runtime;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, thread};
use tempfile::TempDir;

/// Variables of the machine that would change what a command does. The last one turns Python's assertions off.
const UNWANTED_VARIABLES: [&str; 6] =
    ["OCL_ICD_FILENAMES", "GITHUB_ACTIONS", "GITHUB_STEP_SUMMARY", "LD_LIBRARY_PATH", "MAKEFLAGS", "PYTHONOPTIMIZE"];

/// An empty folder in which shell commands run. They find `clreplay` and the corpus on the path, and the repository
/// in `$ROOT`. A Rust panic in any of their processes fails the test, at the latest when the scene is dropped.
pub struct Scene {
    folder: TempDir,
    /// Holds the list of drivers, the panic log and the sources of binaries, where commands do not come across them.
    backstage: TempDir,
}

impl Scene {
    pub fn new() -> Self {
        Self::on(&[Runtime::pocl()])
    }

    pub fn on(runtimes: &[Runtime]) -> Self {
        let scene = Self { folder: tempfile::tempdir().unwrap(), backstage: tempfile::tempdir().unwrap() };
        fs::create_dir(scene.vendors()).unwrap();
        scene.switch_to(runtimes);
        scene
    }

    /// Captures a case of the corpus into the folder `c`.
    #[track_caller]
    pub fn with_case(case: &str) -> Self {
        let scene = Self::new();
        scene.ok(&format!("clreplay capture -k target -o c -- {case}"));
        scene
    }

    /// Writes `k.cl`, and runs its kernel `k` into the capture `c/0000-k`.
    #[track_caller]
    pub fn with_kernel(source: &str, flags: &str) -> Self {
        let scene = Self::new();
        scene.write("k.cl", source);
        scene.ok(&format!("clreplay run k.cl -o c {flags}"));
        scene
    }

    /// Makes these the only drivers that later commands find.
    pub fn switch_to(&self, runtimes: &[Runtime]) {
        for old in entries_of(&self.vendors()) {
            fs::remove_file(old).unwrap();
        }
        for (index, Runtime(library)) in runtimes.iter().enumerate() {
            fs::write(self.vendors().join(format!("{index}.icd")), library).unwrap();
        }
    }

    fn vendors(&self) -> PathBuf {
        self.backstage.path().join("vendors/")
    }

    fn panic_log(&self) -> PanicLog {
        PanicLog(self.backstage.path().join("panics"))
    }

    /// The variables that put a command under `pretend_layer.c`.
    pub fn pretending(&self, pretence: &str) -> String {
        self.ok("[ -f pretend.so ] || cc -shared -fPIC -Wl,-Bsymbolic $ROOT/tests/cli/support/pretend_layer.c -o pretend.so");
        format!("PRETEND={pretence} SCENE=$PWD OPENCL_LAYERS=$PWD/pretend.so")
    }

    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(relative)
    }

    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, relative: &str) -> String {
        let bytes = fs::read(self.path(relative)).unwrap();
        String::from_utf8_lossy(&bytes).into()
    }

    /// Replaces every `from` in a file, which must have one.
    #[track_caller]
    pub fn edit(&self, relative: &str, from: &str, to: &str) {
        let text = self.read(relative);
        assert!(text.contains(from), "{relative} lacks {from:?}");
        self.write(relative, text.replace(from, to));
    }

    /// The sorted names in a folder. One that does not exist has none.
    pub fn names_in(&self, relative: &str) -> Vec<String> {
        let entries = entries_of(&self.path(relative));
        entries.iter().map(|path| path.file_name().unwrap().to_str().unwrap().to_owned()).collect()
    }

    /// The room that a folder takes on the disk, in KiB.
    pub fn disk_usage(&self, relative: &str) -> u32 {
        self.ok(&format!("du -sk {relative} | cut -f1")).out.trim().parse().unwrap()
    }

    /// A shell that will run `line` in the scene.
    pub fn command(&self, line: &str) -> Command {
        let binaries = Path::new(env!("CARGO_BIN_EXE_clreplay")).parent().unwrap();
        let path = format!("{}:{}:{}", binaries.display(), corpus().display(), env::var("PATH").unwrap());

        let mut command = Command::new("sh");
        command.args(["-c", line]).current_dir(self.folder.path()).stdin(Stdio::null());

        command.env("PATH", path);
        command.env("ROOT", ROOT);
        command.env("OCL_ICD_VENDORS", self.vendors());
        command.env("XDG_CACHE_HOME", Path::new(SHARED).join("cache"));
        command.env("CLREPLAY_SOURCE_STORE", self.backstage.path());
        for name in UNWANTED_VARIABLES {
            command.env_remove(name);
        }
        self.panic_log().attach_to(&mut command);
        command
    }

    /// Runs a line that may end in any way, but without a panic.
    #[track_caller]
    pub fn attempt(&self, line: &str) -> Outcome {
        let outcome = self.run(line);
        if let Some(panics) = self.panic_log().take() {
            panic!("a process panicked:\n{panics}\n{outcome}");
        }
        assert!(!mentions_a_panic(&outcome.out) && !mentions_a_panic(&outcome.err), "a process panicked: {outcome}");
        outcome
    }

    #[track_caller]
    pub fn exits(&self, code: i32, line: &str) -> Outcome {
        let outcome = self.attempt(line);
        assert_eq!(outcome.code, code, "{outcome}");
        outcome
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> Outcome {
        self.exits(0, line)
    }

    /// Runs a line that asks for a panic, and demands that there is one.
    #[cfg(debug_assertions)]
    #[track_caller]
    pub fn exits_after_a_panic(&self, code: i32, line: &str) -> Outcome {
        let outcome = self.run(line);
        assert!(self.panic_log().take().is_some(), "expected a panic from {outcome}");
        assert_eq!(outcome.code, code, "{outcome}");
        outcome
    }

    /// Runs Python with numpy as `np`.
    #[track_caller]
    pub fn python(&self, program: &str) {
        self.write("check.py", format!("import numpy as np\n{program}\n"));
        self.ok("/usr/bin/python3 check.py");
    }

    fn run(&self, line: &str) -> Outcome {
        Outcome::new(line, &self.command(line).output().unwrap())
    }
}

impl Drop for Scene {
    fn drop(&mut self) {
        let Some(panics) = self.panic_log().take() else {
            return;
        };
        // A second panic of this thread would abort all the tests.
        if thread::panicking() {
            eprintln!("a process panicked too:\n{panics}");
        } else {
            panic!("a process panicked:\n{panics}");
        }
    }
}
