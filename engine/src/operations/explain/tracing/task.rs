//! Runs a traced program.

use crate::basics::error::Result;
use crate::operations::assignment::SentAssignment;
use crate::operations::explain::scrutiny::{as_it_runs, parse, run_for_log};
use crate::run::logging::with_log;
use crate::run::variant::Variant;
use crate::worker::devices::{Devices, ReadyDevice};
use crate::worker::task::Task;
use clreplay_compare::Scalar;
use clreplay_format::Capture;
use clreplay_instrument::{NoiseOptions, Seed, TraceLog, Traced, TracedValue, add_trace};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;

const SEEDS: u32 = 24;

#[derive(Serialize, Deserialize)]
pub(in crate::operations) struct TraceTask {
    pub(super) assignment: SentAssignment,
    pub(super) variant: Variant,
    /// The index of a failing argument.
    pub(super) watched: Option<usize>,
    pub(super) wanted: Wanted,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum Wanted {
    /// A work-item that stores to this byte of the watched argument.
    Writer(u64),
    Values {
        work_item: u64,
        with_noise: bool,
    },
}

#[derive(Default, Serialize, Deserialize)]
pub(in crate::operations) struct Trace {
    pub(super) writer: Option<u64>,
    pub(super) sites: Vec<Site>,
    pub(super) values: Vec<Value>,
    /// Whether later values were left out.
    pub(super) is_cut: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Site {
    pub file: String,
    pub line: usize,
    pub name: String,
    pub reads: Vec<String>,
    pub code: String,
    pub what: String,
    /// The name of the type of each lane.
    pub scalar: String,
}

impl Site {
    pub(super) fn scalar(&self) -> Scalar {
        Scalar::ALL.into_iter().find(|scalar| scalar.name() == self.scalar).expect("a worker names a type")
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Value {
    pub site: usize,
    /// How often the work-item had passed that site before.
    pub pass: usize,
    pub lanes: Vec<u64>,
    /// How far rounding has moved each lane. It is empty if that was not measured.
    pub noise: Vec<f64>,
}

impl Task for TraceTask {
    const NAME: &str = "trace";
    type Output = Trace;

    fn perform(self, devices: &mut Devices) -> Result<Trace> {
        let (stored, device, rules) = self.assignment.open(devices)?;
        let capture = as_it_runs(device, &stored, &self.variant)?;
        let traced =
            parse(device, &capture, |parsed| add_trace(parsed, &capture.dispatch.launch.kernel, self.watched))?;
        let run = |log| run_for_log(device, &capture, &traced.program, log).map(|log| TraceLog::read(&log));

        let (work_item, with_noise) = match self.wanted {
            Wanted::Writer(offset) => {
                return Ok(Trace { writer: run(TraceLog::watching(offset))?.writer(), ..Trace::default() });
            }
            Wanted::Values { work_item, with_noise } => (work_item, with_noise),
        };
        let log = run(TraceLog::following(work_item))?;
        let mut values = counted(traced.values(&log));
        if with_noise {
            let logging = with_log(&capture, &traced.program, TraceLog::following(work_item));
            measure_noise(device, &logging, rules.native_ulp(), &traced, &mut values)?;
        }

        let sites = traced.sites.into_iter().map(|site| Site {
            file: site.at.file,
            line: site.at.line,
            name: site.name,
            reads: site.reads,
            code: site.code,
            what: site.what,
            scalar: site.scalar.name().into(),
        });
        Ok(Trace { writer: None, sites: sites.collect(), values, is_cut: log.is_full() })
    }
}

fn counted(values: Vec<TracedValue>) -> Vec<Value> {
    let mut passes = HashMap::<_, usize>::new();
    let mut counted = Vec::new();
    for TracedValue { site, lanes } in values {
        let pass = passes.entry(site).or_default();
        counted.push(Value { site, pass: *pass, lanes, noise: Vec::new() });
        *pass += 1;
    }
    counted
}

/// Puts rounding noise into the traced program, as `--tolerance auto` does into a plain one.
fn measure_noise(
    device: &ReadyDevice,
    logging: &Capture,
    assumed_ulp: Option<u32>,
    traced: &Traced,
    values: &mut [Value],
) -> Result<()> {
    let options = NoiseOptions { launch: &logging.dispatch.launch, assumed_ulp, spans_devices: true };
    let instrumented = device.instrumenter.instrument(&logging.dispatch, &options)?;
    for value in values.iter_mut() {
        value.noise = vec![0.0; value.lanes.len()];
    }
    if !instrumented.noisy.traits.rounds {
        return Ok(());
    }

    let places: HashMap<_, _> =
        values.iter().enumerate().map(|(index, value)| ((value.site, value.pass), index)).collect();
    let mut prepared = device.prepare_noisy(logging, &instrumented)?;
    for run in 1..=SEEDS {
        let outputs = prepared.run_with_seed(Seed::of_run(run))?;
        let log = TraceLog::read(&outputs.memory.last().expect("the log is there").read_all()?);
        for noisy in counted(traced.values(&log)) {
            let Some(&index) = places.get(&(noisy.site, noisy.pass)) else { continue };
            let Value { lanes, noise, .. } = &mut values[index];
            for (lane, noise) in noise.iter_mut().enumerate() {
                *noise = noise.max(distance(traced.sites[noisy.site].scalar, lanes[lane], noisy.lanes[lane]));
            }
        }
    }
    Ok(())
}

/// How far two numbers are apart. It is always finite, and zero only for the same number.
pub(super) fn distance(scalar: Scalar, one: u64, other: u64) -> f64 {
    let (first, second) = (scalar.to_f64(one), scalar.to_f64(other));
    if one == other || (scalar.is_float() && (first == second || (first.is_nan() && second.is_nan()))) {
        return 0.0;
    }
    let distance = (first - second).abs();
    if !distance.is_finite() {
        return f64::MAX;
    }
    if scalar.is_float() { distance } else { distance.max(1.0) }
}
