//! Decides whether a dispatch would fail `validate` with a mutant in its kernel.
//!
//! A mutant is held against the same build with no mutant on, and not against the capture. The switches keep a compiler
//! from fusing operations, and so that build's own rounding would pass for a catch.

use super::launched::Launched;
use super::rig::{Rig, Run};
use crate::basics::error::{Error, Result};
use crate::compare::text::{TextMatch, compare_text};
use crate::operations::rounding::Rounding;
use crate::results::coverage::Catch;
use crate::rules::allowance::{Allowance, ToleranceMode};
use crate::rules::criteria::{Criteria, PRINTED, Rules};
use crate::run::outputs::Outputs;
use crate::run::print_log::Printed;
use crate::run::unwritten::{Observed, Unwritten};
use clreplay_compare::Tolerance;
use clreplay_format::{Launch, Side};
use clreplay_instrument::{Mishap, Pace, Sighting, Space, Subject, Tally, Verb, Watched};
use clreplay_replay::GUARD_SIZE;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

/// A number that no mutant has. With it the kernel is as it was, but its loops have a limit.
const NO_MUTANT: usize = u32::MAX as usize - 1;
/// What unset memory holds: a large number in any type, and else zeros, if the kernel itself counts on those.
const UNSET: [u8; 2] = [0x4b, 0];
/// A work-item hangs if its loops make this many times their usual rounds, and its group makes [`LEAST_ROUNDS`].
const SLOWDOWN_OF_A_HANG: u32 = 64;
const LEAST_ROUNDS: u64 = 1 << 21;
/// For a hang that no loop shows, as at a barrier.
const LEAST_PATIENCE: Duration = Duration::from_secs(10);
/// An access this many bytes away from its buffer counts as a crash.
const FAR: i64 = 16 << 20;
/// The share of an argument's largest number that is surely no more than other rounding.
const SURELY_ROUNDING: f64 = 1.0 / 65536.0;

pub(super) struct Referee<'a> {
    rounding: Rounding<'a>,
    inputs: Outputs<'a>,
    /// The outputs with no mutant on.
    expected: Outputs<'a>,
    /// The memory that nobody wrote, and those outputs with a fill in it.
    on_fill: Option<(Unwritten, Outputs<'a>)>,
    /// None if it is not compared.
    printed: Option<Printed>,
    /// The sites at which the kernel itself strays.
    own_strays: BTreeSet<usize>,
    pace: Pace,
    patience: Duration,
    has_guards: bool,
}

impl<'a> Referee<'a> {
    /// It is an error if the rig does not give the recorded outputs.
    pub(super) fn new(rig: &mut Rig, rounding: Rounding<'a>, launched: &'a Launched, has_guards: bool) -> Result<Self> {
        let reader = rounding.device.replayer.reader();
        let stored = |side| Outputs::stored(&launched.capture, side, reader, Arc::clone(&launched.described));
        let recorded = stored(Side::After)?;

        for unset in UNSET {
            rig.unset = unset;
            let run = rig.run(None, &Unwritten::default())?;
            if !is_near(rounding, &recorded, &run.outputs)? {
                continue;
            }
            let mut referee = Self {
                rounding,
                inputs: stored(Side::Before)?,
                expected: run.outputs.copy_like(&recorded)?,
                on_fill: None,
                printed: None,
                own_strays: run.strays.iter().map(|tally| tally.site).collect(),
                pace: pace(run.usual_rounds, &launched.capture.dispatch.launch),
                patience: LEAST_PATIENCE.max(run.outputs.time().unwrap_or_default() * 4 * SLOWDOWN_OF_A_HANG),
                has_guards,
            };
            referee.learn_the_rest(rig)?;
            return Ok(referee);
        }
        let cause = "the program with mutants does not give the recorded outputs even with none of them on\n\
                     the kernel may have undefined behaviour; try clreplay check";
        Err(Error::Device(cause.into()))
    }

    /// Runs it again, to see whether what it prints repeats, and what it does on a fill.
    fn learn_the_rest(&mut self, rig: &mut Rig) -> Result<()> {
        let printed = rig.printed().clone();
        self.check_steadiness(rig)?;
        let repeats = compare_text(&printed.text, &rig.printed().text).may_be_only_order();
        if repeats && !self.rounding.rules.for_name(PRINTED).is_ignored() {
            self.printed = Some(printed);
        }

        let unwritten = Unwritten::of(&self.inputs.dispatch);
        if unwritten.is_empty() {
            return Ok(());
        }
        let run = rig.run(Some((NO_MUTANT, self.pace)), &unwritten)?;
        let observed = Observed { inputs: &self.inputs, outputs: &self.expected, on_fill: &run.outputs };
        if run.mishap.is_none() && !self.fails(&unwritten.restore_untouched(observed)?.0)? {
            self.on_fill = Some((unwritten, run.outputs.copy_like(&self.expected)?));
        }
        Ok(())
    }

    /// It is an error if one more run with no mutant would fail.
    pub(super) fn check_steadiness(&self, rig: &mut Rig) -> Result<()> {
        let run = rig.run(Some((NO_MUTANT, self.pace)), &Unwritten::default())?;
        if run.mishap.is_some() || self.fails(&run.outputs)? {
            let cause = "its outputs change from run to run by more than the rules allow\n\
                         try --tolerance auto or --unordered";
            return Err(Error::Device(cause.into()));
        }
        Ok(())
    }

    pub(super) fn judge(&self, rig: &mut Rig, mutant: usize) -> Result<Option<Catch>> {
        let watched = rig.watched;
        let run = match self.venture(rig, mutant, &Unwritten::default())? {
            Ok(run) => run,
            Err(catch) => return Ok(Some(catch)),
        };
        if let Some(catch) = run.strays.iter().find_map(|tally| self.catch_of_stray(watched, tally)) {
            return Ok(Some(catch));
        }
        if self.fails(&run.outputs)? {
            return Ok(Some(Catch::Different));
        }

        let outputs = run.outputs.copy_like(&self.expected.share())?;
        if self.prints_otherwise(rig.printed()) {
            return Ok(Some(Catch::Different));
        }
        self.judge_on_fill(rig, mutant, &outputs)
    }

    /// Zeros in fresh memory hide a lost store of a zero, and a new dependence on that memory.
    fn judge_on_fill(&self, rig: &mut Rig, mutant: usize, outputs: &Outputs) -> Result<Option<Catch>> {
        let Some((unwritten, expected_on_fill)) = &self.on_fill else { return Ok(None) };
        let run = match self.venture(rig, mutant, unwritten)? {
            Ok(run) => run,
            Err(catch) => return Ok(Some(catch)),
        };

        let observed = Observed { inputs: &self.inputs, outputs, on_fill: &run.outputs };
        let mut fails = self.fails(&unwritten.restore_untouched(observed)?.0)?;
        if !fails && let Some(exposed) = unwritten.expose_lost_stores(observed, expected_on_fill)? {
            fails = self.fails(&exposed)?;
        }
        Ok(if fails { Some(Catch::Different) } else { None })
    }

    /// The run of a mutant, unless it crashes or hangs.
    fn venture<'r>(
        &self,
        rig: &'r mut Rig,
        mutant: usize,
        filled: &Unwritten,
    ) -> Result<std::result::Result<Run<'r>, Catch>> {
        let parent = &self.rounding.device.parent;
        parent.limit_kernels_to(Some(self.patience));
        let run = parent.venture(format!("mutant {mutant}"), move || rig.run(Some((mutant, self.pace)), filled))?;
        parent.limit_kernels_to(None);

        Ok(match run {
            Ok(Run { mishap: Some(Mishap::Hang), .. }) => Err(Catch::Hang),
            Ok(Run { mishap: Some(Mishap::Crash), .. }) | Err(_) => Err(Catch::Crash),
            Ok(run) => Ok(run),
        })
    }

    /// A stray access has been led to a harmless place. Near its buffer, only the outputs or a guard would show it.
    fn catch_of_stray(&self, watched: &Watched, tally: &Tally) -> Option<Catch> {
        let Subject::Access { verb, .. } = watched.sites[tally.site].subject else { return None };
        let is_in_a_buffer = watched.objects[tally.first.object?].space == Space::Global;
        if !is_in_a_buffer || self.own_strays.contains(&tally.site) {
            return None;
        }

        let Sighting { position, limit, .. } = tally.first;
        let is_within = |margin: i64| (-margin..(limit as i64).saturating_add(margin)).contains(&position);
        if !is_within(FAR) {
            return Some(Catch::Crash);
        }
        let hits_a_guard = self.has_guards && verb != Verb::Read && is_within(GUARD_SIZE as i64);
        if hits_a_guard { Some(Catch::OutOfBounds) } else { None }
    }

    fn fails(&self, actual: &Outputs) -> Result<bool> {
        Ok(!passes(self.rounding, &self.expected, actual)?)
    }

    fn prints_otherwise(&self, actual: &Printed) -> bool {
        let Some(expected) = self.printed.as_ref().filter(|expected| !expected.is_cut && !actual.is_cut) else {
            return false;
        };
        let allowance = self.rounding.rules.for_name(PRINTED).allowance;
        match compare_text(&expected.text, &actual.text) {
            TextMatch::SameLines | TextMatch::SameCharacters => false,
            TextMatch::OtherNumbers => !allowance.is_loose(),
            TextMatch::OtherText => true,
        }
    }
}

/// A difference fails `validate` also where the noise that might excuse it cannot be measured.
fn passes(rounding: Rounding, expected: &Outputs, actual: &Outputs) -> Result<bool> {
    if expected.has_same_memory(actual) {
        return Ok(true);
    }
    match rounding.passes(expected, actual) {
        Err(Error::CannotMeasure { .. }) => Ok(false),
        outcome => outcome,
    }
}

/// Whether outputs are the recorded ones but for rounding. Measuring the noise costs a build, and so comes last.
fn is_near(rounding: Rounding, recorded: &Outputs, actual: &Outputs) -> Result<bool> {
    let allowance = Allowance::new(Tolerance::default(), Some(SURELY_ROUNDING), Some(ToleranceMode::Exact));
    let nearly_exact = rounding.rules.overruled_by(Criteria { allowance, ..Criteria::default() });
    let passes_under = |rules: &Rules| passes(Rounding { rules, ..rounding }, recorded, actual);
    Ok(passes_under(&nearly_exact)? || passes_under(&rounding.rules.with_mode(ToleranceMode::Auto))?)
}

fn pace(usual: u32, launch: &Launch) -> Pace {
    const USUAL_GROUP: u64 = 64;
    // Where a loop has a barrier, a whole group makes its rounds before any work-item gives up.
    let group = launch.work.local.as_ref().map_or(USUAL_GROUP, |local| local.iter().product());
    let least = (LEAST_ROUNDS / group.max(1)) as u32;
    Pace { usual, most: usual.saturating_mul(SLOWDOWN_OF_A_HANG).max(least) }
}
