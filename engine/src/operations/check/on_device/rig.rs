//! A dispatch that is set up for checks: watched if it can be, and else as it is.

use crate::basics::error::Result;
use crate::operations::check::case::Case;
use crate::rules::criteria::Rules;
use crate::run::logging::with_log;
use crate::run::outputs::Outputs;
use crate::run::prepared::Prepared;
use crate::run::source_line::SourceLine;
use crate::run::variant::Variant;
use crate::worker::devices::ReadyDevice;
use clreplay_format::{Binding, Capture, Data, Dispatch, Launch, Side};
use clreplay_instrument::{Extent, FileLine, Steering, Tally, WatchOptions, Watched, add_watches};
use clreplay_replay::AlterInput;
use std::sync::Arc;

/// The registers that one group has on NVIDIA's devices, and the most that one work-item can use.
const NVIDIA_REGISTERS: (u64, u64) = (65536, 255);

/// What every check on the device works with.
#[derive(Clone, Copy)]
pub(super) struct Bench<'a> {
    pub case: &'a Case,
    pub capture: &'a Capture,
    pub device: &'a ReadyDevice,
    pub rules: &'a Rules,
}

pub(super) struct Rig<'a> {
    prepared: Prepared<'a>,
    pub watched: Option<&'a Watched>,
    dispatch: Arc<Dispatch>,
}

impl<'a> Bench<'a> {
    pub(super) fn launch(&self) -> &'a Launch {
        &self.capture.dispatch.launch
    }

    pub(super) fn inputs(&self, dispatch: Arc<Dispatch>) -> Result<Outputs<'a>> {
        Outputs::stored(self.capture, Side::Before, self.device.replayer.reader(), dispatch)
    }

    pub(super) fn line(&self, at: &FileLine) -> SourceLine {
        self.case.source_map(self.capture).line(&at.file, at.line)
    }

    pub(super) fn watch(&self, nans: bool, fills: bool, traced: &[usize]) -> clreplay_instrument::Result<Watched> {
        let dispatch = &self.capture.dispatch;
        let kernels: Vec<_> = dispatch.launches().map(|launch| launch.kernel.as_str()).collect();
        let options = WatchOptions { kernels: &kernels, nans, fills, traced };
        self.device.parser.with_parsed(dispatch, |parsed| add_watches(parsed, options))
    }

    pub(super) fn rig<'b>(&self, watched: &'b Watched) -> Result<Rig<'b>>
    where
        'a: 'b,
    {
        let mut program = watched.program.clone();
        if let Some(limit) = self.register_limit() {
            program.units_mut().into_iter().for_each(|unit| unit.options += &limit);
        }
        let mut capture = with_log(self.capture, &program, watched.log(&steering(watched, self.launch())));

        // Earlier launches only set variables, and may have other buffers than the bounds are for.
        let unbounded = Steering { extents: Vec::new(), ..steering(watched, self.launch()) };
        let log = Data::Bytes(Arc::new(watched.log(&unbounded)));
        for allocation in capture.dispatch.earlier.iter_mut().filter_map(|launch| launch.allocations.last_mut()) {
            allocation.before = log.clone();
        }
        Ok(self.around(self.device.prepare_own(capture)?, Some(watched)))
    }

    /// The kernel as it is, between guard zones.
    pub(super) fn plain_rig(&self) -> Result<Rig<'a>> {
        let guarded = Variant { guard: true, ..Variant::default() };
        Ok(self.around(self.device.prepare(self.capture, &guarded)?, None))
    }

    fn around<'b>(&self, prepared: Prepared<'b>, watched: Option<&'b Watched>) -> Rig<'b> {
        Rig { prepared, watched, dispatch: Arc::new(self.capture.dispatch.clone()) }
    }

    /// The checks take registers, and NVIDIA's compiler does not know that a large group must still fit.
    fn register_limit(&self) -> Option<String> {
        let (of_group, of_item) = NVIDIA_REGISTERS;
        let items: u64 = self.launch().work.local.as_ref()?.iter().product();
        let each = of_group / items.next_multiple_of(128) / 8 * 8;
        let is_nvidia = self.device.replayer.device().record.extensions.contains("cl_nv_compiler_options");
        if is_nvidia && each < of_item { Some(format!(" -cl-nv-maxrregcount={each}")) } else { None }
    }
}

impl Rig<'_> {
    /// The index of the log among the allocations, if there is one.
    pub(super) fn log_index(&self) -> usize {
        self.dispatch.launch.allocations.len()
    }

    pub(super) fn dispatch(&self) -> Arc<Dispatch> {
        Arc::clone(&self.dispatch)
    }

    /// Runs it, and gives the kernel's own memory apart from what the log says.
    pub(super) fn run(&mut self, alter: AlterInput) -> Result<(Outputs<'_>, Vec<Tally>)> {
        let mut outputs = self.prepared.run_altered(alter)?;
        outputs.dispatch = Arc::clone(&self.dispatch);
        let Some(watched) = self.watched else { return Ok((outputs, Vec::new())) };

        let log = outputs.memory.pop().expect("a watched kernel has a log");
        Ok((outputs, watched.tallies(&log.read_all()?)))
    }
}

/// Each object that is an argument of a launch, with that argument's index.
pub(super) fn arguments<'w>(watched: &'w Watched, launch: &'w Launch) -> impl Iterator<Item = (usize, usize)> + 'w {
    watched.objects.iter().enumerate().filter_map(|(number, object)| {
        let (kernel, index) = object.argument.as_ref()?;
        if *kernel == launch.kernel && *index < launch.args.len() { Some((number, *index)) } else { None }
    })
}

pub(super) fn extent_of(launch: &Launch, argument: usize) -> Extent {
    match launch.args[argument].binding {
        Binding::Buffer(view) => Extent { before: 0, size: view.size },
        Binding::Pointer(view) => Extent { before: view.offset, size: launch.allocations[view.allocation].size },
        Binding::Local(size) => Extent { before: 0, size },
        _ => Extent { before: 0, size: 0 },
    }
}

/// The addresses are the application's. A replay translates them, as it does any stored pointer.
fn steering(watched: &Watched, launch: &Launch) -> Steering {
    let extents = arguments(watched, launch).map(|(object, index)| (object, extent_of(launch, index)));
    let reachable = launch.allocations.iter().filter_map(|memory| Some((memory.address?, memory.size)));
    Steering { extents: extents.collect(), reachable: reachable.collect() }
}
