//! A device that is ready to replay, with what can be shared between dispatches.

use crate::building::{Build, BuildCache, build_first_usable};
use crate::device::Device;
use crate::error::Result;
use crate::memory::MirroredMemory;
use crate::opencl::{Kernel, OpenDevice, Staging};
use clreplay_format::{Code, Dispatch, Param, Program, Reader, Source, text};
use clreplay_reflect::probe::MacroProbe;
use clreplay_reflect::{GroupUse, Reflection, group_use};
use log::debug;
use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;

/// What a replayer is doing, for a caller that keeps time.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Phase {
    /// Building, or moving memory.
    Preparing,
    /// A kernel is running.
    Running,
}

/// A device that replays captures. It keeps the context, built programs and unchanged uploads between them.
pub struct Replayer {
    /// The plain buffers of the last replay, which the next may take over.
    pub(crate) spare_buffers: RefCell<Vec<MirroredMemory>>,
    builds: RefCell<BuildCache>,
    pub(crate) device: Rc<OpenDevice>,
    pub(crate) staging: Option<Rc<Staging>>,
    reader: Reader,
    observer: Box<dyn Fn(Phase)>,
    scratch: PathBuf,
}

impl Replayer {
    /// Opens the device.
    pub fn new(device: &Device) -> Result<Self> {
        Ok(Self {
            spare_buffers: RefCell::default(),
            builds: RefCell::default(),
            device: Rc::new(OpenDevice::new(device)?),
            staging: None,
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

    /// Keeps no host copy of large buffers, unless the device is a CPU, which uses that copy as the buffer itself.
    /// [`Replay::stream`](crate::Replay::stream) reads them.
    pub fn without_host_copies(self) -> Self {
        if self.device().kind == "cpu" {
            return self;
        }
        Self { staging: Some(Rc::new(Staging::new(Rc::clone(&self.device)))), ..self }
    }

    /// The device that it runs on.
    pub fn device(&self) -> &Device {
        &self.device.info
    }

    /// The reader that remembers which files this replayer has checked.
    pub fn reader(&self) -> &Reader {
        &self.reader
    }

    /// Builds a program, and returns a kernel's parameters as far as the driver tells them.
    pub fn params(&self, program: &Program, kernel: &str) -> Result<Vec<Option<Param>>> {
        let build = self.cached_build(&[program])?;
        Ok(Kernel::new(&build.program, kernel)?.params())
    }

    /// Builds a program, and returns the names of its kernels.
    pub fn kernel_names(&self, program: &Program) -> Result<Vec<String>> {
        Ok(self.cached_build(&[program])?.program.kernel_names())
    }

    /// Builds a probe of the compiler's macros, and returns its kernels. There are none if it does not build.
    pub fn ask_compiler(&self, probe: &MacroProbe) -> Vec<String> {
        debug!("asking the device for its compiler's own macros");
        let source = Source::new(text::to_bytes(&probe.source()));
        self.kernel_names(&Program { options: probe.options(), code: Code::Source(source) }).unwrap_or_default()
    }

    /// Why the results of a built kernel may depend on its local size. None if they cannot.
    pub(crate) fn group_use(&self, build: &Build, kernel: &str) -> Option<GroupUse> {
        let find = || group_use(&build.form, kernel, &self.device().record, |probe| self.ask_compiler(probe));
        build.group_uses.borrow_mut().entry(kernel.into()).or_insert_with(find).clone()
    }

    pub(crate) fn announce(&self, phase: Phase) {
        (self.observer)(phase);
    }

    pub(crate) fn build(&self, dispatch: &Dispatch) -> Result<Rc<Build>> {
        let forms: Vec<_> = dispatch.programs().collect();
        // Variables that an earlier run has changed would stay changed.
        if may_have_variables(dispatch) { self.fresh_build(&forms) } else { self.cached_build(&forms) }
    }

    fn fresh_build(&self, forms: &[&Program]) -> Result<Rc<Build>> {
        Ok(Rc::new(build_first_usable(&self.device, &self.scratch, forms)?))
    }

    fn cached_build(&self, forms: &[&Program]) -> Result<Rc<Build>> {
        self.builds.borrow_mut().get_or_build(forms, || self.fresh_build(forms))
    }
}

/// Whether the program may have program-scope variables. A dump does not say, and may lack the header that has them.
fn may_have_variables(dispatch: &Dispatch) -> bool {
    if dispatch.program_variables || !dispatch.origin.intel_dump {
        return dispatch.program_variables;
    }
    dispatch.program.options.contains("-cl-std=") || Reflection::of_dispatch(dispatch).has_variables
}
