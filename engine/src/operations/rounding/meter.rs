//! Runs the noisy program, seed by seed.

use super::schedule::{FIRST_RUNS, Progress};
use crate::basics::error::{Error, Result};
use crate::compare::comparison::Reporting;
use crate::compare::noise::{Judge, Measurement};
use crate::rules::criteria::Rules;
use crate::run::noisy::Instrumented;
use crate::run::outputs::Outputs;
use crate::run::prepared::Prepared;
use crate::worker::devices::ReadyDevice;
use clreplay_format::Capture;
use clreplay_instrument::Seed;

/// Noise can turn an index or a loop's end into a crash or a hang. Each such seed costs a worker.
const MOST_FAILURES: usize = 3;
/// The seeds that are run twice in any kernel, to see whether a run repeats. With atomics, all are.
const RUNS_REPEATED: u32 = 2;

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
            self.prepared = Some(prepared.map_err(Error::while_measuring)?);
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
        measurement.check_steadiness(judge, &first, &self.run(Seed::QUIET, inputs)?.map_err(failure)?)?;
        Ok(measurement)
    }
}

impl Meter<'_> {
    /// Tries seeds until the noise explains how two sets of outputs differ, or more would not help. Returns the names of
    /// the regions in which it does not.
    pub(super) fn widen_to_explain(
        &mut self,
        expected: &Outputs,
        actual: &Outputs,
        rules: &Rules,
    ) -> Result<Vec<String>> {
        let mut left_before = None;
        let mut next_look = FIRST_RUNS;
        loop {
            while self.measurement.runs < next_look && self.can_go_on() {
                self.run_next_seed()?;
            }

            let noise = Some(&self.measurement);
            let mut unexplained =
                self.judge.comparer.compare_within(expected, actual, rules, Reporting::default(), noise)?.args;
            unexplained.retain(|arg| arg.noise.is_some());
            let has_explained_some = unexplained.iter().any(|arg| arg.mismatches < arg.differing);
            unexplained.retain(|arg| !arg.verdict.passes());

            let left = unexplained.iter().map(|arg| arg.mismatches).sum();
            let progress = Progress { runs: self.measurement.runs, left, left_before, has_explained_some };
            match progress.next_look() {
                Some(runs) if self.can_go_on() => next_look = runs,
                _ => return Ok(unexplained.into_iter().map(|arg| arg.name).collect()),
            }
            left_before = Some(left);
        }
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
        measurement.widen(*judge, inputs, &outputs)?;

        if measurement.traits.has_atomics || measurement.runs <= RUNS_REPEATED {
            let first = outputs.copy_like(inputs)?;
            if let Ok(second) = runner.run(seed, inputs)? {
                measurement.check_steadiness(*judge, &first, &second)?;
            }
        }
        Ok(())
    }
}
