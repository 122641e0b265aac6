//! Runs a sample of a dispatch on Oclgrind: two groups, and then as many as a few seconds allow.

use super::memory::{MOST_SHADOWED, cut_short, make_buffers};
use super::sample::{Sample, Spread};
use crate::basics::error::{Error, Result};
use crate::operations::check::case::{Case, Checked, Touch};
use crate::operations::complaints::{Interpreter, failure_in};
use crate::os;
use crate::results::check::{Check, Judge};
use crate::results::fault::{Fault, FaultKind};
use crate::run::oclgrind::{Complaint, take_complaints};
use crate::run::source_line::SourceMap;
use crate::run::unwritten::Unwritten;
use crate::worker::devices::{Devices, ReadyDevice};
use crate::worker::task::Task;
use clreplay_format::{Arg, Binding, Capture, Program};
use clreplay_reflect::options;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

const FIRST_GROUPS: u64 = 2;
/// The larger sample has up to so many work-items if they take that long at most.
const SAMPLE_SIZES: [(u64, Duration); 2] = [(4096, Duration::from_secs(8)), (16384, Duration::from_secs(2))];
/// Groups differ in their cost, so it gets longer than it should take.
const LONGEST_SAMPLE: Duration = Duration::from_secs(30);
/// Oclgrind builds no OpenCL C 3.0 and runs no generic pointers, and most sources do without what they ask for.
const OLDER_VERSIONS: [(u32, &str); 2] = [(200, "-cl-std=CL2.0"), (120, "-cl-std=CL1.2")];

#[derive(Serialize, Deserialize)]
pub(in crate::operations) struct SimulationTask {
    pub case: Case,
    pub checks: Vec<Check>,
    pub accesses: Accesses,
    pub touches: Vec<Touch>,
}

/// Which bad accesses Oclgrind is to report. The device is the better judge of bounds, as it runs all work-items.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(in crate::operations) enum Accesses {
    None,
    Misaligned,
    All,
}

/// What a sample has shown.
struct Simulated {
    faults: Vec<Fault>,
    work_items: u64,
    time: Duration,
    /// Whether Oclgrind had more to say than it may.
    fell_silent: bool,
}

impl Task for SimulationTask {
    const NAME: &str = "check on Oclgrind";
    type Output = Checked;

    fn perform(self, devices: &mut Devices) -> Result<Checked> {
        let original = self.case.assignment.entry.clone().open()?;
        let mut capture = original.clone();
        if let Some(marked) = &self.case.for_oclgrind {
            marked.put_into(&mut capture.dispatch)?;
            for launch in capture.dispatch.launches_mut() {
                launch.args.push(Arg::new(Binding::Value(0u32.to_ne_bytes().into())));
            }
        }
        if capture.dispatch.program.units().iter().any(|unit| unit.source().is_none()) {
            return Err(Error::Device("only a source can run, and the capture has SPIR-V or a binary".into()));
        }
        capture.dispatch.alternatives.clear();
        let device = devices.open(Some("Oclgrind"), &capture.dispatch.device)?;

        // Where its memory is not the real one, a stray access says that the run is not the real one either.
        let mut doubt = None;
        if make_buffers(&mut capture.dispatch) {
            doubt = Some("it follows pointers through SVM or USM");
        }
        let mut spread = Spread::AllOver;
        if self.checks.contains(&Check::Races) && self.case.memory > MOST_SHADOWED {
            let too_large = || Error::Device("its images and shared buffers are too large".into());
            capture = cut_short(&capture, device.replayer.reader())?.ok_or_else(too_large)?;
            spread = Spread::AtTheStart;
            doubt = Some("its buffers are too large, and even its first groups reach far into them");
        }

        // The launches that set a program's variables have no use for a sample's ids.
        let work = &self.case.work;
        let first = if capture.dispatch.earlier.is_empty() {
            Sample::new(work, FIRST_GROUPS, spread)
        } else {
            Sample::all(work)
        };
        let map = self.case.source_map(&original);
        let simulate = |capture: &Capture, sample: &Sample| self.simulate(device, capture, map, sample, doubt);
        let mut outcome = simulate(&capture, &first);
        for (version, option) in OLDER_VERSIONS {
            if outcome.is_err() && go_back_to(&mut capture.dispatch.program, version, option) {
                outcome = simulate(&capture, &first).or(outcome);
            }
        }
        let mut simulated = outcome?;

        let groups = groups_within_budget(simulated.time, first.group_size());
        if !first.is_whole() && groups > FIRST_GROUPS && !simulated.fell_silent {
            device.parent.limit_kernels_to(Some(LONGEST_SAMPLE));
            let larger = || simulate(&capture, &Sample::new(work, groups, spread));
            simulated = device.parent.venture("a larger sample".into(), larger)?.unwrap_or(simulated);
        }

        let mut checked = Checked { faults: simulated.faults, ..Checked::default() };
        checked.faults.retain(|fault| self.wants(fault.kind));
        if simulated.fell_silent && checked.faults.iter().all(|fault| fault.kind == FaultKind::OutOfBounds) {
            checked.could_not(&self.checks, "Oclgrind stopped after thousands of other complaints");
            return Ok(checked);
        }
        for &check in &self.checks {
            checked.ran(check, Judge::Oclgrind, simulated.work_items, &self.case);
        }
        Ok(checked)
    }
}

/// Asks for an older version of the language, and returns whether any unit asked for a later one.
fn go_back_to(program: &mut Program, version: u32, option: &str) -> bool {
    let mut was_later = false;
    for unit in program.units_mut().into_iter().filter(|unit| options::language_version(&unit.options) > version) {
        let others = options::without(&unit.options, |option| option.flag.starts_with("-cl-std="));
        unit.options = format!("{others} {option}");
        was_later = true;
    }
    was_later
}

/// It goes by powers of two, so that it seldom changes from run to run.
fn groups_within_budget(time_of_first: Duration, group_size: u64) -> u64 {
    let within = |(work_items, budget): (u64, Duration)| {
        let affordable = (budget.div_duration_f64(time_of_first) * FIRST_GROUPS as f64) as u64;
        work_items.div_ceil(group_size).min(1 << affordable.max(1).ilog2())
    };
    SAMPLE_SIZES.into_iter().map(within).max().unwrap_or(FIRST_GROUPS)
}

impl SimulationTask {
    fn wants(&self, kind: FaultKind) -> bool {
        self.checks.contains(if kind == FaultKind::Race { &Check::Races } else { &Check::Barriers })
    }

    fn simulate(
        &self,
        device: &ReadyDevice,
        capture: &Capture,
        map: SourceMap,
        sample: &Sample,
        doubt: Option<&str>,
    ) -> Result<Simulated> {
        let mut sampled = capture.clone();
        sample.apply_to(&mut sampled.dispatch);
        let mut prepared = device.prepare_own(sampled)?;
        let before = os::processor_time();
        let elapsed = prepared.run_quietly(&Unwritten::default())?.time.unwrap_or_default();
        // Waiting for a core must not make the next sample smaller.
        let time = elapsed.min(os::processor_time().saturating_sub(before));
        drop(prepared);

        let mut complaints =
            take_complaints().map_err(|error| Error::Device(format!("its log cannot be read: {error}")))?;
        if let Some(failure) = failure_in(&complaints) {
            return Err(Error::Device(failure));
        }
        let interpreter = Interpreter {
            map,
            dimensions: self.case.work.global.len(),
            work_item: &|id| sample.work_item(id),
            group: &|id| sample.group(id),
            memory_name: &|space, lines| memory_name(&self.touches, space, lines),
        };
        if let Some(doubt) = doubt.filter(|_| complaints.iter().any(Complaint::is_out_of_bounds)) {
            return Err(Error::Device(doubt.into()));
        }
        let fell_silent = complaints.iter().any(|complaint| complaint.headline.contains("suppressing further errors"));

        complaints.retain(|complaint| self.accesses == Accesses::All || !complaint.is_out_of_bounds());
        complaints.retain(|complaint| self.accesses != Accesses::None || !complaint.is_misaligned());
        let faults = interpreter.faults(&complaints);
        Ok(Simulated { faults, work_items: sample.work_items(), time, fell_silent })
    }
}

/// The one object that all the lines may touch, and one of them write.
fn memory_name(touches: &[Touch], space: &str, lines: &[(&str, usize)]) -> Option<String> {
    let is_at =
        |touch: &Touch, &(file, line): &(&str, usize)| touch.line == line && Path::new(file).ends_with(&touch.file);
    let in_space = || touches.iter().filter(|touch| touch.space == space);

    let written = in_space().filter(|touch| touch.writes && lines.iter().any(|line| is_at(touch, line)));
    let mut names: BTreeSet<_> = written.map(|touch| &touch.name).collect();
    names.retain(|&name| lines.iter().all(|line| in_space().any(|touch| touch.name == *name && is_at(touch, line))));
    if names.len() == 1 { names.pop_first().cloned() } else { None }
}
