//! Has clang read programs as one device's compiler would.

use crate::types::probe::run_probe;
use clreplay_format::Dispatch;
use clreplay_instrument::{DeviceMacros, MacroProbe, Parsed, Result, Target};
use clreplay_replay::Replayer;
use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;

/// Generated kernels have expressions of thousands of terms. Only what is used of this is ever mapped.
pub(crate) const STACK: usize = 512 << 20;

pub(crate) struct Parser {
    replayer: Rc<Replayer>,
    scratch: PathBuf,
    macros: RefCell<DeviceMacros>,
}

impl Parser {
    pub(crate) fn new(replayer: Rc<Replayer>, scratch: PathBuf) -> Self {
        Self { replayer, scratch, macros: RefCell::default() }
    }

    /// Hands the device to something that runs clang.
    pub(crate) fn with_target<T>(&self, work: impl FnOnce(Target) -> T) -> T {
        let ask_device = |probe: MacroProbe| {
            run_probe(&self.replayer, probe.program, MacroProbe::KERNEL, probe.size).map_err(|error| error.to_string())
        };
        work(Target {
            device: &self.replayer.device().record,
            macros: &mut self.macros.borrow_mut(),
            run_probe: &ask_device,
            scratch: &self.scratch,
        })
    }

    /// Reads the code that a dispatch reaches, and hands it to a pass.
    pub(crate) fn with_parsed<T>(&self, dispatch: &Dispatch, pass: impl Fn(&Parsed) -> Result<T>) -> Result<T> {
        let kernels: Vec<_> = dispatch.launches().map(|launch| launch.kernel.as_str()).collect();
        let read = |program| self.with_target(|target| Parsed::new(program, &kernels, target));
        let attempt = |program| stacker::grow(STACK, || pass(&read(program)?));

        // A dump's source may lack a header, and then its SPIR-V serves.
        let mut outcome = attempt(&dispatch.program);
        for program in &dispatch.alternatives {
            outcome = outcome.or_else(|error| attempt(program).map_err(|_| error));
        }
        outcome
    }
}
