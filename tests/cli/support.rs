//! A folder to work in, the runtimes, and what a command left behind.

use serde_json::Value;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;
use std::{env, fs};

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const SHARED: &str = env!("CARGO_TARGET_TMPDIR");

/// Says so past the test harness, which hides what passing tests print.
pub fn note(text: &str) {
    let _ = writeln!(std::io::stderr(), "{text}");
}

/// Ends the test if something optional is missing. In CI nothing is optional.
macro_rules! need {
    ($found:expr, $what:expr) => {
        match $found {
            Some(found) => found,
            None => {
                assert!(std::env::var_os("CI").is_none(), "CI lacks {}", $what);
                return $crate::support::note(&format!(
                    "skipped {}: needs {}",
                    std::thread::current().name().unwrap(),
                    $what
                ));
            }
        }
    };
}

/// A long run, for `make soak`.
pub fn soaking() -> bool {
    env::var_os("CLREPLAY_TEST_SOAK").is_some()
}

pub fn tool(name: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(name)).find(|path| path.exists())
}

/// Something that `scripts/runtimes.sh` installs.
pub fn installed(path: &str) -> Option<PathBuf> {
    Some(Path::new(ROOT).join(".runtimes").join(path)).filter(|path| path.exists())
}

/// The library of an OpenCL driver.
#[derive(Clone)]
pub struct Runtime(pub String);

impl Runtime {
    fn from_icd(path: impl AsRef<Path>) -> Option<Self> {
        Some(Self(fs::read_to_string(path).ok()?.trim().into()))
    }

    pub fn pocl() -> Self {
        Self::from_icd("/etc/OpenCL/vendors/pocl.icd").expect("PoCL, the default runtime, is missing: run `make test`")
    }

    pub fn intel() -> Option<Self> {
        Self::from_icd(installed("vendors/intel/intel.icd")?)
    }

    pub fn oclgrind() -> Option<Self> {
        let library = "/usr/lib/oclgrind/liboclgrind-rt-icd.so";
        Path::new(library).exists().then(|| Self(library.into()))
    }
}

/// The folder with the corpus's programs.
pub fn corpus() -> &'static Path {
    static BUILT: OnceLock<PathBuf> = OnceLock::new();
    BUILT.get_or_init(|| {
        let (out, lock) =
            (Path::new(SHARED).join("corpus"), fs::File::create(Path::new(SHARED).join("corpus.lock")).unwrap());
        lock.lock().unwrap();
        let made = Command::new("make")
            .args(["-s", "-j2", "-C", &format!("{ROOT}/tests/corpus"), &format!("OUT={}", out.display())])
            .status();
        assert!(made.unwrap().success(), "the corpus does not build: run `make test`");
        out
    })
}

/// An empty folder in which shell commands run. They find `clreplay` and the corpus on the path, and the
/// repository in `$ROOT`.
pub struct Scene {
    folder: tempfile::TempDir,
    vendors: tempfile::TempDir,
}

impl Scene {
    pub fn new() -> Self {
        Self::on(&[Runtime::pocl()])
    }

    pub fn on(runtimes: &[Runtime]) -> Self {
        let scene = Self { folder: tempfile::tempdir().unwrap(), vendors: tempfile::tempdir().unwrap() };
        scene.switch_to(runtimes);
        scene
    }

    pub fn switch_to(&self, runtimes: &[Runtime]) {
        files_under(self.vendors.path()).iter().for_each(|old| fs::remove_file(old).unwrap());
        for (index, Runtime(library)) in runtimes.iter().enumerate() {
            fs::write(self.vendors.path().join(format!("{index}.icd")), library).unwrap();
        }
    }

    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(relative)
    }

    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(relative).parent().unwrap()).unwrap();
        fs::write(self.path(relative), content).unwrap();
    }

    pub fn read(&self, relative: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.path(relative)).unwrap()).into()
    }

    pub fn edit(&self, relative: &str, from: &str, to: &str) {
        let text = self.read(relative);
        assert!(text.contains(from), "{relative} lacks {from:?}");
        self.write(relative, text.replace(from, to));
    }

    pub fn names_in(&self, relative: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(relative)).into_iter().flatten();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn command(&self, line: &str) -> Command {
        let binary = Path::new(env!("CARGO_BIN_EXE_clreplay")).parent().unwrap();
        let path = format!("{}:{}:{}", binary.display(), corpus().display(), env::var("PATH").unwrap());
        let mut command = Command::new("sh");
        command
            .args(["-c", line])
            .current_dir(self.folder.path())
            .stdin(Stdio::null())
            .env("PATH", path)
            .env("ROOT", ROOT);
        command
            .env("OCL_ICD_VENDORS", self.vendors.path().join(""))
            .env("XDG_CACHE_HOME", Path::new(SHARED).join("cache"));
        for name in ["OCL_ICD_FILENAMES", "GITHUB_ACTIONS", "GITHUB_STEP_SUMMARY", "LD_LIBRARY_PATH", "MAKEFLAGS"] {
            command.env_remove(name);
        }
        command
    }

    pub fn attempt(&self, line: &str) -> Outcome {
        let output = self.command(line).output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        let outcome = Outcome { line: line.into(), code: output.status.code().unwrap_or(-1), out, err };
        assert!(!outcome.err.contains("panicked at src"), "{outcome}");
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

    /// Runs Python with numpy as `np`.
    #[track_caller]
    pub fn python(&self, program: &str) {
        self.write("check.py", format!("import numpy as np\n{program}\n"));
        self.ok("/usr/bin/python3 check.py");
    }
}

pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> =
        entries.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect();
    files.sort();
    files
}

pub struct Outcome {
    line: String,
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl std::fmt::Display for Outcome {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "`{}` exited {}\n--- stdout\n{:.6000}\n--- stderr\n{:.6000}",
            self.line, self.code, self.out, self.err
        )
    }
}

impl Outcome {
    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        assert!(self.out.contains(text) || self.err.contains(text), "expected {text:?} from {self}");
        self
    }

    #[track_caller]
    pub fn omits(&self, text: &str) -> &Self {
        assert!(!self.out.contains(text) && !self.err.contains(text), "did not expect {text:?} from {self}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|error| panic!("{error} in {self}"))
    }

    /// One field of each dispatch of a JSON report.
    pub fn each(&self, field: &str) -> Vec<Value> {
        self.json()["dispatches"].as_array().unwrap().iter().map(|dispatch| dispatch[field].clone()).collect()
    }

    /// An argument of the first dispatch of a JSON report.
    pub fn arg(&self, position: usize) -> Value {
        self.each("args")[0][position].clone()
    }

    /// The rest of the first line that has `label`.
    #[track_caller]
    pub fn after(&self, label: &str) -> &str {
        self.out
            .lines()
            .find_map(|line| Some(line.split_once(label)?.1.trim()))
            .unwrap_or_else(|| panic!("no {label:?} in {self}"))
    }
}
