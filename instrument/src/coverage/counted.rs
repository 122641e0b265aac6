//! Makes a whole program count what it runs.

use super::chart::{Chart, Edit, Mutant};
use super::counting::{BLOCK, COPIES, Counting, Stretches, Tally};
use super::mutation::Mutation;
use super::mutations::mutations_in;
use super::precedence::Surroundings;
use super::reach::reached_functions;
use crate::clang::ast::Node;
use crate::editing::{rewritten, sources};
use crate::error::Result;
use crate::parsed::Parsed;
use crate::source::unit::SourceUnit;
use clreplay_format::Program;
use std::collections::HashMap;
use std::ops::Range;

/// A program whose kernels take a log of counters after their own arguments.
#[derive(Debug, Clone)]
pub struct Counted {
    pub program: Program,
    pub chart: Chart,
    counters: usize,
}

impl Counted {
    /// The bytes that the log starts with.
    pub fn log(&self) -> Vec<u8> {
        vec![0; self.counters.max(1).next_multiple_of(BLOCK) * COPIES * size_of::<u64>()]
    }

    /// The counters that a log holds after a run.
    pub fn counters(&self, log: &[u8]) -> Vec<u64> {
        let mut counters = vec![0u64; self.counters.max(1).next_multiple_of(BLOCK)];
        for (index, &word) in log.as_chunks().0.iter().enumerate() {
            let counter = &mut counters[index / (BLOCK * COPIES) * BLOCK + index % BLOCK];
            *counter = counter.saturating_add(u64::from_le_bytes(word));
        }
        counters
    }
}

/// Counts the lines and branches that a kernel reaches. The chart lists the mutants only if that is asked for.
pub fn add_counters(parsed: &Parsed, kernel: &str, lists_mutants: bool) -> Result<Counted> {
    let mut functions_of_units = reached_functions(&sources(parsed)?, kernel).into_iter();
    let mut tally = Tally::default();

    let program = rewritten(parsed, |editor| {
        let unit = editor.unit;
        let functions = functions_of_units.next().unwrap_or_default();
        let mutations = if lists_mutants { mutations_in(unit, &editor.own_functions, &functions) } else { Vec::new() };

        let mut counting = Counting::new(editor, &mut tally);
        for function in &functions {
            counting.function(function);
        }
        let stretches = counting.stretches;
        list_mutants(&mut tally.chart, unit, &functions, &mutations, &stretches);
    })?;
    Ok(Counted { program, chart: tally.chart, counters: tally.counters })
}

fn list_mutants(
    chart: &mut Chart,
    unit: &SourceUnit,
    functions: &[&Node],
    mutations: &[Mutation],
    stretches: &Stretches,
) {
    let surroundings = Surroundings::of(functions);
    let mut expansions = HashMap::new();
    for mutation in mutations {
        let edited = &mutation.edit.replaced;
        let mut edits = surroundings.edits(unit, mutation);
        let all_edited = edits[0].replaced.start..edits[edits.len() - 1].replaced.end;
        let lines = unit.places.lines_around(&all_edited, unit.text.len());
        for Edit { replaced, .. } in &mut edits {
            *replaced = replaced.start - lines.start..replaced.end - lines.start;
        }
        let expansion = *expansions.entry(lines.clone()).or_insert_with(|| {
            chart.expansions.push(without_directives(&unit.text[lines.clone()]));
            chart.expansions.len() - 1
        });

        let around = stretches.iter().filter(|(stretch, _)| holds(stretch, edited));
        let (_, reached) = around.min_by_key(|(stretch, _)| stretch.len()).expect("a mutant lies in a statement");
        chart.mutants.push(Mutant {
            kind: mutation.kind,
            at: unit.places.at(all_edited.start),
            expansion,
            edits,
            reached: reached.clone(),
        });
    }
}

fn holds(outer: &Range<usize>, inner: &Range<usize>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

/// The text with blanks for its directives, so that places in it stay.
fn without_directives(text: &str) -> String {
    let blanked = |line: &str| if line.starts_with('#') { " ".repeat(line.len()) } else { line.into() };
    text.split_inclusive('\n').map(blanked).collect()
}
