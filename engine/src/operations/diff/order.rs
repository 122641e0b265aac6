//! Whether two dispatches differ by no more than the order in which atomics have handed out places.

use super::couple::Couple;
use crate::basics::error::Result;
use crate::results::arg::ArgResult;
use crate::run::memory::windows;
use crate::run::outputs::Outputs;
use clreplay_format::Region;
use clreplay_reflect::calls_any;
use std::hash::{DefaultHasher, Hasher};

/// Whether both kernels use atomics, and each output that fails has the same elements in both runs.
pub(super) fn only_order_differs(couple: &Couple, outputs: &[ArgResult]) -> Result<bool> {
    let is_atomic = |name: &str| name.starts_with("atomic_") || name.starts_with("atom_");
    if !couple.dispatches.iter().all(|dispatch| calls_any(dispatch, is_atomic) == Some(true)) {
        return Ok(false);
    }

    for ([ours, theirs], _) in couple.regions().zip(outputs).filter(|(_, output)| !output.verdict.passes()) {
        let size = couple.element_size(ours)?;
        if sum_of_hashes(&couple.after[0], ours, size)? != sum_of_hashes(&couple.after[1], theirs, size)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// A hash of a region's elements that does not depend on their order. No verdict rests on it.
fn sum_of_hashes(outputs: &Outputs, region: &Region, element_size: usize) -> Result<u64> {
    let mut sum = 0u64;
    for window in windows(region.view.range(), element_size) {
        for element in outputs.memory[region.view.allocation].read(window)?.chunks(element_size) {
            let mut hasher = DefaultHasher::new();
            hasher.write(element);
            sum = sum.wrapping_add(hasher.finish());
        }
    }
    Ok(sum)
}
