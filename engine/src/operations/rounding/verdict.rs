//! Compares, and measures the noise if that is needed.

use super::meter::{Meter, Runner};
use super::schedule::RUNS_FOR_A_TABLE;
use crate::basics::error::{Error, Result};
use crate::basics::warning::Warning;
use crate::compare::comparison::{Comparison, Reporting};
use crate::compare::judge::Judge;
use crate::compare::measurement::{Measurement, RegionNoise};
use crate::rules::criteria::Rules;
use crate::run::noisy::Instrumented;
use crate::run::original::{NOT_KEPT, as_captured};
use crate::run::outputs::Outputs;
use crate::run::unwritten::Unwritten;
use crate::run::variant::Variant;
use crate::types::resolver::Authority;
use crate::worker::devices::ReadyDevice;
use clreplay_compare::Type;
use clreplay_format::{Capture, DeviceRecord, Dispatch, Hash, Side};
use clreplay_instrument::{FILTER_STEPS, NoiseOptions};
use std::collections::BTreeMap;
use std::sync::Arc;

/// A capture, with the device to measure its noise on. What is being tested has no say in the noise.
#[derive(Clone, Copy)]
pub(crate) struct Rounding<'a> {
    pub device: &'a ReadyDevice,
    pub stored: &'a Capture,
    pub rules: &'a Rules,
    /// The device that made the actual outputs, if they are another run's.
    pub other_device: Option<&'a DeviceRecord>,
}

#[derive(Clone, Copy)]
enum Wanted {
    Verdict,
    Report(Reporting),
}

impl Rounding<'_> {
    /// Compares the memory of two sets of outputs of the capture's launch. `expected` is from its own program.
    pub(crate) fn compare(self, expected: &Outputs, actual: &Outputs, reporting: Reporting) -> Result<Comparison> {
        self.compare_as_far_as(Wanted::Report(reporting), expected, actual)
    }

    /// The verdict of [`Self::compare`] alone, which is quicker to have for a failure.
    pub(crate) fn passes(self, expected: &Outputs, actual: &Outputs) -> Result<bool> {
        Ok(self.compare_as_far_as(Wanted::Verdict, expected, actual)?.verdict().passes())
    }

    fn compare_as_far_as(self, wanted: Wanted, expected: &Outputs, actual: &Outputs) -> Result<Comparison> {
        let reporting = if let Wanted::Report(reporting) = wanted { reporting } else { Reporting::default() };
        let comparer = &self.device.comparer;
        let without_noise = comparer.compare_memory(expected, actual, self.rules, reporting)?;
        if !without_noise.awaits_noise {
            return Ok(without_noise);
        }

        self.with_meter(expected, |meter, captured, rules| {
            let unexplained = meter.widen_to_explain(expected, actual, rules)?;
            if meter.has_given_up() && !unexplained.is_empty() {
                return Err(Error::cannot_measure(format!("with noise in it, {}", meter.measurement.failures[0])));
            }
            if matches!(wanted, Wanted::Verdict) && !unexplained.is_empty() {
                return Ok(without_noise);
            }
            self.check_instrumentation(meter, captured, expected)?;

            let mut comparison =
                comparer.compare_within(expected, actual, rules, reporting, Some(&meter.measurement))?;
            comparison.notes.extend(notes_on(&meter.measurement));
            for (arg, share) in (Judge { comparer, rules }).too_wide(&meter.measurement, meter.inputs, expected)? {
                comparison.warnings.push(Warning::WideNoise { arg, percent: (100.0 * share) as u32 });
            }
            if self.stored.intel_layout && have_same_files(&captured.dispatch, &expected.dispatch) {
                comparison.warnings.push(Warning::UnpinnedProgram);
            }
            Ok(comparison)
        })
    }

    /// What the noise excuses in each region of the capture's own outputs, and the rules with the types that go with it.
    pub(crate) fn tabulate(self, expected: &Outputs) -> Result<(BTreeMap<String, RegionNoise>, Rules)> {
        self.with_meter(expected, |meter, captured, rules| {
            meter.run_until(RUNS_FOR_A_TABLE)?;
            self.check_instrumentation(meter, captured, expected)?;
            Ok((self.device.comparer.noise_by_region(expected, rules, &meter.measurement)?, rules.clone()))
        })
    }

    /// Hands over a meter that has made its run without noise, the dispatch as it was captured, and the rules to judge by.
    fn with_meter<T>(
        self,
        expected: &Outputs,
        work: impl FnOnce(&mut Meter, &Capture, &Rules) -> Result<T>,
    ) -> Result<T> {
        let comparer = &self.device.comparer;
        let captured = self.captured()?;
        let spans_devices = self.spans_devices();
        let options =
            NoiseOptions { launch: &captured.dispatch.launch, assumed_ulp: self.rules.native_ulp(), spans_devices };
        let instrumented = self.device.instrumenter.instrument(&captured.dispatch, &options)?;
        let rules = self.with_stored_types(&instrumented, &expected.dispatch);
        let judge = Judge { comparer, rules: &rules.for_measuring() };
        let reader = self.device.replayer.reader();
        let inputs =
            Outputs::stored(&captured, Side::Before, reader, Arc::clone(&expected.dispatch))?.described_as(expected);

        let key = key_of(&captured.dispatch, &inputs, &rules, spans_devices);
        let mut runner = Runner::new(self.device, &captured, &instrumented);
        let measurement = match self.device.last_measurement.take() {
            Some((known, measurement)) if known == key => measurement,
            _ => runner.start(judge, &inputs)?,
        };
        let mut meter = Meter { judge, inputs: &inputs, runner, measurement };

        let outcome = work(&mut meter, &captured, &rules)?;
        self.device.last_measurement.set(Some((key, meter.measurement)));
        Ok(outcome)
    }

    /// Whether any of the outputs are from another device than the one that measures.
    fn spans_devices(self) -> bool {
        let own = &self.device.replayer.device().record;
        self.stored.dispatch.device != *own || self.other_device.is_some_and(|other| other != own)
    }

    /// The dispatch as it was captured, ready to be instrumented.
    pub(crate) fn captured(self) -> Result<Capture> {
        let mut captured =
            as_captured(self.stored, self.device.replayer.reader())?.ok_or(Error::cannot_measure(NOT_KEPT))?;
        if captured.intel_layout {
            captured = self.device.fit_dump(&captured)?;
        }
        captured.dispatch.program_variables |=
            self.device.comparer.types.reflection_on_device(&captured.dispatch).has_variables;
        Ok(captured)
    }

    /// The rules, with a type for each argument that is declared as bytes or integers, and is given other numbers.
    fn with_stored_types(self, instrumented: &Instrumented, dispatch: &Dispatch) -> Rules {
        let mut rules = self.rules.clone();
        for (&index, &stored) in &instrumented.stored_scalars {
            let Some(arg) = dispatch.launch.args.get(index) else { continue };
            let is_other = match self.device.comparer.types.of_arg(dispatch, arg, Authority::Program) {
                Some(Type::Scalar(declared)) if declared.size() == 1 => stored.size() > 1,
                Some(Type::Scalar(declared)) => stored.is_float() && !declared.is_float(),
                _ => arg.type_name.as_deref() == Some("void*"),
            };
            let is_aligned = arg.binding.view().is_some_and(|view| view.offset.is_multiple_of(stored.size() as u64));
            if is_other && is_aligned {
                rules.fall_back_on_type(index, stored.name());
            }
        }
        rules
    }

    /// Without noise, the instrumented program must give what the plain one does: as it was recorded, or else here.
    fn check_instrumentation(self, meter: &mut Meter, captured: &Capture, expected: &Outputs) -> Result<()> {
        if !meter.measurement.traits.rounds {
            return Ok(());
        }
        let quiet = meter.measurement.quiet(meter.inputs).copy_like(expected)?;
        if meter.widen_to_explain(expected, &quiet, meter.judge.rules)?.is_empty() {
            return Ok(());
        }

        let plain = self.device.parent.venture("the captured program, beside the noisy one".into(), || {
            let mut prepared = self.device.prepare(captured, &Variant::default())?;
            Ok(prepared.run_quietly(&Unwritten::default())?.copy_like(expected)?.described_as(expected))
        })?;
        let plain =
            plain.map_err(|cause| Error::cannot_measure(format!("the captured program fails here: {cause}")))?;

        let unexplained = meter.widen_to_explain(&plain, &quiet, meter.judge.rules)?;
        let Some(arg) = unexplained.first() else { return Ok(()) };
        let places = arg
            .places
            .iter()
            .map(|place| format!("\n{}: plain {}, instrumented {}", place.at, place.expected, place.actual));
        Err(Error::cannot_measure(format!(
            "even without noise, the instrumented program does not match the plain one in `{}`{}\n\
             the cause may be undefined behaviour, a stored address, or a fault of the compiler or of clreplay",
            arg.name,
            places.collect::<String>()
        )))
    }
}

fn have_same_files(one: &Dispatch, other: &Dispatch) -> bool {
    let [ours, theirs] = [one, other].map(|dispatch| dispatch.program.files().into_iter().map(|file| &file.blake3));
    ours.eq(theirs)
}

/// A hash of all that a measurement depends on. `tune` needs the same one for each of its candidates.
fn key_of(dispatch: &Dispatch, inputs: &Outputs, rules: &Rules, spans_devices: bool) -> Hash {
    let Dispatch { program, launch, earlier, .. } = dispatch;
    let mut hasher = blake3::Hasher::new();
    hasher.update(program.identity().as_bytes());
    hasher.update(&[u8::from(spans_devices)]);
    hasher.update(format!("{} {:?} {:?} {earlier:?} {rules:?}", launch.kernel, launch.work, launch.args).as_bytes());
    for hash in inputs.memory.iter().flat_map(|memory| memory.hashes()) {
        hasher.update(hash.as_bytes());
    }
    hasher.finalize()
}

fn notes_on(measurement: &Measurement) -> Vec<String> {
    let Measurement { traits, runs, failures, .. } = measurement;
    if !traits.rounds {
        return vec!["nothing in the captured kernel rounds".into()];
    }

    let mut notes = vec![format!("the rounding noise is that of the captured program, with {runs} seeds")];
    if !traits.assumed_bounds.is_empty() {
        let bounds: Vec<_> = traits.assumed_bounds.iter().map(|(name, ulp)| format!("{ulp} ULP for {name}")).collect();
        notes.push(format!("it assumes {}; --native-ulp sets that", bounds.join(", ")));
    }
    if traits.filters_images {
        notes.push(format!("it assumes that the weights of a linear filter are right to 1/{FILTER_STEPS}"));
    }
    if let Some(cause) = failures.first() {
        notes.push(format!("{} of those seeds gave no outputs: {cause}", failures.len()));
    }
    notes
}
