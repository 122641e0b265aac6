//! The captured dispatch with rounding noise in it.

use super::prepared::Prepared;
use super::print_log::PrintLog;
use crate::basics::error::{Error, Result};
use crate::types::probe::run_probe;
use clreplay_compare::Scalar;
use clreplay_format::{Arg, Binding, Capture, Dispatch, Hash, Program};
use clreplay_instrument::{DeviceMacros, MacroProbe, NoiseOptions, Noisy, Parsed, Seed, Target, add_noise};
use clreplay_replay::Replayer;
use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::rc::Rc;

const MOST_KEPT: usize = 64;
/// Generated kernels have expressions of thousands of terms. Only what is used of this is ever mapped.
const STACK: usize = 512 << 20;

/// What clang has made of a kernel.
pub(crate) struct Instrumented {
    pub noisy: Noisy,
    /// By the index of an argument: the kind of number that the kernel stores there.
    pub stored_scalars: BTreeMap<usize, Scalar>,
}

/// Instruments programs for one device, and remembers them from one dispatch to the next.
pub(crate) struct Instrumenter {
    replayer: Rc<Replayer>,
    scratch: PathBuf,
    macros: RefCell<DeviceMacros>,
    kept: RefCell<HashMap<(Hash, String), Rc<Instrumented>>>,
}

impl Instrumenter {
    pub(crate) fn new(replayer: Rc<Replayer>, scratch: PathBuf) -> Self {
        Self { replayer, scratch, macros: RefCell::default(), kept: RefCell::default() }
    }

    pub(crate) fn instrument(&self, dispatch: &Dispatch, options: &NoiseOptions) -> Result<Rc<Instrumented>> {
        let kernels: Vec<_> = dispatch.launches().map(|launch| launch.kernel.as_str()).collect();
        let args = dispatch.launch.args.iter().map(|arg| &arg.binding);
        let samplers: Vec<_> = args.filter(|binding| matches!(binding, Binding::Sampler(_))).collect();
        let NoiseOptions { assumed_ulp, spans_devices, .. } = options;
        let key = (dispatch.program.identity(), format!("{kernels:?} {samplers:?} {assumed_ulp:?} {spans_devices}"));
        if let Some(known) = self.kept.borrow().get(&key) {
            return Ok(Rc::clone(known));
        }

        // A dump's source may lack a header, and then its SPIR-V serves.
        let attempt = |program| stacker::grow(STACK, || self.instrument_form(program, &kernels, options));
        let mut outcome = attempt(&dispatch.program);
        for program in &dispatch.alternatives {
            outcome = outcome.or_else(|error| attempt(program).map_err(|_| error));
        }
        let instrumented = Rc::new(outcome.map_err(Error::cannot_measure)?);

        let mut kept = self.kept.borrow_mut();
        if kept.len() >= MOST_KEPT {
            kept.clear();
        }
        kept.insert(key, Rc::clone(&instrumented));
        Ok(instrumented)
    }

    fn instrument_form(
        &self,
        program: &Program,
        kernels: &[&str],
        options: &NoiseOptions,
    ) -> clreplay_instrument::Result<Instrumented> {
        let ask_device = |probe: MacroProbe| {
            run_probe(&self.replayer, probe.program, MacroProbe::KERNEL, probe.size).map_err(|error| error.to_string())
        };
        let target = Target {
            device: &self.replayer.device().record,
            macros: &mut self.macros.borrow_mut(),
            run_probe: &ask_device,
            scratch: &self.scratch,
        };
        let parsed = Parsed::new(program, kernels, target)?;
        Ok(Instrumented {
            noisy: add_noise(&parsed, options)?,
            stored_scalars: parsed.stored_scalars(&options.launch.kernel),
        })
    }
}

impl Instrumented {
    /// Builds it for the dispatch that it was made from. [`Prepared::run_with_seed`] then runs it.
    pub(crate) fn prepare<'a>(
        &self,
        captured: &Capture,
        replayer: &'a Replayer,
        print_log: &'a PrintLog,
    ) -> Result<Prepared<'a>> {
        let mut dispatch = captured.dispatch.clone();
        dispatch.program = self.noisy.program.clone();
        dispatch.alternatives.clear();
        for launch in dispatch.launches_mut() {
            launch.args.push(Arg::new(Binding::Value(Seed::QUIET.bytes())));
        }
        Prepared::as_it_is(Capture::new(&captured.folder, dispatch), replayer, print_log)
    }
}
