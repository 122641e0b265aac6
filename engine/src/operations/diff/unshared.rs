//! The memory that only one run has. Nothing can be held against it, so it fails if the kernel has changed it.

use super::couple::{Couple, RUNS};
use crate::basics::error::Result;
use crate::basics::wording::count;
use crate::compare::digests::HashKind;
use crate::results::arg::ArgResult;
use crate::results::verdict::Verdict;
use crate::run::memory::windows;
use crate::types::resolver::Authority;
use clreplay_compare::Type;
use clreplay_format::Region;
use std::ops::Range;

/// A region in which a kernel has changed bytes that the other run lacks.
pub(super) struct Unshared {
    /// The place of the region's shared part among those that were compared, if it has one.
    shared_part: Option<usize>,
    /// The result to add otherwise.
    result: ArgResult,
    note: String,
}

impl Unshared {
    pub(super) fn find_all(couple: &Couple, hash: HashKind) -> Result<Vec<Self>> {
        let mut found = Vec::new();
        for (run, dispatch) in couple.dispatches.into_iter().enumerate() {
            for region in dispatch.launch.compared_regions(false) {
                found.extend(Self::in_region(couple, run, &region, hash)?);
            }
        }
        Ok(found)
    }

    fn in_region(couple: &Couple, run: usize, region: &Region, hash: HashKind) -> Result<Option<Self>> {
        let shared_part = couple.regions().position(|pair| pair[run].id == region.id);
        // Rules go by the first run's names.
        let criteria = match shared_part {
            Some(place) => couple.rules.for_region(&couple.dispatches[0].launch, &couple.pairing.expected[place]),
            None => couple.rules.for_region(&couple.dispatches[run].launch, region),
        };
        if criteria.is_ignored() {
            return Ok(None);
        }

        let changed = changed_bytes(couple, run, region)?;
        if changed == 0 {
            return Ok(None);
        }
        let note = format!(
            "the kernel changes {} of it that only {} has; if that is scratch memory, say --ignore",
            count(changed, "byte"),
            RUNS[run]
        );
        Ok(Some(Self { shared_part, result: result_for(couple, run, region, hash)?, note }))
    }

    /// Fails its region among the results for the shared memory.
    pub(super) fn fail_in(self, results: &mut Vec<ArgResult>) {
        let place = self.shared_part.unwrap_or(results.len());
        if self.shared_part.is_none() {
            results.push(self.result);
        }
        results[place].fail_beyond_tolerance(Verdict::Different, self.note);
    }
}

/// How many bytes of a region the kernel has changed, of those that no shared region covers.
fn changed_bytes(couple: &Couple, run: usize, region: &Region) -> Result<usize> {
    let allocation = region.view.allocation;
    let before = &couple.before[run].memory[allocation];
    let after = &couple.after[run].memory[allocation];
    let shared = couple.regions().map(|pair| pair[run].view).filter(|view| view.allocation == allocation);

    let mut changed = 0;
    for part in parts_outside(region.view.range(), shared.map(|view| view.range()).collect()) {
        if before.hashes_of(&part) == after.hashes_of(&part) {
            continue;
        }
        for window in windows(part, 1) {
            let old = before.read(window.clone())?;
            let new = after.read(window)?;
            changed += old.iter().zip(new.iter()).filter(|(old, new)| old != new).count();
        }
    }
    Ok(changed)
}

fn parts_outside(whole: Range<usize>, mut covered: Vec<Range<usize>>) -> Vec<Range<usize>> {
    covered.sort_by_key(|range| range.start);
    let mut parts = Vec::new();
    let mut start = whole.start;
    for range in covered {
        parts.push(start..range.start.min(whole.end));
        start = start.max(range.end);
    }
    parts.push(start..whole.end);
    parts.retain(|part| !part.is_empty());
    parts
}

/// A result with a hash for the one run that has the region.
fn result_for(couple: &Couple, run: usize, region: &Region, hash: HashKind) -> Result<ArgResult> {
    let dispatch = couple.dispatches[run];
    let layout = couple.comparer.types.layout(dispatch, region, None, Authority::Program)?;
    let memory = &couple.after[run].memory[region.view.allocation];

    let mut hashes = [String::new(), String::new()];
    hashes[run] = couple.comparer.digests.of(memory, region.view.range(), hash)?;
    let [expected_hash, actual_hash] = hashes;
    Ok(ArgResult {
        index: region.arg,
        name: dispatch.launch.region_name(region),
        type_name: if layout.element == Type::UNKNOWN { None } else { Some(layout.to_string()) },
        verdict: Verdict::Different,
        size: region.view.size,
        expected_hash,
        actual_hash,
        ..ArgResult::default()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_other_regions_cover_is_left_out() {
        assert_eq!(parts_outside(10..50, vec![60..70, 30..40, 0..20, 32..34]), [20..30, 40..50]);
    }
}
