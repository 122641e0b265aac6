//! What a run has passed over or let through, where the user may have expected otherwise.

use crate::basics::wording::listed;
use clreplay_format::Capture;
use std::collections::BTreeSet;
use std::path::PathBuf;

pub(super) fn on_other_values(kernels: &BTreeSet<String>, is_varied: bool) -> Option<String> {
    if kernels.is_empty() {
        return None;
    }
    let kernels = quoted(kernels);
    if is_varied {
        return Some(format!("{kernels} ran with more values than --varied takes; --update -n adds any that matter"));
    }
    Some(format!("{kernels} ran again with other by-value arguments, which were passed over; --varied takes a few"))
}

/// Names the kernels whose captured groups are larger than the application was told they could be.
pub(super) fn on_large_groups(captures: &[PathBuf], limit: u64) -> Option<String> {
    let mut kernels = BTreeSet::new();
    let mut largest = 0;
    for capture in captures.iter().flat_map(|folder| Capture::open_manifest(folder)) {
        for launch in capture.dispatch.launches() {
            let items = launch.work.local.iter().flatten().copied().fold(1, u64::saturating_mul);
            if items > limit {
                kernels.insert(launch.kernel.clone());
                largest = largest.max(items);
            }
        }
    }

    if kernels.is_empty() {
        return None;
    }
    Some(format!(
        "{} ran in groups of up to {largest} work-items in spite of --max-group-size {limit}, and may not replay on a \
         device with that limit",
        quoted(&kernels)
    ))
}

fn quoted(kernels: &BTreeSet<String>) -> String {
    listed(&kernels.iter().map(|kernel| format!("`{kernel}`")).collect::<Vec<_>>())
}
