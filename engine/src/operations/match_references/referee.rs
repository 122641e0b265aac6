//! Decides whether outputs match their references, and whether that match can be trusted.

use crate::basics::error::{Error, Result};
use crate::basics::warning::Warning;
use crate::compare::comparison::{Comparison, Reporting};
use crate::operations::rounding::Rounding;
use crate::operations::verify::names_in;
use crate::results::verdict::Verdict;
use crate::rules::criteria::Rules;
use crate::run::original::{NOT_KEPT, as_captured};
use crate::run::outputs::Outputs;
use crate::run::unwritten::Unwritten;
use crate::run::variant::Variant;
use crate::worker::devices::ReadyDevice;
use clreplay_format::{Capture, DeviceRecord};

const NOISIER: &str = "its own rounding explains that, but the captured program's does not, and that matches too";
const NEEDS_ZEROS: &str = "it matches only while fresh memory holds zeros, and the captured program does not need that \
                           (\"actual\" is from a run on other bytes there)";

/// The outputs of a run, or else the cause of its failure.
type Attempt<'a> = std::result::Result<Outputs<'a>, String>;

pub(super) struct Referee<'a> {
    pub device: &'a ReadyDevice,
    pub rules: &'a Rules,
    /// The recorded outputs, with the references in the place of some.
    pub references: &'a Outputs<'a>,
    /// A reference has built-in functions of its own, as a device that nobody knows would.
    pub unknown_device: DeviceRecord,
    /// The dispatch that is judged.
    pub own: &'a Capture,
    /// The same with the program that it was captured with, if that is another.
    pub forebear: Option<&'a Capture>,
}

impl Referee<'_> {
    pub(super) fn judge(&self, inputs: &Outputs, outputs: &Outputs) -> Result<Comparison> {
        let mut comparison = self.noise_of(self.own).compare(self.references, outputs, Reporting::default())?;
        let is_excused_by_noise = comparison.verdict().passes() && !self.passes_without_noise(outputs)?;

        // What is being tested must not widen its own tolerance.
        if is_excused_by_noise && let Some(forebear) = self.forebear_that_matches(&Unwritten::default())? {
            match self.noise_of(forebear).compare(self.references, outputs, Reporting::default()) {
                Ok(by_forebear) => comparison.take_failures(by_forebear, Verdict::Different, NOISIER),
                // A device binary has no noise to be held to.
                Err(Error::CannotMeasure { .. }) => {}
                Err(error) => return Err(error),
            }
        }

        let unwritten = Unwritten::of(&self.own.dispatch);
        if comparison.verdict().passes() && !unwritten.is_empty() {
            self.try_another_fill(&unwritten, &mut comparison)?;
        }
        if comparison.verdict().passes() && self.passes_without_noise(&unwritten.filled(inputs)?)? {
            comparison.warnings.push(Warning::InputsMatchReferences);
        }
        Ok(comparison)
    }

    /// The zeros of a capture hide a lost store, and a read of memory that nobody wrote.
    fn try_another_fill(&self, unwritten: &Unwritten, comparison: &mut Comparison) -> Result<()> {
        let on_fill = match self.run_own(unwritten)? {
            Ok(outputs) => outputs,
            Err(cause) => {
                comparison.warnings.push(Warning::NotRunOnFill { cause });
                return Ok(());
            }
        };
        if self.matches(self.own, &on_fill)? {
            return Ok(());
        }

        // This device may differ from the one that made the outputs, whatever the fill.
        if let Ok(on_zeros) = self.run_own(&Unwritten::default())?
            && self.compare_without_noise(&on_zeros, &on_fill)?.verdict().passes()
        {
            return Ok(());
        }

        if self.forebear_that_matches(unwritten)?.is_some() {
            let differing = self.compare_without_noise(self.references, &on_fill)?;
            comparison.take_failures(differing, Verdict::Different, NEEDS_ZEROS);
        } else {
            let args = names_in(&self.own.dispatch.launch, &unwritten.allocations());
            comparison.warnings.push(Warning::ReadsUnwritten { args, failure: None });
        }
        Ok(())
    }

    /// The captured program is a standard only if it computes what the references do.
    fn forebear_that_matches(&self, filled: &Unwritten) -> Result<Option<&Capture>> {
        let Some(forebear) = self.forebear else { return Ok(None) };
        let Ok(outputs) = self.run("the captured program", forebear, filled)? else { return Ok(None) };
        Ok(if self.matches(forebear, &outputs)? { Some(forebear) } else { None })
    }

    /// Runs the program that made the recorded outputs.
    fn run_own(&self, filled: &Unwritten) -> Result<Attempt<'_>> {
        match as_captured(self.own, self.device.replayer.reader())? {
            Some(own) => self.run("its own program", &own, filled),
            None => Ok(Err(NOT_KEPT.into())),
        }
    }

    fn run(&self, whose: &str, capture: &Capture, filled: &Unwritten) -> Result<Attempt<'_>> {
        self.device.parent.venture(format!("{whose}, with a fill in {:?}", filled.allocations()), || {
            // The captured program was not made for these arguments.
            let mut prepared = self.device.prepare(capture, &Variant { guard: true, ..Variant::default() })?;
            Ok(prepared.run_quietly(filled)?.copy_like(self.references)?.described_as(self.references))
        })
    }

    /// Whether outputs are known to match, within the noise of the program that made them.
    fn matches(&self, maker: &Capture, outputs: &Outputs) -> Result<bool> {
        match self.noise_of(maker).passes(self.references, outputs) {
            Err(Error::CannotMeasure { .. }) => Ok(false),
            other => other,
        }
    }

    fn passes_without_noise(&self, outputs: &Outputs) -> Result<bool> {
        Ok(self.compare_without_noise(self.references, outputs)?.verdict().passes())
    }

    fn compare_without_noise(&self, expected: &Outputs, actual: &Outputs) -> Result<Comparison> {
        self.device.comparer.compare_memory(expected, actual, self.rules, Reporting::default())
    }

    fn noise_of<'s>(&'s self, stored: &'s Capture) -> Rounding<'s> {
        Rounding { device: self.device, stored, rules: self.rules, other_device: Some(&self.unknown_device) }
    }
}
