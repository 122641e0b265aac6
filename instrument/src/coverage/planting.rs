//! Puts mutants into one program, each behind a switch.
//!
//! The program is also watched. So a mutant that strays harms no memory, and one that reads what was never set gets the
//! same bytes in each run.

use super::mutation::{Mutation, Switch, literal_value};
use super::mutations::mutations_in;
use super::reach::reached_functions;
use crate::clang::ast::{Kind, Node};
use crate::editing::{EXTENSIONS, evaluated, sources};
use crate::error::Result;
use crate::parsed::Parsed;
use crate::source::parameter::OwnFunctions;
use crate::source::rewrite::{Rewrite, Snippet};
use crate::source::unit::SourceUnit;
use crate::watch::{Changes, FOR_MUTANTS, WatchOptions, Watched, add_watches_to};
use std::collections::{BTreeMap, BTreeSet};

const GOES_ON: &str = "clreplay_goes_on(clreplay)";
/// With the checks of thousands of accesses inlined, a build takes minutes.
const MOST_INLINED_SITES: usize = 400;

/// A watched program, whose log says which of its mutants is on. As [`Watched::log`] makes it, none is.
#[derive(Debug, Clone)]
pub struct Mutated {
    pub watched: Watched,
}

/// How many rounds the loops of one work-item make.
#[derive(Debug, Clone, Copy)]
pub struct Pace {
    /// With no mutant, none makes more.
    pub usual: u32,
    /// More than this is a hang.
    pub most: u32,
}

/// Each is a bit in the log.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Mishap {
    Hang = 1,
    Crash = 2,
}

impl Mutated {
    /// Changes a log so that the mutant of this number is on.
    pub fn switch_on(log: &mut [u8], mutant: usize, pace: Pace) {
        let numbers = [mutant as u32 + 1, pace.usual, pace.most, 0];
        log[FOR_MUTANTS].copy_from_slice(numbers.map(u32::to_le_bytes).as_flattened());
    }

    /// [`Pace::usual`], from the log of a run with no mutant.
    pub fn usual_rounds(log: &[u8]) -> u32 {
        number_in(log, 1)
    }

    /// What the run that left this log was kept from.
    pub fn mishap(log: &[u8]) -> Option<Mishap> {
        let bits = number_in(log, 3);
        [Mishap::Crash, Mishap::Hang].into_iter().find(|&mishap| bits & mishap as u32 != 0)
    }
}

fn number_in(log: &[u8], position: usize) -> u32 {
    u32::from_le_bytes(log[FOR_MUTANTS].as_chunks().0[position])
}

/// Plants the mutants that have these numbers in the chart of the last of `kernels`. The others are launched before it.
pub fn plant_mutants(parsed: &Parsed, kernels: &[&str], numbers: &BTreeSet<usize>) -> Result<Mutated> {
    let units = sources(parsed)?;
    let functions_of_units = reached_functions(&units, kernels.last().copied().unwrap_or_default());

    let mut library = Library::default();
    let mut rewrites = Vec::new();
    let mut all_numbers = 0..;
    for (unit, functions) in units.into_iter().zip(functions_of_units) {
        let mut rewrite = Rewrite::default();
        limit_loops(unit, &mut rewrite);

        let mutations = mutations_in(unit, &OwnFunctions::of(unit, &parsed.defined), &functions);
        for (mutation, number) in mutations.into_iter().zip(&mut all_numbers) {
            if numbers.contains(&number) {
                library.plant(unit, mutation, number, &mut rewrite);
            }
        }
        rewrites.push(rewrite);
    }

    let options = WatchOptions { kernels, nans: false, fills: true, traced: &[] };
    let changes = Changes { rewrites, library: library.text(), most_inlined_sites: Some(MOST_INLINED_SITES) };
    Ok(Mutated { watched: add_watches_to(parsed, options, changes)? })
}

fn limit_loops(unit: &SourceUnit, rewrite: &mut Rewrite) {
    let mut wrap = |node: &Node, pattern: String| {
        let span = unit.span(node);
        rewrite.replace(span.clone(), Snippet::fill(&pattern, [Snippet::old(span)]));
    };
    for (node, _) in evaluated(unit) {
        match (node.kind, node.condition()) {
            (_, Some(condition)) if literal_value(condition) == Some(0.0) => {}
            // `&` leaves the loop with one exit, which is easier on compilers where it has a barrier.
            (Kind::ForStmt | Kind::WhileStmt | Kind::DoStmt, Some(condition)) => {
                wrap(condition, format!("(({{}}) != 0) & {GOES_ON}"));
            }
            (Kind::ForStmt, None) => wrap(&node.statements()[0], format!("if (!{GOES_ON}) break; else {{}}")),
            (Kind::GotoStmt, _) => wrap(node, format!("if (!{GOES_ON}); else {{}}")),
            _ => {}
        }
    }
}

/// The functions that switches call, each by its definition without a name.
#[derive(Default)]
struct Library(BTreeMap<(String, String), usize>);

impl Library {
    fn plant(&mut self, unit: &SourceUnit, mutation: Mutation, number: usize, rewrite: &mut Rewrite) {
        let span = unit.span(mutation.node);
        let on = format!("(clreplay->mutant == {})", number + 1);
        match mutation.switch {
            Switch::Inline(pattern, parts) => rewrite.replace(span, Snippet::fill(&pattern.replace("ON", &on), parts)),
            Switch::Call { parameters_and_body, mut operands } => {
                let result = mutation.node.ty.numeric().expect("a function is called only for numbers").to_string();
                let next = self.0.len();
                let index = self.0.entry((result, parameters_and_body)).or_insert(next);
                operands.push(Snippet::new(on));
                rewrite.replace_innermost(span, Snippet::call(&format!("clreplay_switch_{index}"), operands));
            }
        }
    }

    fn text(&self) -> String {
        let mut text =
            format!("#define CLREPLAY_HANG {}\n#define CLREPLAY_CRASH {}\n", Mishap::Hang as u32, Mishap::Crash as u32);
        text += EXTENSIONS;
        text += include_str!("planting.cl");
        for ((result, parameters_and_body), index) in &self.0 {
            text += &format!("CLREPLAY_INLINE {result} clreplay_switch_{index}{parameters_and_body}\n");
        }
        text
    }
}
