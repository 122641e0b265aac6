//! Runs a dispatch with counters in its program.

use super::launched::Launched;
use super::line_directives;
use crate::basics::error::{Error, Result};
use crate::basics::path_bytes;
use crate::operations::assignment::SentAssignment;
use crate::run::logging::{leave_registers_for_the_group, with_log};
use crate::run::source_line::{SourceMap, lines_of};
use crate::run::unwritten::Unwritten;
use crate::run::variant::Variant;
use crate::worker::devices::{Devices, ReadyDevice};
use crate::worker::task::Task;
use clreplay_format::Capture;
use clreplay_instrument::{self as instrument, Chart, Parsed, add_counters};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::path::PathBuf;

#[derive(Serialize, Deserialize)]
pub(in crate::operations) struct CountTask {
    pub(super) assignment: SentAssignment,
    pub(super) variant: Variant,
    pub(super) lists_mutants: bool,
    /// The keys of the charts that the parent has.
    pub(super) known: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(in crate::operations) struct Counts {
    /// The same for all runs of one kernel of one program on one device.
    pub(super) key: String,
    /// None if the key is known.
    pub(super) description: Option<Description>,
    pub(super) counters: Vec<u64>,
    /// The bytes of the dispatch's memory.
    pub(super) size: u64,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Description {
    pub chart: Chart,
    pub texts: Vec<ProgramText>,
    /// All the kernels of the program.
    pub kernels: Vec<String>,
}

/// A source or a header that the chart has places in.
#[derive(Serialize, Deserialize)]
pub(super) struct ProgramText {
    /// What the chart calls it.
    pub name: String,
    /// Its path in a capture.
    pub path: String,
    pub lines: Vec<String>,
    /// A file with this text: among today's headers, or else in the capture.
    #[serde(with = "path_bytes")]
    pub on_disk: Option<PathBuf>,
}

impl Task for CountTask {
    const NAME: &str = "count";
    type Output = Counts;

    fn perform(self, devices: &mut Devices) -> Result<Counts> {
        let (stored, device, _) = self.assignment.clone().open(devices)?;
        let launched = Launched::new(device, &stored, &self.variant)?;
        let dispatch = &launched.capture.dispatch;
        let record = &device.replayer.device().record;

        let pass = |parsed: &Parsed| add_counters(parsed, &dispatch.launch.kernel, self.lists_mutants);
        let instrument = || device.parser.with_parsed(&line_directives::marked(dispatch), pass);
        let counted = device.counted.get_or_make(dispatch, self.lists_mutants, instrument).map_err(as_error)?;

        let mut counting = with_log(&launched.capture, &counted.program, counted.log());
        leave_registers_for_the_group(&mut counting.dispatch, record);
        let mut prepared = device.prepare_own(counting)?;
        let outputs = prepared.run_quietly(&Unwritten::default())?;
        let counters = counted.counters(&outputs.memory.last().expect("it has a log").read_all()?);

        let kernels: BTreeSet<_> = dispatch.launches().map(|launch| &launch.kernel).collect();
        let key = format!("{} {} {kernels:?} {record:?}", dispatch.program.identity(), dispatch.launch.kernel);
        let key = format!("{:.32}", blake3::hash(key.as_bytes()).to_hex());
        let mut description = None;
        if !self.known.contains(&key) {
            description = Some(self.describe(device, &launched.capture, &counted.chart)?);
        }
        let size = dispatch.launch.allocations.iter().map(|allocation| allocation.size).sum();
        Ok(Counts { key, description, counters, size })
    }
}

impl CountTask {
    fn describe(&self, device: &ReadyDevice, capture: &Capture, chart: &Chart) -> Result<Description> {
        let program = &capture.dispatch.program;
        let map = SourceMap { stored: capture, rule: &self.variant.source, program };

        let mut chart = chart.clone();
        line_directives::unmark(&mut chart, program);

        let mut texts = Vec::new();
        for name in chart.places_mut().map(|at| &at.file).collect::<BTreeSet<_>>() {
            let file = map.file_called(name).ok_or(Error::Device(format!("it has code from outside, in {name}")))?;
            let lines = lines_of(&file.text());
            texts.push(ProgramText { name: name.clone(), path: file.path.clone(), lines, on_disk: map.on_disk(file) });
        }
        Ok(Description { chart, texts, kernels: device.replayer.kernel_names(program)? })
    }
}

/// A missing clang ends the whole run. Any other failure is about one program.
pub(super) fn as_error(error: instrument::Error) -> Error {
    match error {
        instrument::Error::NoClang | instrument::Error::CannotRunClang { .. } => {
            Error::NoCoverage { cause: error.to_string() }
        }
        _ => Error::Device(error.to_string()),
    }
}
