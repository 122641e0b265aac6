//! What a worker is asked to run, and what it makes of that.

use crate::basics::error::{Error, Result};
use crate::basics::path_bytes;
use crate::rules::criteria::Rules;
use crate::rules::source::SourceRule;
use crate::run::prepared::Prepared;
use crate::worker::devices::ReadyDevice;
use clreplay_format::{Capture, WorkSizes};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// What the new capture gives as its origin.
pub(super) const APPLICATION: &str = "clreplay run";

#[derive(Serialize, Deserialize)]
pub(super) struct Request {
    pub source: SourceRule,
    pub kernel: Option<String>,
    pub work: WorkSizes,
    pub args: Vec<(String, String)>,
    pub device: Option<String>,
    /// What the paths in `args` are relative to.
    #[serde(with = "path_bytes")]
    pub working_folder: PathBuf,
}

/// A dispatch that is ready to run.
pub(super) struct Start<'d> {
    pub device: &'d ReadyDevice,
    pub prepared: Prepared<'d>,
    /// What to record, once it has its outputs.
    pub capture: Capture,
    pub rules: Rules,
}

pub(super) fn check_work(work: &WorkSizes) -> Result<()> {
    work.check().map_err(Error::Usage)?;
    if work.global.contains(&0) || work.local.as_ref().is_some_and(|local| local.contains(&0)) {
        return Err(Error::Usage("a work size is 0".into()));
    }
    Ok(())
}
