//! The worker's side: reads the references, and has them judged.

use super::forebear::with_captured_program;
use super::referee::Referee;
use crate::basics::error::Result;
use crate::basics::path_bytes;
use crate::results::dispatch::Findings;
use crate::results::verdict::Verdict;
use crate::rules::allowance::ToleranceMode;
use crate::rules::bookmark::Bookmark;
use crate::run::outputs::{Outputs, require_outputs};
use crate::worker::devices::Devices;
use crate::worker::task::Task;
use clreplay_format::{DeviceRecord, Side};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::sync::Arc;

#[derive(Serialize, Deserialize)]
pub(crate) struct MatchTask {
    pub(super) bookmark: Bookmark,
    pub(super) references: Vec<(String, String)>,
    pub(super) device: Option<String>,
    #[serde(with = "path_bytes")]
    pub(super) working_folder: PathBuf,
}

impl Task for MatchTask {
    const NAME: &str = "match";
    type Output = Findings;

    fn perform(self, devices: &mut Devices) -> Result<Findings> {
        let stored = self.bookmark.entry()?.to_sent()?.open()?;
        require_outputs(&stored)?;
        let device = devices.open(self.device.as_deref(), &stored.dispatch.device)?;
        let recorded = if stored.intel_layout { device.fit_dump(&stored)? } else { stored.clone() };

        let mut rules = self.bookmark.rules.clone().falling_back_on(ToleranceMode::Auto);
        let mut with_references = recorded.clone();
        let replacer = device.replacer(&self.working_folder);
        let regions = replacer.replace_outputs(&mut with_references, &mut rules, &self.references)?;

        let reader = device.replayer.reader();
        let outputs = Outputs::recorded(&recorded, reader)?;
        let inputs = Outputs::stored(&recorded, Side::Before, reader, Arc::clone(&outputs.dispatch))?;
        let references = Outputs::stored(&with_references, Side::After, reader, Arc::clone(&outputs.dispatch))?;
        let forebear = with_captured_program(&self.bookmark, &recorded, reader)?;

        let referee = Referee {
            device,
            rules: &rules.comparing_only(&regions),
            references: &references,
            unknown_device: DeviceRecord::default(),
            own: &stored,
            forebear: forebear.as_ref(),
        };
        let mut comparison = referee.judge(&inputs, &outputs)?;

        let names: Vec<_> = regions.iter().map(|region| recorded.dispatch.launch.region_name(region)).collect();
        comparison
            .args
            .retain(|arg| names.contains(&arg.name) || ![Verdict::Ignored, Verdict::Identical].contains(&arg.verdict));
        Ok(Findings {
            args: comparison.args,
            warnings: comparison.warnings,
            notes: comparison.notes,
            ..Findings::default()
        })
    }
}
