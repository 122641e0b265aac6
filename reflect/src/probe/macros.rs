//! Asks a device's own compiler about its macros.
//!
//! Queries of the device would not do. They do not tell the default version of the language, nor any vendor's macro,
//! and compilers define other extensions than their devices list.

use crate::scanner;
use clreplay_format::Compiler;
use std::collections::BTreeSet;

/// A program that has one kernel for each condition that holds. It only needs building: nothing of it ever runs.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct MacroProbe {
    /// The options of the unit that it stands in for, as far as they bear on the compiler's macros.
    unit_options: String,
    conditions: Vec<String>,
}

/// The kernel that is always there. A program without it tells nothing.
const WITNESS: &str = "clreplay_asked";

impl MacroProbe {
    pub(crate) fn new(unit_options: String, conditions: &BTreeSet<String>) -> Self {
        Self { unit_options, conditions: conditions.iter().cloned().collect() }
    }

    /// The options to build it with. Some drivers print warnings to the application's terminal, so they are off.
    pub fn options(&self) -> String {
        format!("-w {}", self.unit_options)
    }

    pub fn source(&self) -> String {
        let mut source = empty_kernel(WITNESS);
        for (index, condition) in self.conditions.iter().enumerate() {
            // To call a macro that is not defined is an error, even where the outcome does not depend on it.
            let mut tests: Vec<String> = called_in(condition).iter().map(|name| format!("#ifdef {name}\n")).collect();
            tests.push(format!("#if {condition}\n"));

            source += &tests.concat();
            source += &empty_kernel(&kernel_for(index));
            source += &"#endif\n".repeat(tests.len());
        }
        source
    }

    /// The names of the kernels that it may have.
    pub fn kernels(&self) -> Vec<String> {
        (0..self.conditions.len()).map(kernel_for).chain([WITNESS.into()]).collect()
    }

    /// Notes the answers, given the kernels that the built program has.
    pub(crate) fn record(&self, kernels: &[String], compiler: &mut Compiler) {
        if !kernels.iter().any(|name| name == WITNESS) {
            return;
        }
        let answers = compiler.conditions.entry(self.unit_options.clone()).or_default();
        for (index, condition) in self.conditions.iter().enumerate() {
            answers.insert(condition.clone(), kernels.contains(&kernel_for(index)));
        }
    }
}

fn kernel_for(index: usize) -> String {
    format!("clreplay_holds_{index}")
}

/// A kernel that does nothing. It has a parameter, since NVIDIA's compiler can fail on a kernel without any.
fn empty_kernel(name: &str) -> String {
    format!("__kernel void {name}(int clreplay_unused) {{}}\n")
}

/// The macros that a condition calls, such as `__has_feature`.
fn called_in(condition: &str) -> Vec<String> {
    let tokens = scanner::tokens(condition);
    let calls = tokens.windows(2).filter(|pair| pair[0].is_name() && !pair[0].is("defined") && pair[1].is("("));
    calls.map(|pair| pair[0].text.to_string()).collect()
}
