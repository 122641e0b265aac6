//! Runs the noisy program, seed by seed.

use super::schedule::{FIRST_RUNS, Progress};
use crate::basics::error::{Error, Result};
use crate::compare::comparison::Reporting;
use crate::compare::judge::Judge;
use crate::compare::measurement::Measurement;
use crate::results::arg::ArgResult;
use crate::rules::criteria::Rules;
use crate::run::noisy::Instrumented;
use crate::run::outputs::Outputs;
use crate::run::prepared::Prepared;
use crate::worker::devices::ReadyDevice;
use clreplay_format::Capture;
use clreplay_instrument::Seed;
use std::time::Duration;

/// Noise can turn an index or a loop's end into a crash or a hang. Each such seed costs a worker.
const MOST_FAILURES: usize = 3;
/// After this long a seed counts as a hang, unless the run without noise was slow too.
const LEAST_PATIENCE: Duration = Duration::from_secs(10);

pub(super) struct Meter<'a> {
    pub judge: Judge<'a>,
    pub inputs: &'a Outputs<'a>,
    pub runner: Runner<'a>,
    pub measurement: Measurement,
}

/// The noisy program, which is built only when it has to run.
pub(super) struct Runner<'a> {
    device: &'a ReadyDevice,
    captured: &'a Capture,
    instrumented: &'a Instrumented,
    prepared: Option<Prepared<'a>>,
}

impl<'a> Runner<'a> {
    pub(super) fn new(device: &'a ReadyDevice, captured: &'a Capture, instrumented: &'a Instrumented) -> Self {
        Self { device, captured, instrumented, prepared: None }
    }

    /// The outputs, described as `like` is, or else the cause of the run's failure.
    fn run(&mut self, seed: Seed, like: &Outputs) -> Result<std::result::Result<Outputs<'_>, String>> {
        if self.prepared.is_none() {
            let prepared = self.device.prepare_noisy(self.captured, self.instrumented);
            self.prepared = Some(prepared.map_err(|error| {
                Error::cannot_measure(format!("the device rejects the instrumented copy of the program: {error}"))
            })?);
        }
        let prepared = self.prepared.as_mut().expect("prepared above");
        let outputs = self
            .device
            .parent
            .venture(format!("the noisy program, with {seed:?}"), move || prepared.run_with_seed(seed))?;
        Ok(outputs.map(|outputs| outputs.described_as(like)))
    }

    /// Makes the run without noise.
    pub(super) fn start(&mut self, judge: Judge, inputs: &Outputs) -> Result<Measurement> {
        let traits = self.instrumented.noisy.traits.clone();
        if !traits.rounds {
            return Ok(Measurement::without_runs(traits));
        }
        let failure =
            |cause| Error::cannot_measure(format!("the instrumented program, which is far slower, fails: {cause}"));

        let mut measurement =
            Measurement::starting_with(traits, &self.run(Seed::QUIET, inputs)?.map_err(failure)?, inputs)?;
        let first = measurement.quiet(inputs).copy_like(inputs)?;
        judge.check_steadiness(&mut measurement, &first, &self.run(Seed::QUIET, inputs)?.map_err(failure)?)?;
        Ok(measurement)
    }
}

impl Meter<'_> {
    /// Tries seeds until the noise explains how two sets of outputs differ, or more would not help. Returns the results
    /// of the regions in which it does not. No noise explains what is no finite number, so that is left aside.
    pub(super) fn widen_to_explain(
        &mut self,
        expected: &Outputs,
        actual: &Outputs,
        rules: &Rules,
    ) -> Result<Vec<ArgResult>> {
        let mut left_before = None;
        let mut next_look = FIRST_RUNS;
        loop {
            self.run_until(next_look)?;

            let noise = Some(&self.measurement);
            let mut unexplained =
                self.judge.comparer.compare_within(expected, actual, rules, Reporting::default(), noise)?.args;
            unexplained.retain(|arg| arg.noise.is_some() && !arg.verdict.passes() && mismatched_numbers(arg) > 0);
            let has_explained_some = unexplained.iter().all(|arg| arg.mismatches < arg.differing);

            let left = unexplained.iter().map(mismatched_numbers).sum();
            let progress = Progress { runs: self.measurement.runs, left, left_before, has_explained_some };
            match progress.next_look() {
                Some(runs) if self.can_go_on() => next_look = runs,
                _ => return Ok(unexplained),
            }
            left_before = Some(left);
        }
    }

    pub(super) fn run_until(&mut self, runs: u32) -> Result<()> {
        let parent = &self.runner.device.parent;
        parent.limit_kernels_to(Some(LEAST_PATIENCE.max(100 * self.measurement.quiet_time)));
        while self.measurement.runs < runs && self.can_go_on() {
            self.run_next_seed()?;
        }
        parent.limit_kernels_to(None);
        Ok(())
    }

    fn can_go_on(&self) -> bool {
        self.measurement.traits.rounds && !self.has_given_up()
    }

    pub(super) fn has_given_up(&self) -> bool {
        self.measurement.failures.len() >= MOST_FAILURES
    }

    fn run_next_seed(&mut self) -> Result<()> {
        let Self { judge, inputs, runner, measurement } = self;
        measurement.runs += 1;
        let seed = Seed::of_run(measurement.runs);

        let outputs = match runner.run(seed, inputs)? {
            Ok(outputs) => outputs,
            Err(cause) => {
                measurement.failures.push(cause);
                return Ok(());
            }
        };
        judge.widen(measurement, inputs, &outputs)?;

        // Noise makes a long sum far more sensitive to its order than the run without it, which was checked.
        if measurement.traits.has_atomics && judge.rules.is_nondeterministic() {
            return Ok(());
        }

        // A race would widen the envelope too, and shows in that a seed does not repeat.
        let first = outputs.copy_like(inputs)?;
        if let Ok(second) = runner.run(seed, inputs)? {
            judge.check_steadiness(measurement, &first, &second)?;
        }
        Ok(())
    }
}

fn mismatched_numbers(arg: &ArgResult) -> u64 {
    arg.mismatches - arg.noise.map_or(0, |fit| fit.not_numbers)
}
