//! Program-scope variables, and the history of dispatches that a capture needs to restore them.

use super::recorder::Recorder;
use crate::boundary::device_memory::DeviceMemory;
use crate::boundary::side_queue::SideQueue;
use crate::boundary::snapshot::Snapshot;
use crate::boundary::types::Handle;
use crate::boundary::{device, host_memory, program};
use crate::error::Result;
use crate::objects::build::{Build, ProgramVariables};
use crate::os;
use crate::panics::lock;
use clreplay_format::{Data, Dispatch, Launch, Program};
use clreplay_reflect::options;
use std::sync::{Arc, Mutex};

/// The most dispatches in a history. Each capture lists them all, so the cost grows with the square of this.
const LONGEST_HISTORY: usize = 256;
/// The most bytes of memory in a history.
const LARGEST_HISTORY: u64 = 512 << 20;
/// Under a limit, a history takes at most one in this many of the bytes that are left, as it holds them for long.
const SHARE_OF_A_LIMIT: usize = 8;

const HISTORY_LOST: &str =
    "earlier kernels may have set its program-scope variables, and they were too many, too large or not replayable";

/// Looks for program-scope variables, if a kernel of this program may be captured or listed.
pub fn find(recorder: &Recorder, build: &Build, program: Handle) -> Option<ProgramVariables> {
    if !recorder.is_describing() {
        return None;
    }
    let devices = if build.devices.is_empty() { program::devices(program) } else { build.devices.clone() };
    let evidence = devices.into_iter().filter_map(|device| evidence_on(device, build, program)).max()?;

    if !program::may_have_kernel(program, |name| recorder.selector.wants(name)) {
        return None;
    }
    Some(ProgramVariables { certain: evidence == Evidence::InTheCode, history: Mutex::new(Some(Vec::new())) })
}

/// Why a program is taken to have variables, the weaker reason first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    CannotBeRuledOut,
    InTheCode,
}

fn evidence_on(device: Handle, build: &Build, program: Handle) -> Option<Evidence> {
    let units = build.program.units();
    if !units.iter().any(|unit| language_allows_variables(unit, device)) {
        return None;
    }

    let mut reflection = build.reflection_so_far(device);
    if reflection.may_have_other_variables() {
        reflection = build.settled_reflection(program, device, &device::describe(device));
    }
    if reflection.has_variables {
        return Some(Evidence::InTheCode);
    }

    let is_all_source = units.iter().all(|unit| unit.source().is_some());
    if reflection.may_have_other_variables() && (is_all_source || program::variable_size(program, device) > 0) {
        return Some(Evidence::CannotBeRuledOut);
    }
    None
}

fn language_allows_variables(unit: &Program, device: Handle) -> bool {
    if unit.source().is_none() || options::language_version(&unit.options) >= 200 {
        return true;
    }
    // Where the options leave the version to the driver, it may take its newest.
    !unit.options.contains("-cl-std=") && device::allows_variables(device)
}

/// Adds a dispatch to its program's history, and returns those before it.
pub fn extend_history(
    variables: &ProgramVariables,
    dispatch: &mut Dispatch,
    memory: &[DeviceMemory],
    side_queue: &SideQueue,
) -> Result<Vec<Launch>> {
    dispatch.program_variables = true;

    // The history stays lost, unless this dispatch can be added.
    let mut history = lock(&variables.history);
    let Some(earlier) = history.take() else {
        if variables.certain {
            dispatch.unsupported.push(HISTORY_LOST.into());
        }
        return Ok(Vec::new());
    };

    if fits_in_history(&earlier, &dispatch.launch)
        && dispatch.unsupported.is_empty()
        && let Some(launch) = with_inputs(dispatch.launch.clone(), memory, side_queue)?
    {
        let mut extended = earlier.clone();
        extended.push(launch);
        *history = Some(extended);
    }
    Ok(earlier)
}

fn fits_in_history(earlier: &[Launch], launch: &Launch) -> bool {
    let allocations = earlier.iter().chain([launch]).flat_map(|launch| &launch.allocations);
    let bytes: u64 = allocations.map(|allocation| allocation.size).sum();
    let is_affordable = os::memory::left().is_none_or(|left| bytes <= (left / SHARE_OF_A_LIMIT) as u64);
    earlier.len() < LONGEST_HISTORY && bytes <= LARGEST_HISTORY && is_affordable
}

/// Reads a launch's inputs into it. None if the application has freed one of them.
fn with_inputs(mut launch: Launch, memory: &[DeviceMemory], side_queue: &SideQueue) -> Result<Option<Launch>> {
    for (allocation, memory) in launch.allocations.iter_mut().zip(memory) {
        let mut bytes = host_memory::with_capacity(memory.size())?;
        let snapshot = side_queue.read(memory, |window: &[u8]| {
            bytes.extend_from_slice(window);
            Ok(())
        })?;
        if snapshot == Snapshot::Freed {
            return Ok(None);
        }
        allocation.before = Data::Bytes(Arc::new(bytes));
    }
    Ok(Some(launch))
}
