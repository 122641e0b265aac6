//! A capture, as the rules would have it replayed.

use crate::exit::{Exit, Failure, Result, at};
use crate::judge::{Judge, check_signature};
use crate::load::{self, Entry};
use crate::report::DispatchResult;
use crate::rules::{RuleBook, Rules, SourceRule};
use crate::worker::paths;
use clreplay_format::{Capture, Dispatch, Reader};
use clreplay_replay::{Engine, Options, Replay};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Subject {
    /// Absolute.
    #[serde(with = "paths")]
    folder: PathBuf,
    pub device: Option<String>,
    pub rules: Rules,
}

impl Subject {
    pub fn new(entry: &Entry, device: Option<&str>, book: &RuleBook) -> Result<Self> {
        let folder = std::path::absolute(&entry.folder).map_err(at(&entry.folder))?;
        Ok(Self { folder, device: device.map(String::from), rules: book.rules_for(entry) })
    }

    pub fn open(&self) -> Result<Capture> {
        Ok(Capture::open(&self.folder)?)
    }

    /// Damage outranks a failure to replay, and may well be its cause.
    pub fn prefer_damage(&self, failure: Failure) -> Failure {
        let check = || -> Result<()> { Ok(Reader::default().verify_all(&load::without_device(&self.folder)?)?) };
        if failure.exit == Exit::CannotReplay { check().err().unwrap_or(failure) } else { failure }
    }
}

/// Makes a capture ready to run with `source` in place of its own program, and notes what was changed.
pub(super) fn prepare<'a>(
    (engine, judge): (&'a Engine, &mut Judge),
    stored: &Capture,
    source: &SourceRule,
    options: Options,
    result: &mut DispatchResult,
    adjust: impl FnOnce(&mut Dispatch),
) -> Result<Replay<'a>> {
    let mut capture = stored.clone();
    result.warnings.extend(source.apply(&mut capture.dispatch)?);
    adjust(&mut capture.dispatch);
    let in_use = stored.edited.iter().filter(|_| source.file.is_none());
    result.notes.extend(in_use.map(|file| format!("{file} was edited after the capture, and the edited file is used")));
    let changed = !source.is_empty() || !stored.edited.is_empty();
    if changed && capture.dispatch.program.units().iter().all(|unit| unit.source().is_some()) {
        // A new source may have gained variables, and they must start afresh in each run.
        capture.dispatch.program_variables |= judge.types.reflection(&capture.dispatch).has_variables;
        capture.dispatch.alternatives.clear();
    }
    if stored.dispatch.program_variables
        && (!stored.edited.is_empty() || capture.dispatch.program.identity() != stored.dispatch.program.identity())
    {
        result.warnings.push("the program has changed, and what it leaves in its variables cannot be checked".into());
    }
    if changed && !capture.intel_layout && capture.dispatch.unsupported.is_empty() {
        let params = engine.params(&capture.dispatch.program, &capture.dispatch.launch.kernel)?;
        if params.len() == stored.dispatch.launch.args.len() {
            check_signature(&mut judge.types, &stored.dispatch, &capture.dispatch, &params)?;
        }
    }
    let replay = engine.prepare(capture, options)?;
    result.warnings.extend_from_slice(replay.warnings());
    Ok(replay)
}

/// The dispatch with the types that today's program gives its arguments. Their names stay, as rules use them.
pub(super) fn described(replay: &Replay) -> Dispatch {
    let mut dispatch = replay.capture().dispatch.clone();
    for (arg, param) in dispatch.launch.args.iter_mut().zip(replay.params()) {
        let name = arg.name.clone();
        param.iter().for_each(|param| arg.describe(param));
        arg.name = name.or(arg.name.take());
    }
    dispatch
}
