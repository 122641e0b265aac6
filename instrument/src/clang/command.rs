//! Finds clang and runs it.

use crate::error::{Error, Result};
use crate::os::installed_clang;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const VARIABLE: &str = "CLREPLAY_CLANG";
const MOST_ERRORS: &str = "-ferror-limit=3";

/// clang, set up for one device.
pub(crate) struct Clang {
    program: PathBuf,
    target: &'static str,
}

impl Clang {
    /// The one that the user names, or else `clang`, or else the newest with a number in its name.
    pub(crate) fn find(address_bits: u32) -> Result<Self> {
        let program = match std::env::var_os(VARIABLE).filter(|name| !name.is_empty()) {
            Some(name) => which::which(&name).map_err(|error| cannot_run(Path::new(&name), error))?,
            None => {
                which::which("clang").ok().or_else(newest_numbered).or_else(installed_clang).ok_or(Error::NoClang)?
            }
        };
        Ok(Self { program, target: if address_bits == 32 { "spir" } else { "spir64" } })
    }

    /// Runs it on an OpenCL C file in `folder`, and returns what it writes.
    pub(crate) fn run(&self, folder: &Path, args: &[String], file: &Path) -> Result<Vec<u8>> {
        log::debug!("running {} {}", self.program.display(), args.join(" "));
        let output = Command::new(&self.program)
            .args(["-x", "cl", "-target", self.target, "-Wno-everything", "-fno-color-diagnostics", MOST_ERRORS])
            .args(args)
            .arg(file)
            .current_dir(folder)
            // These would let headers in that are not the capture's.
            .env_remove("CPATH")
            .env_remove("C_INCLUDE_PATH")
            .stdin(Stdio::null())
            .output()
            .map_err(|error| cannot_run(&self.program, error))?;

        if !output.status.success() {
            let log = String::from_utf8_lossy(&output.stderr);
            return Err(Error::Rejected { log: format!("{}\n{}", log.trim_end(), self.ended_with(output.status)) });
        }
        Ok(output.stdout)
    }

    fn ended_with(&self, status: std::process::ExitStatus) -> String {
        format!("{} ended with {status}", self.program.display())
    }

    /// The error for an answer that makes no sense.
    pub(crate) fn garbled(&self, cause: serde_json::Error) -> Error {
        cannot_run(&self.program, format!("it gave no syntax tree: {cause}"))
    }
}

fn newest_numbered() -> Option<PathBuf> {
    let name = regex::Regex::new(r"^clang-\d\d$").expect("a valid pattern");
    which::which_re(name).ok()?.max_by(|one, other| one.file_name().cmp(&other.file_name()))
}

fn cannot_run(program: &Path, cause: impl ToString) -> Error {
    Error::CannotRunClang { clang: program.display().to_string(), cause: cause.to_string() }
}
