//! Compares all the memory of two sets of outputs.

use super::comparison::{Comparison, Reporting};
use super::digests::{Digests, HashKind};
use super::pairing::Pairing;
use super::region::{RegionPair, Span};
use crate::basics::error::{Error, Result};
use crate::rules::criteria::Rules;
use crate::rules::type_spec::TypeSpec;
use crate::run::memory::Memory;
use crate::run::outputs::Outputs;
use crate::types::resolver::{Authority, TypeResolver};
use clreplay_compare::Type;
use clreplay_format::pointers::Translation;
use clreplay_format::{Dispatch, Region};

/// Compares two sets of outputs of a kernel: from two runs, from two captures, or one of each.
///
/// It needs no device, so like `clreplay diff` it takes the types from the programs. [`validate`](crate::validate)
/// also has the device's compiler confirm them.
pub fn compare(expected: &Outputs, actual: &Outputs, rules: &Rules) -> Result<Comparison> {
    Comparer::default().compare(expected, actual, rules, Reporting::default())
}

/// Compares outputs, and keeps what is worth keeping from one dispatch to the next.
#[derive(Default)]
pub(crate) struct Comparer {
    pub types: TypeResolver,
    pub digests: Digests,
}

impl Comparer {
    pub(crate) fn compare(
        &self,
        expected: &Outputs,
        actual: &Outputs,
        rules: &Rules,
        reporting: Reporting,
    ) -> Result<Comparison> {
        let mut comparison = self.compare_memory(expected, actual, rules, reporting)?;
        comparison.add_overruns(&expected.overruns, &actual.overruns);
        Ok(comparison)
    }

    /// Like [`Self::compare`], but it leaves aside what was written out of bounds.
    pub(crate) fn compare_memory(
        &self,
        expected: &Outputs,
        actual: &Outputs,
        rules: &Rules,
        reporting: Reporting,
    ) -> Result<Comparison> {
        let pairing = Pairing::of(expected, actual).ok_or(Error::Incomparable)?;
        let dispatch = &*expected.dispatch;

        let mut args = Vec::new();
        for (region, counterpart) in pairing.expected.iter().zip(&pairing.actual) {
            let mut criteria = rules.for_region(&dispatch.launch, region);
            // What is padding or a float on one side only must be compared exactly.
            if !pairing.is_same_launch && self.types_disagree(dispatch, region, &actual.dispatch, counterpart)? {
                criteria.ty.get_or_insert(TypeSpec::flat(TypeSpec::BYTES));
            }

            let expected_memory = &expected.memory[region.view.allocation];
            let translated = translate(actual, counterpart, expected_memory, &pairing.translation)?;
            let actual_memory = translated.as_ref().unwrap_or(&actual.memory[counterpart.view.allocation]);

            let pair = RegionPair {
                dispatch,
                region,
                criteria: &criteria,
                expected: Span { memory: expected_memory, range: region.view.range() },
                actual: Span { memory: actual_memory, range: counterpart.view.range() },
            };
            args.push(pair.compare(&self.types, &self.digests, reporting)?);
        }
        Ok(Comparison { args, expected_regions: pairing.expected, actual_regions: pairing.actual })
    }

    fn types_disagree(
        &self,
        ours: &Dispatch,
        region: &Region,
        theirs: &Dispatch,
        counterpart: &Region,
    ) -> Result<bool> {
        let our_type = self.types.layout(ours, region, None, Authority::Program)?.element;
        let their_type = self.types.layout(theirs, counterpart, None, Authority::Program)?.element;
        Ok(their_type != Type::UNKNOWN && !our_type.same_layout(&their_type))
    }

    /// Whether a kernel changed any of the memory that the rules compare.
    pub(crate) fn changes_memory(&self, before: &Outputs, after: &Outputs, rules: &Rules) -> Result<bool> {
        let launch = &after.dispatch.launch;
        for region in Pairing::of(before, after).ok_or(Error::Incomparable)?.expected {
            if rules.for_region(launch, &region).is_ignored() {
                continue;
            }
            let old = &before.memory[region.view.allocation];
            let new = &after.memory[region.view.allocation];
            let range = region.view.range();
            if old.hashes_of(&range) == new.hashes_of(&range) {
                continue;
            }
            // A part of an allocation shares chunks with its neighbours, so only its own digest tells.
            let digest = |memory| self.digests.of(memory, range.clone(), HashKind::Blake3);
            if range.len() == old.size() || digest(old)? != digest(new)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// The allocation behind a region, with its pointers turned into the expected side's. None if that is not needed.
fn translate(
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
