//! Samplers whose use cannot be traced.

use clreplay_format::Sampler;

/// What some samplers have in common, if they all filter and count alike.
pub(super) fn agreed(samplers: &[Sampler]) -> Option<Sampler> {
    let (first, others) = samplers.split_first()?;
    let is_alike = |other: &Sampler| other.filter == first.filter && other.normalized == first.normalized;
    if others.iter().all(is_alike) { Some(*first) } else { None }
}
