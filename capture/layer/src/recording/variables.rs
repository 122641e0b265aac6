//! Program-scope variables, and the history of dispatches that a capture needs to restore them.

use super::recorder::Recorder;
use crate::boundary::device_memory::DeviceMemory;
use crate::boundary::side_queue::SideQueue;
use crate::boundary::snapshot::Snapshot;
use crate::boundary::types::Handle;
use crate::boundary::{device, program};
use crate::error::Result;
use crate::objects::build::{Build, ProgramVariables};
use crate::panics::lock;
use clreplay_format::{Data, Dispatch, Launch, Program};
use clreplay_reflect::options;
use std::sync::{Arc, Mutex};

/// The most dispatches in a history. Each capture lists them all, so the cost grows with the square of this.
const LONGEST_HISTORY: usize = 256;
/// The most bytes of memory in a history.
const LARGEST_HISTORY: u64 = 512 << 20;

const HISTORY_LOST: &str =
    "earlier kernels may have set its program-scope variables, and they were too many, too large or not replayable";

/// Looks for program-scope variables, if a kernel of this program may be captured.
pub fn find(recorder: &Recorder, build: &Build, program: Handle) -> Option<ProgramVariables> {
    if !recorder.is_capturing() || !build.program.units().into_iter().any(may_have_variables) {
        return None;
    }
    if !program::kernel_names(program).iter().any(|name| recorder.selector.wants(name)) {
        return None;
    }

    let program_devices = program::devices(program);
    let device = *build.devices.first().or(program_devices.first())?;
    let certain = build.reflection(&device::describe(device)).has_variables;
    if certain || (build.program.has_binary() && program::variable_size(program, device) > 0) {
        return Some(ProgramVariables { certain, history: Mutex::new(Some(Vec::new())) });
    }
    None
}

fn may_have_variables(unit: &Program) -> bool {
    unit.source().is_none() || options::language_version(&unit.options) >= 200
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
    earlier.len() < LONGEST_HISTORY && bytes <= LARGEST_HISTORY
}

/// Reads a launch's inputs into it. None if the application has freed one of them.
fn with_inputs(mut launch: Launch, memory: &[DeviceMemory], side_queue: &SideQueue) -> Result<Option<Launch>> {
    for (allocation, memory) in launch.allocations.iter_mut().zip(memory) {
        let mut bytes = Vec::with_capacity(memory.size());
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
