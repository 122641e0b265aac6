//! Which memory of one dispatch stands for which of another.

use crate::basics::error::{Error, Result};
use crate::run::memory::Memory;
use crate::run::outputs::Outputs;
use clreplay_format::pointers::{Move, Translation};
use clreplay_format::{Launch, Region};
use std::sync::Arc;

/// The regions of two launches, side by side. Together they cover every byte of both.
pub(crate) struct Pairing {
    pub expected: Vec<Region>,
    pub actual: Vec<Region>,
    /// Turns the addresses of the actual launch into those of the expected one.
    pub translation: Translation,
    /// Whether both sides are of one launch, and so cannot differ in their types.
    pub is_same_launch: bool,
}

impl Pairing {
    /// Pairs two sets of outputs, unless their memory has other sizes or formats.
    pub(crate) fn of(expected: &Outputs, actual: &Outputs) -> Option<Self> {
        let dispatch = &expected.dispatch;
        if !Arc::ptr_eq(dispatch, &actual.dispatch) {
            return Self::of_launches(&dispatch.launch, &actual.dispatch.launch);
        }
        // Intel's dumps hold an argument's whole allocation as that argument. A replay has translated its pointers.
        let regions = dispatch.launch.compared_regions(dispatch.origin.intel_dump);
        let translation = Translation::default();
        Some(Self { expected: regions.clone(), actual: regions, translation, is_same_launch: true })
    }

    pub(crate) fn of_launches(expected_launch: &Launch, actual_launch: &Launch) -> Option<Self> {
        let expected = expected_launch.compared_regions(false);
        let actual = actual_launch.compared_regions(false);
        if expected.len() != actual.len() {
            return None;
        }

        let mut moves = Vec::new();
        for (ours, theirs) in expected.iter().zip(&actual) {
            if outline(expected_launch, ours) != outline(actual_launch, theirs) {
                return None;
            }
            let destination = &expected_launch.allocations[ours.view.allocation];
            let origin = &actual_launch.allocations[theirs.view.allocation];
            if let (Some(from), Some(to)) = (origin.address, destination.address) {
                moves.push(Move { from, to, size: origin.size });
            }
        }
        Some(Self { expected, actual, translation: Translation::new(moves.into_iter()), is_same_launch: false })
    }
}

/// The memory of `ours` with some regions from `theirs`, addressed so that it is still of the one launch.
pub(crate) fn with_regions_of(
    ours: &Outputs,
    theirs: &Outputs,
    is_taken: impl Fn(&Region) -> bool,
) -> Result<Outputs<'static>> {
    let pairing = Pairing::of(ours, theirs).ok_or(Error::Incomparable)?;
    let mut allocations = Vec::new();
    for memory in &ours.memory {
        allocations.push(memory.read_all()?.into_owned());
    }
    for (region, counterpart) in pairing.expected.iter().zip(&pairing.actual).filter(|(region, _)| is_taken(region)) {
        let bytes = theirs.memory[counterpart.view.allocation].read(counterpart.view.range())?;
        allocations[region.view.allocation][region.view.range()].copy_from_slice(&bytes);
    }

    for (index, bytes) in allocations.iter_mut().enumerate() {
        if !pairing.translation.is_empty() && ours.dispatch.launch.may_hold_pointers(index) {
            pairing.translation.apply_unless_equal(bytes, &ours.memory[index].read_all()?);
        }
    }
    Ok(ours.with_memory(allocations.into_iter().map(Memory::owned).collect()))
}

/// What two regions must have in common to be compared.
fn outline(launch: &Launch, region: &Region) -> impl PartialEq + use<> {
    let image = region.arg.and_then(|index| launch.args[index].binding.image());
    let format = image.map(|image| (image.kind, image.order, image.channel_type, image.region));
    (region.arg, region.view.size, format)
}
