//! The failure that every reproducer must show.

use super::lane::{Breakdown, Side};
use super::margin::Margin;
use crate::results::reduction::FailureKind;
use crate::rules::criteria::Rules;
use clreplay_format::{Capture, Launch};

pub(super) struct Case {
    pub failing: Side,
    pub reference: Option<Side>,
    pub symptom: Symptom,
    /// The launch that the rules and the symptom count arguments in.
    pub launch: Launch,
    pub rules: Rules,
    /// The runs in one of which it must fail.
    pub runs: u32,
}

pub(super) enum Symptom {
    /// One of some arguments differs by more than a margin. None stands for memory that is no argument.
    Differs {
        args: Vec<Option<usize>>,
        margin: Margin,
    },
    /// It writes into a guard zone.
    Overruns,
    BreaksDown(Breakdown),
}

impl Case {
    pub(super) fn kind(&self) -> FailureKind {
        match &self.symptom {
            Symptom::Differs { .. } => FailureKind::Differs,
            Symptom::Overruns => FailureKind::OutOfBounds,
            Symptom::BreaksDown(breakdown) => breakdown.kind,
        }
    }

    /// Whether the failure lies in outputs that nothing here can make anew.
    pub(super) fn needs_recorded_outputs(&self) -> bool {
        self.kind() == FailureKind::Differs && self.reference.is_none()
    }

    /// An exhibit's capture, with the device that has made its outputs.
    pub(super) fn as_recorded(&self, capture: &Capture) -> Capture {
        let mut capture = capture.clone();
        if !self.needs_recorded_outputs() {
            capture.dispatch.device = self.reference.as_ref().unwrap_or(&self.failing).device.record.clone();
        }
        capture
    }

    /// Where instrumented builds run. A failing side may spoil them, and Oclgrind is too slow for them.
    pub(super) fn inspector(&self) -> &Side {
        let is_avoidable = |side: &&Side| side.is_simulated() && self.kind() == FailureKind::Differs;
        self.reference.as_ref().filter(|side| !is_avoidable(side)).unwrap_or(&self.failing)
    }
}
