//! Asks where a program leaves its result to the device, or has none defined.

use crate::basics::error::{Error, Result};
use crate::operations::assignment::SentAssignment;
use crate::run::unwritten::Unwritten;
use crate::run::variant::Variant;
use crate::types::probe::append_code;
use crate::worker::devices::{Devices, ReadyDevice};
use crate::worker::task::Task;
use clreplay_format::{Capture, Program};
use clreplay_instrument::{LibertyKind, Parsed, add_domain_checks, liberties, plain_code};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// A place whose result the language leaves open.
#[derive(Clone, Serialize, Deserialize)]
pub(in crate::operations) struct Liberty {
    pub kind: LibertyKind,
    pub file: String,
    pub line: usize,
    pub what: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub(in crate::operations) struct Scrutiny {
    pub liberties: Vec<Liberty>,
    /// A hash of the code as this device's macros leave it.
    pub code: String,
}

#[derive(Serialize, Deserialize)]
pub(in crate::operations) struct ScrutinyTask {
    pub assignment: SentAssignment,
    pub variant: Variant,
    /// Whether it asks what a run shows to be undefined, and not what the text shows.
    pub runs: bool,
}

impl Task for ScrutinyTask {
    const NAME: &str = "scrutiny";
    type Output = Scrutiny;

    fn perform(self, devices: &mut Devices) -> Result<Scrutiny> {
        let (stored, device, _) = self.assignment.open(devices)?;
        let capture = as_it_runs(device, &stored, &self.variant)?;
        let (code, mut found, checks) = parse(device, &capture, |parsed| {
            Ok((plain_code(parsed)?, liberties(parsed)?, add_domain_checks(parsed)?))
        })?;

        if self.runs && checks.is_empty() {
            found.clear();
        } else if self.runs {
            let log = run_for_log(device, &capture, &checks.program, checks.log())?;
            found = checks.found(&log);
        }
        let liberties = found.into_iter().map(|one| Liberty {
            kind: one.kind,
            file: one.at.file,
            line: one.at.line,
            what: one.what,
        });
        Ok(Scrutiny { liberties: liberties.collect(), code: blake3::hash(code.as_bytes()).to_string() })
    }
}

/// The capture with the program, the arguments and the work sizes of a variant.
pub(super) fn as_it_runs(device: &ReadyDevice, stored: &Capture, variant: &Variant) -> Result<Capture> {
    Ok(device.prepare(stored, variant)?.replay().capture().clone())
}

/// Hands a pass the program with the device's own value for every macro, also for those that no condition names.
pub(super) fn parse<T>(
    device: &ReadyDevice,
    capture: &Capture,
    pass: impl Fn(&Parsed) -> clreplay_instrument::Result<T>,
) -> Result<T> {
    let mut dispatch = capture.dispatch.clone();
    for (index, unit) in capture.dispatch.program.units().into_iter().enumerate() {
        let conditions: String = compiler_names(unit).iter().map(|name| format!("\n#ifdef {name}\n#endif\n")).collect();
        append_code(&mut dispatch.program, index, &conditions);
    }
    device.parser.with_parsed(&dispatch, pass).map_err(|error| Error::Device(error.to_string()))
}

pub(super) fn run_for_log(device: &ReadyDevice, capture: &Capture, program: &Program, log: Vec<u8>) -> Result<Vec<u8>> {
    let mut prepared = device.prepare_logging(capture, program, log)?;
    let outputs = prepared.run_quietly(&Unwritten::default())?;
    Ok(outputs.memory.last().expect("the log is there").read_all()?.into_owned())
}

/// The names in a program that look like macros in which compilers differ.
pub(super) fn compiler_names(program: &Program) -> BTreeSet<String> {
    const ALIKE_EVERYWHERE: [&str; 6] = ["__FLT_", "__DBL_", "__VA_", "__LINE__", "__FILE__", "__COUNTER__"];

    let mut names = BTreeSet::new();
    let mut own = BTreeSet::new();
    let texts = program.files().into_iter().map(|file| String::from_utf8_lossy(&file.text()).into_owned());
    for text in texts.chain([program.options.clone()]) {
        let mut previous = "";
        for word in
            text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').filter(|word| !word.is_empty())
        {
            let is_reserved = word
                .strip_prefix("__")
                .is_some_and(|rest| rest.starts_with(char::is_uppercase) || rest.starts_with("clang"));
            if previous == "define" {
                own.insert(word.to_owned());
            } else if is_reserved && !ALIKE_EVERYWHERE.iter().any(|start| word.starts_with(start)) {
                names.insert(word.to_owned());
            }
            previous = word;
        }
    }
    &names - &own
}
