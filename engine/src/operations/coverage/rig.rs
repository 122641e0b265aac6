//! The program with mutants, built for one dispatch.

use super::launched::Launched;
use crate::basics::error::Result;
use crate::run::outputs::Outputs;
use crate::run::prepared::Prepared;
use crate::run::print_log::Printed;
use crate::run::unwritten::Unwritten;
use crate::run::watched::with_watches;
use crate::worker::devices::ReadyDevice;
use clreplay_format::Dispatch;
use clreplay_instrument::{Mishap, Mutated, Pace, Tally, Watched};
use std::sync::Arc;

pub(super) struct Rig<'a> {
    prepared: Prepared<'a>,
    pub watched: &'a Watched,
    described: Arc<Dispatch>,
    /// The bytes of variables and local memory that nothing has set.
    pub unset: u8,
}

/// What a run has left.
pub(super) struct Run<'a> {
    pub outputs: Outputs<'a>,
    pub strays: Vec<Tally>,
    pub mishap: Option<Mishap>,
    /// See [`Pace::usual`].
    pub usual_rounds: u32,
}

impl<'a> Rig<'a> {
    pub(super) fn new(device: &'a ReadyDevice, launched: &Launched, mutated: &'a Mutated) -> Result<Self> {
        let watched = &mutated.watched;
        let capture = with_watches(&launched.capture, watched, &device.replayer.device().record);
        Ok(Self {
            prepared: device.prepare_own(capture)?,
            watched,
            described: Arc::clone(&launched.described),
            unset: 0,
        })
    }

    /// With no mutant, its loops have no limit.
    pub(super) fn run(&mut self, mutant: Option<(usize, Pace)>, filled: &Unwritten) -> Result<Run<'_>> {
        let Self { prepared, watched, described, unset } = self;
        let steer = |allocation: usize, bytes: &mut [u8]| {
            if allocation < described.launch.allocations.len() {
                return filled.fill(allocation, bytes);
            }
            for object in 0..watched.objects.len() {
                Watched::set_fill(bytes, object, [*unset; 8]);
            }
            if let Some((number, pace)) = mutant {
                Mutated::switch_on(bytes, number, pace);
            }
            true
        };

        let mut outputs = prepared.run_altered(&steer)?;
        outputs.dispatch = Arc::clone(described);
        let log = outputs.memory.pop().expect("a watched kernel has a log");
        let log = log.read_all()?;
        let strays = watched.tallies(&log);
        Ok(Run { outputs, strays, mishap: Mutated::mishap(&log), usual_rounds: Mutated::usual_rounds(&log) })
    }

    /// What the last run printed.
    pub(super) fn printed(&self) -> &Printed {
        self.prepared.printed()
    }
}
