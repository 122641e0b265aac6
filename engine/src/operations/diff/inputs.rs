//! Which of the memory that two dispatches share brings a difference into them.

use super::couple::Couple;
use super::rounding::Explained;
use crate::basics::error::Result;
use crate::compare::comparison::Reporting;
use crate::run::memory::Memory;
use clreplay_format::{Access, Dispatch, Region};
use clreplay_reflect::unread_params;
use std::cell::LazyCell;

/// The inputs in memory that differ.
#[derive(Default)]
pub(super) struct Inputs {
    /// The names of those that may be why the outputs differ.
    pub differing: Vec<String>,
    /// The ids of those that differ only by earlier rounding.
    pub rounded: Vec<String>,
}

impl Inputs {
    /// `explained` is given if the outputs are to be held against the rounding noise.
    pub(super) fn of(couple: &Couple, reporting: Reporting, explained: Option<&Explained>) -> Result<Self> {
        let unread = LazyCell::new(|| couple.dispatches.map(unread_params));
        let mut inputs = Self::default();
        let mut stale = Vec::new();

        let compared = couple.compare(couple.before.each_ref(), Reporting { detail: false, ..reporting })?;
        for (input, regions) in compared.args.into_iter().zip(couple.regions()) {
            if explained.is_some_and(|explained| explained.contains(&input)) {
                inputs.rounded.push(regions[0].id.clone());
            } else if input.verdict.passes() {
                continue;
            } else if is_only_an_output(couple, regions, &unread) {
                stale.push(regions);
            } else {
                inputs.differing.push(input.name);
            }
        }

        // Images of two shapes cannot hold the same data.
        for &pair in &couple.args {
            let are_memory = (0..2).all(|run| couple.dispatches[run].launch.args[pair[run]].binding.view().is_some());
            let was_compared = couple.regions().any(|regions| regions[0].arg == Some(pair[0]));
            let is_ignored = couple.rules.for_arg(&couple.dispatches[0].launch, pair[0]).is_ignored();
            if are_memory && !was_compared && !is_ignored && !is_unread(couple, pair, &unread) {
                inputs.differing.push(couple.arg_name(0, pair[0]));
            }
        }

        if inputs.differing.is_empty() && !stale.is_empty() {
            inputs.differing = to_blame_among(couple, &stale)?;
        }
        Ok(inputs)
    }
}

/// Whether the old contents of a region are of no use to either kernel.
fn is_only_an_output(couple: &Couple, regions: [&Region; 2], unread: &[Vec<usize>; 2]) -> bool {
    let [Some(ours), Some(theirs)] = regions.map(|region| region.arg) else {
        // Only an address leads out of an argument's own part of an allocation.
        return !couple.dispatches[0].launch.allocations[regions[0].view.allocation].kind.is_addressed();
    };
    is_unread(couple, [ours, theirs], unread) || (0..2).any(|run| is_unwritten(couple.dispatches[run], regions[run]))
}

fn is_unread(couple: &Couple, args: [usize; 2], unread: &[Vec<usize>; 2]) -> bool {
    (0..2).all(|run| {
        let image = couple.dispatches[run].launch.args[args[run]].binding.image();
        unread[run].contains(&args[run]) || image.is_some_and(|image| image.access == Access::WriteOnly)
    })
}

/// Whether the application has put nothing in a region, and so does not mean it to be read.
fn is_unwritten(dispatch: &Dispatch, region: &Region) -> bool {
    let range = region.view.range();
    let mut parts = dispatch.unwritten.iter().flatten().filter(|part| part.allocation == region.view.allocation);
    parts.any(|part| part.range().start <= range.start && range.end <= part.range().end)
}

/// The names of the outputs in which old contents have survived, if the outputs may differ by nothing else.
fn to_blame_among(couple: &Couple, stale: &[[&Region; 2]]) -> Result<Vec<String>> {
    let mut names = Vec::new();
    let mut cleaned = couple.after[1].share();
    for &regions in stale {
        let view = regions[1].view;
        let mut allocation = cleaned.memory[view.allocation].read_all()?.into_owned();
        if level_survivors(couple, regions, &mut allocation[view.range()])? {
            cleaned.memory[view.allocation] = Memory::owned(allocation);
            names.push(couple.dispatches[0].launch.region_name(regions[0]));
        }
    }
    if names.is_empty() {
        return Ok(names);
    }

    let rest = couple.compare([&couple.after[0], &cleaned], Reporting::default())?;
    Ok(if rest.verdict().passes() || rest.awaits_noise { names } else { Vec::new() })
}

/// Gives `actual` the expected value of each element that neither kernel has changed. Returns whether any differed.
fn level_survivors(couple: &Couple, [ours, theirs]: [&Region; 2], actual: &mut [u8]) -> Result<bool> {
    let our_old = couple.before[0].memory[ours.view.allocation].read(ours.view.range())?;
    let our_new = couple.after[0].memory[ours.view.allocation].read(ours.view.range())?;
    let their_old = couple.before[1].memory[theirs.view.allocation].read(theirs.view.range())?;

    let size = couple.element_size(ours)?;
    let mut has_survivors = false;
    for start in (0..actual.len()).step_by(size) {
        let at = start..actual.len().min(start + size);
        let expected = &our_new[at.clone()];
        let element = &mut actual[at.clone()];
        if element != expected && *expected == our_old[at.clone()] && *element == their_old[at] {
            element.copy_from_slice(expected);
            has_survivors = true;
        }
    }
    Ok(has_survivors)
}
