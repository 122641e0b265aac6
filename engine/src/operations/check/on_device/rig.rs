//! A dispatch that is set up for checks: watched if it can be, and else as it is.

use crate::basics::error::Result;
use crate::operations::check::case::Case;
use crate::rules::criteria::Rules;
use crate::run::outputs::Outputs;
use crate::run::prepared::Prepared;
use crate::run::source_line::SourceLine;
use crate::run::variant::Variant;
use crate::run::watched::with_watches;
use crate::worker::devices::ReadyDevice;
use clreplay_format::{Capture, Dispatch, Launch, Side};
use clreplay_instrument::{FileLine, Tally, WatchOptions, Watched, add_watches};
use clreplay_replay::AlterInput;
use std::sync::Arc;

/// What every check on the device works with.
#[derive(Clone, Copy)]
pub(super) struct Bench<'a> {
    pub case: &'a Case,
    pub capture: &'a Capture,
    pub device: &'a ReadyDevice,
    pub rules: &'a Rules,
}

pub(super) struct Rig<'a> {
    prepared: Prepared<'a>,
    pub watched: Option<&'a Watched>,
    dispatch: Arc<Dispatch>,
}

impl<'a> Bench<'a> {
    pub(super) fn launch(&self) -> &'a Launch {
        &self.capture.dispatch.launch
    }

    pub(super) fn inputs(&self, dispatch: Arc<Dispatch>) -> Result<Outputs<'a>> {
        Outputs::stored(self.capture, Side::Before, self.device.replayer.reader(), dispatch)
    }

    pub(super) fn line(&self, at: &FileLine) -> SourceLine {
        self.case.source_map(self.capture).line(&at.file, at.line)
    }

    pub(super) fn watch(&self, nans: bool, fills: bool, traced: &[usize]) -> clreplay_instrument::Result<Watched> {
        let dispatch = &self.capture.dispatch;
        let kernels: Vec<_> = dispatch.launches().map(|launch| launch.kernel.as_str()).collect();
        let options = WatchOptions { kernels: &kernels, nans, fills, traced };
        self.device.parser.with_parsed(dispatch, |parsed| add_watches(parsed, options))
    }

    pub(super) fn rig<'b>(&self, watched: &'b Watched) -> Result<Rig<'b>>
    where
        'a: 'b,
    {
        let capture = with_watches(self.capture, watched, &self.device.replayer.device().record);
        Ok(self.around(self.device.prepare_own(capture)?, Some(watched)))
    }

    /// The kernel as it is, between guard zones.
    pub(super) fn plain_rig(&self) -> Result<Rig<'a>> {
        let guarded = Variant { guard: true, ..Variant::default() };
        Ok(self.around(self.device.prepare(self.capture, &guarded)?, None))
    }

    fn around<'b>(&self, prepared: Prepared<'b>, watched: Option<&'b Watched>) -> Rig<'b> {
        Rig { prepared, watched, dispatch: Arc::new(self.capture.dispatch.clone()) }
    }
}

impl Rig<'_> {
    /// The index of the log among the allocations, if there is one.
    pub(super) fn log_index(&self) -> usize {
        self.dispatch.launch.allocations.len()
    }

    pub(super) fn dispatch(&self) -> Arc<Dispatch> {
        Arc::clone(&self.dispatch)
    }

    /// Runs it, and gives the kernel's own memory apart from what the log says.
    pub(super) fn run(&mut self, alter: AlterInput) -> Result<(Outputs<'_>, Vec<Tally>)> {
        let mut outputs = self.prepared.run_altered(alter)?;
        outputs.dispatch = Arc::clone(&self.dispatch);
        let Some(watched) = self.watched else { return Ok((outputs, Vec::new())) };

        let log = outputs.memory.pop().expect("a watched kernel has a log");
        Ok((outputs, watched.tallies(&log.read_all()?)))
    }
}
