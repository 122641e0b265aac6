//! A device that is ready to replay, with what can be shared between dispatches.

use crate::build::Builder;
use crate::memory::Mirrored;
use crate::opencl::{Program as Built, Session};
use crate::{BuildWarning, Device, Replay, Result};
use clreplay_format::{Capture, Dispatch, Hash, Param, Program, Reader};
use std::cell::RefCell;
use std::collections::VecDeque;
use std::path::PathBuf;
use std::rc::Rc;

const PROGRAMS_KEPT: usize = 64;

/// How to replay.
#[derive(Debug, Clone, Copy, Default)]
pub struct Options {
    /// Surround each buffer with zones that show writes out of bounds; see [`Replay::overruns`].
    pub guard: bool,
}

/// What a replayer is doing, for a caller that keeps time.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Phase {
    /// Building, or moving memory.
    Preparing,
    /// A kernel is running.
    Running,
}

/// A built program, with the warnings of its build.
pub(crate) type Build = Rc<(Built, Vec<BuildWarning>, Vec<String>)>;

/// Replays captures on one device. It keeps the context, built programs and unchanged uploads between them.
pub struct Replayer {
    pub(crate) spare: RefCell<Vec<Mirrored>>,
    programs: RefCell<VecDeque<(Vec<Hash>, Build)>>,
    pub(crate) session: Rc<Session>,
    pub(crate) reader: Reader,
    pub(crate) observer: Box<dyn Fn(Phase)>,
    scratch: PathBuf,
}

impl Replayer {
    /// Opens the device.
    pub fn new(device: &Device) -> Result<Self> {
        Ok(Self {
            spare: RefCell::default(),
            programs: RefCell::default(),
            session: Rc::new(Session::new(device)?),
            reader: Reader::default(),
            observer: Box::new(|_| ()),
            scratch: std::env::temp_dir(),
        })
    }

    /// Tells `observer` whenever a kernel starts or ends.
    pub fn with_observer(self, observer: impl Fn(Phase) + 'static) -> Self {
        Self { observer: Box::new(observer), ..self }
    }

    /// Puts headers under `folder` during builds, and not under the system's temporary folder.
    pub fn with_scratch(self, folder: PathBuf) -> Self {
        Self { scratch: folder, ..self }
    }

    /// The device that it runs on.
    pub fn device(&self) -> &Device {
        &self.session.device
    }

    /// The reader that remembers which files this replayer has checked.
    pub fn reader(&self) -> &Reader {
        &self.reader
    }

    /// Builds the program, checks the device's limits and the kernel's signature, and allocates the memory.
    pub fn prepare(&self, capture: Capture, options: Options) -> Result<Replay<'_>> {
        Replay::new(self, capture, options)
    }

    /// Builds a program, and returns a kernel's parameters as far as the driver tells them.
    pub fn params(&self, program: &Program, kernel: &str) -> Result<Vec<Option<Param>>> {
        Ok(crate::opencl::Kernel::new(&self.cached(vec![program])?.0, kernel)?.params())
    }

    /// Builds a program, and returns the names of its kernels.
    pub fn kernel_names(&self, program: &Program) -> Result<Vec<String>> {
        Ok(self.cached(vec![program])?.0.kernel_names())
    }

    pub(crate) fn build(&self, dispatch: &Dispatch) -> Result<Build> {
        // Variables that an earlier run has changed would stay changed.
        let keeps_state =
            dispatch.program_variables || dispatch.origin.intel_dump && dispatch.program.options.contains("-cl-std=");
        let programs = dispatch.programs().collect();
        if keeps_state { self.fresh(programs) } else { self.cached(programs) }
    }

    fn fresh(&self, programs: Vec<&Program>) -> Result<Build> {
        let mut builder = Builder { session: &self.session, scratch: &self.scratch, warnings: Vec::new() };
        let built = builder.build_first(programs.into_iter())?;
        let texts = builder.warnings.iter().map(BuildWarning::to_string).collect();
        Ok(Rc::new((built, builder.warnings, texts)))
    }

    fn cached(&self, programs: Vec<&Program>) -> Result<Build> {
        let key: Vec<_> = programs.iter().map(|program| program.identity()).collect();
        let mut kept = self.programs.borrow_mut();
        let known = kept.iter().position(|(other, _)| *other == key).and_then(|position| kept.remove(position));
        let build = known.map_or_else(|| self.fresh(programs), |(_, build)| Ok(build))?;
        kept.push_front((key, Rc::clone(&build)));
        kept.truncate(PROGRAMS_KEPT);
        Ok(build)
    }
}
