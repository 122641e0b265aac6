//! Which memory of one dispatch stands for which of another.

use super::matching::match_args;
use crate::basics::error::Result;
use crate::run::memory::Memory;
use crate::run::outputs::Outputs;
use clreplay_format::pointers::{Move, Translation};
use clreplay_format::{Launch, Region};
use std::sync::Arc;

/// The regions of two launches, side by side.
pub(crate) struct Pairing {
    pub expected: Vec<Region>,
    pub actual: Vec<Region>,
    /// Turns the addresses of the actual launch into those of the expected one.
    pub translation: Translation,
    /// Whether both sides are of one launch, and so cannot differ in their types.
    pub is_same_launch: bool,
}

impl Pairing {
    /// Pairs every byte of two sets of outputs, unless their memory has other sizes or formats.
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

    /// None unless the launches share all their memory.
    fn of_launches(expected: &Launch, actual: &Launch) -> Option<Self> {
        let pairing = Self::of_shared(expected, actual);
        let is_whole = |shared: &[Region], launch: &Launch| {
            launch.compared_regions(false).iter().all(|region| shared.contains(region))
        };
        if is_whole(&pairing.expected, expected) && is_whole(&pairing.actual, actual) { Some(pairing) } else { None }
    }

    /// Pairs what two launches share: the memory of the arguments that both have, as far as the shorter reaches.
    pub(crate) fn of_shared(expected_launch: &Launch, actual_launch: &Launch) -> Self {
        let args = match_args(expected_launch, actual_launch);
        let mut unpaired = actual_launch.compared_regions(false);
        let mut expected = Vec::new();
        let mut actual = Vec::new();
        let mut moves = Vec::new();

        for mut ours in expected_launch.compared_regions(false) {
            let is_counterpart =
                |theirs: &Region| belong_together(&args, (expected_launch, &ours), (actual_launch, theirs));
            let Some(place) = unpaired.iter().position(is_counterpart) else { continue };
            let mut theirs = unpaired.remove(place);
            ours.view.size = ours.view.size.min(theirs.view.size);
            theirs.view.size = ours.view.size;

            let destination = &expected_launch.allocations[ours.view.allocation];
            let origin = &actual_launch.allocations[theirs.view.allocation];
            if let (Some(from), Some(to)) = (origin.address, destination.address) {
                moves.push(Move { from, to, size: origin.size });
            }
            expected.push(ours);
            actual.push(theirs);
        }
        Self { expected, actual, translation: Translation::new(moves.into_iter()), is_same_launch: false }
    }
}

/// The memory of `ours` with some regions from `theirs`, addressed so that it is still of the one launch.
pub(crate) fn with_regions_of(
    ours: &Outputs,
    theirs: &Outputs,
    is_taken: impl Fn(&Region) -> bool,
) -> Result<Outputs<'static>> {
    let pairing = Pairing::of_shared(&ours.dispatch.launch, &theirs.dispatch.launch);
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

/// The allocation behind a region, with its pointers turned into the expected side's. None if that is not needed.
pub(super) fn translate(
    actual: &Outputs,
    region: &Region,
    expected: &Memory,
    translation: &Translation,
) -> Result<Option<Memory<'static>>> {
    let allocation = region.view.allocation;
    let memory = &actual.memory[allocation];
    let may_hold_pointers = !translation.is_empty() && actual.dispatch.launch.may_hold_pointers(allocation);
    if !may_hold_pointers || memory.hashes() == expected.hashes() {
        return Ok(None);
    }
    let mut bytes = memory.read_all()?.into_owned();
    translation.apply_unless_equal(&mut bytes, &expected.read_all()?);
    Ok(Some(Memory::owned(bytes)))
}

/// Whether two regions stand for each other and can be compared, given the pairs of arguments.
fn belong_together(args: &[[usize; 2]], ours: (&Launch, &Region), theirs: (&Launch, &Region)) -> bool {
    let sides = [ours, theirs];
    let have_one_size = ours.1.view.size == theirs.1.view.size;
    match sides.map(|(_, region)| region.arg) {
        [Some(one), Some(other)] if args.contains(&[one, other]) => {
            match sides.map(|(launch, region)| image_format(launch, region)) {
                [None, None] => true,
                [Some(one), Some(other)] => one == other && have_one_size,
                _ => have_one_size,
            }
        }
        [None, None] if sides.iter().all(|(launch, region)| launch.owner_of(region).is_none()) => true,
        // The memory around arguments has no start to line up, so only all of it will do.
        [None, None] => have_one_size && args.iter().any(|pair| surrounds(ours, pair[0]) && surrounds(theirs, pair[1])),
        _ => false,
    }
}

/// Whether a region lies in the allocation of an argument.
fn surrounds((launch, region): (&Launch, &Region), arg: usize) -> bool {
    launch.args[arg].binding.view().is_some_and(|view| view.allocation == region.view.allocation)
}

fn image_format(launch: &Launch, region: &Region) -> Option<impl PartialEq + use<>> {
    let image = launch.args[region.arg?].binding.image()?;
    Some((image.kind, image.order, image.channel_type, image.region))
}
