//! Decides which side is the failing one, and which is the reference.

use super::lane::{Lane, Outcome, Run, Side};
use super::margin::Margin;
use super::tasks::MacrosTask;
use crate::basics::error::Result;
use crate::rules::criteria::Rules;
use crate::run::device::{DeviceInfo, DriverInfo};
use clreplay_format::Capture;
use clreplay_instrument::Macros;
use std::time::Duration;

/// The two sides, with what each makes of the dispatch.
pub(super) struct Sides {
    pub failing: (Side, Outcome),
    pub reference: Option<(Side, Run)>,
}

/// Asks the devices of this machine about one dispatch.
pub(super) struct Hearing<'a> {
    pub lane: &'a mut Lane,
    pub devices: &'a [DeviceInfo],
    /// With its recorded outputs, if it has any.
    pub capture: &'a Capture,
    pub rules: &'a Rules,
    pub guard: bool,
    /// How long a side may take and still be of use.
    pub patience: Duration,
    /// What each side that was no reference has done.
    pub notes: Vec<String>,
    /// Whether any side has had outputs.
    pub has_heard_any: bool,
}

impl Hearing<'_> {
    /// With the reference that the user has named. There is none if the two agree.
    pub(super) fn against(&mut self, here: Side, outcome: Outcome, named: &DeviceInfo) -> Result<Sides> {
        let side = if named.index == here.device.index { here.reoptimized() } else { Side::as_a_reference(named) };
        let Some(run) = self.hear(&side)? else { return Ok(Sides { failing: (here, outcome), reference: None }) };
        if !self.fails_beside(&outcome, &run)? {
            self.note(&side, "gives the same outputs");
            return Ok(Sides { failing: (here, outcome), reference: None });
        }
        if self.capture.dispatch.outputs_recorded && self.differs(self.capture, &run, self.margin(&outcome)?)? {
            self.note(&side, "does not give the recorded outputs, and is taken to be right since it was named");
        }
        Ok(Sides { failing: (here, outcome), reference: Some((side, run)) })
    }

    /// With the first side that gives the recorded outputs, if there is one. It may turn out to be the failing one.
    pub(super) fn find(&mut self, here: Side, outcome: Outcome) -> Result<Sides> {
        let margin = self.margin(&outcome)?;
        let mut for_here = 0;
        let mut candidates = self.candidates(&here).into_iter();
        while let Some(side) = candidates.next() {
            let Some(run) = self.hear(&side)? else { continue };
            let fails_here = self.fails_beside(&outcome, &run)?;
            if !fails_here || (self.capture.dispatch.outputs_recorded && self.differs(self.capture, &run, margin)?) {
                for_here += usize::from(!fails_here && side.device.index != here.device.index);
                self.note(&side, if fails_here { "gives other outputs again" } else { "gives the same outputs" });
                continue;
            }

            return Ok(match outcome {
                Ok(own)
                    if own.overruns.is_empty()
                        && self.is_wrong(&side, (&here, &own), for_here, candidates.as_slice(), margin)? =>
                {
                    self.note(&side, "gives the recorded outputs, and it is those that are wrong");
                    Sides { failing: (side, Ok(run)), reference: Some((here, own)) }
                }
                outcome => Sides { failing: (here, outcome), reference: Some((side, run)) },
            });
        }
        Ok(Sides { failing: (here, outcome), reference: None })
    }

    /// The same device with the other optimization, the capture's own, one of each other platform, and Oclgrind.
    fn candidates(&self, here: &Side) -> Vec<Side> {
        let driver = |device: &DeviceInfo| DriverInfo::of(&device.record);
        let home = DriverInfo::of(&self.capture.dispatch.device);
        let mut others: Vec<_> = self
            .devices
            .iter()
            .filter(|device| driver(device) != driver(&here.device))
            .map(Side::as_a_reference)
            .collect();
        others.sort_by_key(|side| (driver(&side.device) != home, side.is_simulated()));
        others.dedup_by_key(|side| side.device.record.platform.clone());
        if !self.capture.dispatch.program.has_binary() {
            others.insert(0, here.reoptimized());
        }
        others
    }

    /// Whether another device, which gives the recorded outputs, is itself at fault. It is if it gives ours without
    /// optimization, or if more of the others do than not.
    fn is_wrong(
        &mut self,
        witness: &Side,
        (here, own): (&Side, &Run),
        mut for_here: usize,
        others: &[Side],
        margin: Margin,
    ) -> Result<bool> {
        if witness.is_reoptimized || witness.is_simulated() {
            return Ok(false);
        }
        if let Some(run) = self.hear(&witness.reoptimized())?
            && !self.differs(&own.capture, &run, margin)?
        {
            return Ok(true);
        }

        let mut for_witness = 0;
        for side in others {
            let Some(run) = self.hear(side)? else { continue };
            for_here += usize::from(!self.differs(&own.capture, &run, margin)?);
            for_witness += usize::from(!self.differs(self.capture, &run, margin)?);
        }
        // Where the two may read other code, the others show only which of it they read.
        Ok(for_here > for_witness && self.macros_of(here)? == self.macros_of(witness)?)
    }

    /// The device's macros that the source asks for.
    fn macros_of(&mut self, side: &Side) -> Result<Option<Macros>> {
        Ok(self.lane.perform(&MacrosTask(side.program(self.capture)?))?.unwrap_or_default())
    }

    /// A side's run, if that has outputs.
    fn hear(&mut self, side: &Side) -> Result<Option<Run>> {
        self.lane.wait_at_most(self.patience);
        match self.lane.run(side, self.capture, self.guard)? {
            Ok(run) if run.overruns.is_empty() => {
                self.has_heard_any = true;
                return Ok(Some(run));
            }
            Ok(_) => self.note(side, "writes out of bounds"),
            Err(breakdown) => self.note(side, &format!("has no outputs: {}", breakdown.in_words())),
        }
        Ok(None)
    }

    fn note(&mut self, side: &Side, what: &str) {
        self.notes.push(format!("{} {what}", side.name(&self.capture.dispatch.program)));
    }

    /// By how much a side may miss the recorded outputs, and still be far closer to them than the failing one.
    fn margin(&self, outcome: &Outcome) -> Result<Margin> {
        match outcome {
            Ok(run) if self.capture.dispatch.outputs_recorded => {
                Ok(Margin::between(self.capture, &run.capture, self.rules)?.unwrap_or(Margin::WIDEST))
            }
            _ => Ok(Margin::WIDEST),
        }
    }

    fn fails_beside(&self, outcome: &Outcome, other: &Run) -> Result<bool> {
        let Ok(run) = outcome else { return Ok(true) };
        if !run.overruns.is_empty() {
            return Ok(true);
        }
        let is_as_recorded = !self.capture.dispatch.outputs_recorded
            || Margin::between(self.capture, &run.capture, self.rules)?.is_none();
        if is_as_recorded {
            return Ok(Margin::between(&other.capture, &run.capture, self.rules)?.is_some());
        }
        self.differs(&other.capture, run, self.margin(outcome)?)
    }

    fn differs(&self, expected: &Capture, run: &Run, margin: Margin) -> Result<bool> {
        Ok(!margin.differences(expected, &run.capture, self.rules)?.is_empty())
    }
}
