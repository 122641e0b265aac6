//! Reads every unit of a program as one device's compiler does, and follows a kernel through them.

use super::graph::{Graph, GroupUse};
use super::{source, spirv};
use crate::preprocess::{Predefined, Readings, options_for_macros};
use crate::probe::MacroProbe;
use crate::token::Token;
use clreplay_format::{Code, Compiler, DeviceRecord, Program};

/// How often a compiler is asked about one unit. Answers can lead to branches that were left out before.
const MOST_ROUNDS: usize = 8;

/// Why a kernel's results may depend on its local size. None if they provably cannot.
///
/// `build` builds a probe on the device, and returns the kernels that it has.
pub fn group_use(
    program: &Program,
    kernel: &str,
    device: &DeviceRecord,
    mut build: impl FnMut(&MacroProbe) -> Vec<String>,
) -> Option<GroupUse> {
    let mut graph = Graph::default();
    for (index, unit) in program.units().into_iter().enumerate() {
        let was_read = match &unit.code {
            Code::Source(_) => sure_tokens(unit, device, &mut build).map(|tokens| source::add(&tokens, &mut graph)),
            Code::Spirv { file, .. } => spirv::add(&file.bytes, index, &mut graph),
            _ => None,
        };
        if was_read.is_none() {
            return Some(GroupUse::Unreadable);
        }
    }
    graph.first_use_from(kernel)
}

/// The tokens that the device's compiler sees. None if any doubt about them remains.
fn sure_tokens(
    unit: &Program,
    device: &DeviceRecord,
    build: &mut impl FnMut(&MacroProbe) -> Vec<String>,
) -> Option<Vec<Token>> {
    // In C++, constructors and operators run without being named.
    if unit.options.to_ascii_lowercase().contains("-cl-std=clc++") {
        return None;
    }

    let mut compiler = Compiler::default();
    for _ in 0..MOST_ROUNDS {
        let mut readings = Readings::new(unit.source()?, Predefined::new(&unit.options, device), &compiler);
        let reading = readings.next()?;
        if !reading.has_doubts() {
            let is_whole = reading.is_possible && !reading.lacks_a_header && !readings.were_cut_short();
            return if is_whole { Some(reading.tokens) } else { None };
        }

        let probe = MacroProbe::new(options_for_macros(&unit.options), &readings.questions());
        let known = compiler.clone();
        probe.record(&build(&probe), &mut compiler);
        if compiler == known {
            return None;
        }
    }
    None
}
