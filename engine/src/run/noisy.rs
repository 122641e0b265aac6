//! The captured dispatch with rounding noise in it.

use super::kept::Kept;
use super::parser::Parser;
use super::prepared::Prepared;
use super::print_log::PrintLog;
use crate::basics::error::{Error, Result};
use clreplay_compare::Scalar;
use clreplay_format::{Arg, Binding, Capture, Dispatch};
use clreplay_instrument::{NoiseOptions, Noisy, Parsed, Seed, add_noise};
use clreplay_replay::Replayer;
use std::collections::BTreeMap;
use std::rc::Rc;

/// What clang has made of a kernel.
pub(crate) struct Instrumented {
    pub noisy: Noisy,
    /// By the index of an argument: the kind of number that the kernel stores there.
    pub stored_scalars: BTreeMap<usize, Scalar>,
}

/// Instruments programs for one device, and remembers them from one dispatch to the next.
pub(crate) struct Instrumenter {
    parser: Rc<Parser>,
    kept: Kept<Instrumented>,
}

impl Instrumenter {
    pub(crate) fn new(parser: Rc<Parser>) -> Self {
        Self { parser, kept: Kept::default() }
    }

    pub(crate) fn instrument(&self, dispatch: &Dispatch, options: &NoiseOptions) -> Result<Rc<Instrumented>> {
        let args = dispatch.launch.args.iter().map(|arg| &arg.binding);
        let samplers: Vec<_> = args.filter(|binding| matches!(binding, Binding::Sampler(_))).collect();
        let settings = (samplers, options.assumed_ulp, options.spans_devices);

        let pass = |parsed: &Parsed| {
            let stored_scalars = parsed.stored_scalars(&options.launch.kernel);
            Ok(Instrumented { noisy: add_noise(parsed, options)?, stored_scalars })
        };
        self.kept
            .get_or_make(dispatch, settings, || self.parser.with_parsed(dispatch, pass))
            .map_err(Error::cannot_measure)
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
