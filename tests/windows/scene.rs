//! A folder to work in, and the commands that run there.

use crate::files::{entries_of, files_under};
use crate::outcome::Outcome;
use std::path::{self, Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::Duration;
use std::{env, fs, thread};
use tempfile::{NamedTempFile, TempDir};

/// A kernel that `situations from_files` can run. It takes `FACTOR` from what comes before it.
pub const SCALE: &str = "kernel void target(global const uint *in, global uint *out) {
    uint i = get_global_id(0);
    out[i] = in[i] * FACTOR + i;
}";

/// An empty folder, with a space and accents in its path. So has the temporary folder that its commands get.
pub struct Scene {
    folder: TempDir,
}

/// A path in the repository. Under Wine, cargo's paths lack a drive.
pub fn in_repository(relative: &str) -> PathBuf {
    path::absolute(Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)).unwrap()
}

/// The folder with what `programs/Makefile` builds.
pub fn programs() -> PathBuf {
    let folder = env::var_os("CLREPLAY_TEST_PROGRAMS").expect("run `make test-windows`");
    path::absolute(folder).unwrap()
}

/// Waits for something that another process does.
pub fn wait_until(has_happened: impl Fn() -> bool) {
    while !has_happened() {
        thread::sleep(Duration::from_millis(10));
    }
}

/// Runs a command that may end in any way, but without a panic.
#[track_caller]
pub fn outcome_of(line: &str, mut command: Command) -> Outcome {
    // Not pipes: Wine's desktop, which any process may start, would keep those open.
    let [out, err] = [(); 2].map(|()| NamedTempFile::new().unwrap());
    let status = command.stdout(out.reopen().unwrap()).stderr(err.reopen().unwrap()).status().unwrap();

    let output = Output { status, stdout: fs::read(out).unwrap(), stderr: fs::read(err).unwrap() };
    let outcome = Outcome::new(line, &output);
    outcome.omits("panicked");
    outcome
}

impl Scene {
    pub fn new() -> Self {
        let scene = Self { folder: tempfile::Builder::new().prefix("José 日本 ").tempdir().unwrap() };
        fs::create_dir(scene.path("")).unwrap();
        fs::create_dir(scene.temporary_folder()).unwrap();
        scene
    }

    /// Has `situations from_files` build this source with these options.
    pub fn with_program(source: &str, options: &str) -> Self {
        let scene = Self::new();
        scene.write("k.cl", source);
        scene.write("options.txt", options);
        scene
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.folder.path().join("work").join(relative)
    }

    pub fn temporary_folder(&self) -> PathBuf {
        self.folder.path().join("tmp")
    }

    /// What clreplay has left in the temporary folder.
    pub fn litter(&self) -> Vec<PathBuf> {
        let mut entries = entries_of(&self.temporary_folder());
        entries.retain(|path| path.file_name().unwrap().to_string_lossy().starts_with("clreplay"));
        entries
    }

    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    /// Replaces every `from` in a file, which must have one.
    #[track_caller]
    pub fn edit(&self, relative: &str, from: &str, to: &str) {
        let text = self.read(relative);
        assert!(text.contains(from), "{relative} lacks {from:?}");
        self.write(relative, text.replace(from, to));
    }

    pub fn copy_in(&self, folder: &Path, relative: &str) {
        for file in files_under(folder) {
            let inside = file.strip_prefix(folder).unwrap().display();
            self.write(&format!("{relative}/{inside}"), fs::read(&file).unwrap());
        }
    }

    /// The command of a line of words. Those at its start that have a `=` are variables.
    pub fn command(&self, line: &str) -> Command {
        let words: Vec<_> = line.split(' ').collect();
        let variables: Vec<_> = words.iter().map_while(|word| word.split_once('=')).collect();
        let (program, args) = words[variables.len()..].split_first().unwrap();

        let mut command = match *program {
            "clreplay" => Command::new(path::absolute(env!("CARGO_BIN_EXE_clreplay")).unwrap()),
            _ => Command::new(programs().join(program)),
        };
        command.args(args).current_dir(self.path("")).stdin(Stdio::null());
        command.env("PATH", format!("{};{}", env::var("PATH").unwrap(), programs().display()));
        command.env("TMP", self.temporary_folder());
        command.env("LOCALAPPDATA", self.folder.path());
        command.env_remove("GITHUB_ACTIONS").env_remove("GITHUB_STEP_SUMMARY");
        command.envs(variables);
        command
    }

    #[track_caller]
    pub fn attempt(&self, line: &str) -> Outcome {
        outcome_of(line, self.command(line))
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

    /// Captures into `c`, and demands that the replay is identical. Returns what the capture printed.
    #[track_caller]
    pub fn captures(&self, flags_and_application: &str) -> Outcome {
        let captured = self.ok(&format!("clreplay capture --force -o c {flags_and_application}"));
        self.attempt("clreplay validate c --json").assert_all_identical();
        captured
    }
}
