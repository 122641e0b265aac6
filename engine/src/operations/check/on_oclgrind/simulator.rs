//! Finds Oclgrind, and starts workers that have no other driver.

use super::memory::MOST_SHADOWED;
use super::task::{Accesses, SimulationTask};
use crate::basics::error::{Error, Result, WorkerError};
use crate::basics::status::Status;
use crate::operations::check::case::{Case, Checked, Touch};
use crate::os::{HOW_TO_GET_OCLGRIND, OCLGRIND_LIBRARY};
use crate::results::check::Check;
use crate::run::oclgrind::RACES_VARIABLE;
use crate::worker::client::Worker;
use clreplay_format::os::real_path;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

const VARIABLE: &str = "CLREPLAY_OCLGRIND";
/// Where its packages put that, from the folder above the program's.
const LIBRARY_FOLDERS: [&str; 4] = ["lib/oclgrind", "lib", "lib64/oclgrind", "lib64"];

/// The real device has taken the dispatch, so no limit of Oclgrind's may refuse it.
const SETTINGS: [(&str, &str); 7] = [
    ("OCLGRIND_MAX_WGSIZE", "8192"),
    ("OCLGRIND_LOCAL_MEM_SIZE", "16777216"),
    ("OCLGRIND_CONSTANT_MEM_SIZE", "1073741824"),
    ("OCLGRIND_GLOBAL_MEM_SIZE", "4000000000"),
    ("OCLGRIND_BUILD_OPTIONS", ""),
    ("OCLGRIND_INTERACTIVE", "0"),
    ("OCLGRIND_QUICK", "0"),
];

#[derive(Default)]
pub(in crate::operations::check) struct Simulator {
    /// It is looked for when it is first needed.
    library: Option<std::result::Result<PathBuf, String>>,
    /// Whether Oclgrind also follows the values that were never set. It then reports some that do no harm.
    pub follows_unset_values: bool,
}

impl Simulator {
    pub(in crate::operations::check) fn check(
        &mut self,
        like: &Worker,
        case: &Case,
        checks: &[Check],
        accesses: Accesses,
        touches: &[Touch],
    ) -> Result<Checked> {
        let mut checked = Checked::default();
        if checks.is_empty() {
            return Ok(checked);
        }
        let library = match self.library.get_or_insert_with(find_library) {
            Ok(library) => library,
            Err(cause) => {
                checked.could_not(checks, cause);
                return Ok(checked);
            }
        };

        // Only races need large memory cut down, which keeps the last groups from running.
        let together = if case.memory > MOST_SHADOWED { 1 } else { checks.len() };
        for checks in checks.chunks(together) {
            // Each gets a fresh process, since Oclgrind falls silent after some thousand complaints.
            let mut worker = like.sibling(environment(library, checks.contains(&Check::Races)));
            worker.set_variable("OCLGRIND_UNINITIALIZED", if self.follows_unset_values { "1" } else { "0" });
            let task = SimulationTask { case: case.clone(), checks: checks.into(), accesses, touches: touches.into() };
            match worker.perform(&task).outcome {
                Ok(simulated) => checked.add(simulated),
                Err(Error::Worker(WorkerError::KernelTimedOut(limit))) => {
                    checked.could_not(
                        checks,
                        format!("Oclgrind takes more than {limit:?} for two groups; raise --timeout"),
                    );
                }
                Err(error) if error.status() == Status::CannotReplay => {
                    checked.could_not(checks, format!("on Oclgrind, {error}"))
                }
                Err(error) => return Err(error),
            }
        }
        Ok(checked)
    }
}

pub(in crate::operations) fn find_library() -> std::result::Result<PathBuf, String> {
    if let Some(name) = std::env::var_os(VARIABLE).filter(|name| !name.is_empty()) {
        return real_path(Path::new(&name)).map_err(|error| format!("{VARIABLE}: {}: {error}", name.display()));
    }

    let program = which::which("oclgrind").ok().and_then(|program| real_path(&program).ok());
    let own_prefix = program.as_deref().and_then(|program| program.ancestors().nth(2));
    let prefixes = own_prefix.into_iter().chain(["/usr", "/usr/local"].map(Path::new));
    let mut paths =
        prefixes.flat_map(|prefix| LIBRARY_FOLDERS.map(|folder| prefix.join(folder).join(OCLGRIND_LIBRARY)));
    paths.find(|path| path.is_file()).ok_or_else(|| {
        format!("Oclgrind is not installed; {HOW_TO_GET_OCLGRIND}, or name its {OCLGRIND_LIBRARY} with {VARIABLE}")
    })
}

/// ocl-icd takes a library in place of its folder of vendors. Other loaders find no folder there, and take the list.
fn environment(library: &Path, finds_races: bool) -> Vec<(OsString, OsString)> {
    let mut variables: Vec<_> = SETTINGS.map(|(name, value)| (name.into(), value.into())).into();
    variables.push((RACES_VARIABLE.into(), u8::from(finds_races).to_string().into()));
    variables.push(("OCL_ICD_VENDORS".into(), library.into()));
    variables.push(("OCL_ICD_FILENAMES".into(), library.into()));
    variables
}
