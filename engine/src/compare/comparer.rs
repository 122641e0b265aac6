//! Compares all the memory of two sets of outputs.

use super::comparison::{Comparison, Reporting};
use super::digests::{Digests, HashKind};
use super::measurement::{Measurement, RegionNoise};
use super::ordering::{check_pairing, sort_unordered};
use super::padding::{GapFinder, Gaps, has_gaps};
use super::pairing::{Pairing, translate};
use super::spans::{Span, SpanPair};
use crate::basics::error::{Error, Result};
use crate::basics::warning::Warning;
use crate::results::arg::ArgResult;
use crate::rules::criteria::Rules;
use crate::rules::type_spec::TypeSpec;
use crate::run::outputs::Outputs;
use crate::types::resolver::{Authority, TypeResolver};
use clreplay_compare::{Layout, Type};
use clreplay_format::{Dispatch, Region};
use std::collections::BTreeMap;

const UNTYPED_BY_MACROS: &str = "its type depends on macros that are not known, or that differ between the devices";
const UNSTEADY: &str = "the captured kernel changes it from run to run by more than rounding, so no noise excuses it; \
                        if only its order is free, say --unordered";

/// Compares two sets of outputs of a kernel: from two runs, from two captures, or one of each.
///
/// It needs no device, so like `clreplay diff` it takes the types from the programs. [`validate`](crate::validate)
/// also has the device's compiler confirm them. For the same reason it measures no rounding noise: under the tolerance
/// `auto`, it is exact.
pub fn compare(expected: &Outputs, actual: &Outputs, rules: &Rules) -> Result<Comparison> {
    Comparer::default().compare(expected, actual, rules, Reporting::default())
}

/// Compares outputs, and keeps what is worth keeping from one dispatch to the next.
#[derive(Default)]
pub(crate) struct Comparer {
    pub types: TypeResolver,
    pub digests: Digests,
    pub gaps: GapFinder,
}

/// How much of its memory a kernel changed, of that which the rules compare.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Change {
    Nothing,
    /// So little that the inputs would pass for the outputs.
    Excused,
    Real,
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
        self.compare_within(expected, actual, rules, reporting, None)
    }

    /// Like [`Self::compare_memory`], with the noise for the rules that ask for it.
    pub(crate) fn compare_within(
        &self,
        expected: &Outputs,
        actual: &Outputs,
        rules: &Rules,
        reporting: Reporting,
        measurement: Option<&Measurement>,
    ) -> Result<Comparison> {
        let pairing = Pairing::of(expected, actual).ok_or(Error::Incomparable)?;
        self.compare_paired(&pairing, [expected, actual], rules, reporting, measurement)
    }

    /// Like [`Self::compare_within`], for just the regions of a pairing.
    pub(crate) fn compare_paired(
        &self,
        pairing: &Pairing,
        [expected, actual]: [&Outputs; 2],
        rules: &Rules,
        reporting: Reporting,
        measurement: Option<&Measurement>,
    ) -> Result<Comparison> {
        self.with_pairs(pairing, [expected, actual], rules, |mut pairs, mut warnings| {
            for (pair, region) in pairs.iter_mut().zip(&pairing.expected) {
                pair.noise = measurement.and_then(|measurement| measurement.noise_for(&region.id, pair));
            }

            let mut args = self.compare_pairs(&pairs, reporting)?;
            let mut awaits_noise = false;
            for ((arg, pair), region) in args.iter_mut().zip(&pairs).zip(&pairing.expected) {
                let is_unknown = arg.differing > 0 && arg.type_name.is_none();
                if is_unknown && self.types.is_untyped_by_macros(&expected.dispatch, region) {
                    arg.notes.push(UNTYPED_BY_MACROS.into());
                }
                if !arg.verdict.passes() && pair.asks_for_noise() {
                    awaits_noise = measurement.is_none();
                    if measurement.is_some_and(|measurement| measurement.is_unsteady(&region.id)) {
                        arg.notes.push(UNSTEADY.into());
                    }
                }
            }
            if args.iter().all(|arg| arg.verdict.passes()) {
                warnings.extend(check_pairing(&pairs)?);
            }

            let expected_regions = pairing.expected.clone();
            let actual_regions = pairing.actual.clone();
            Ok(Comparison { args, warnings, notes: Vec::new(), awaits_noise, expected_regions, actual_regions })
        })
    }

    /// Visits each region that differs and whose rules ask for noise: its id, and both versions in the order in which
    /// they are compared.
    pub(super) fn each_differing(
        &self,
        one: &Outputs,
        other: &Outputs,
        rules: &Rules,
        mut visit: impl FnMut(&str, &SpanPair, &[u8], &[u8]),
    ) -> Result<()> {
        let pairing = Pairing::of(one, other).ok_or(Error::Incomparable)?;
        self.with_pairs(&pairing, [one, other], rules, |pairs, _| {
            for ((pair, sorted), region) in pairs.iter().zip(sort_unordered(&pairs)?).zip(&pairing.expected) {
                if !pair.asks_for_noise() {
                    continue;
                }
                match sorted {
                    Some(sorted) => visit(&region.id, pair, &sorted.expected, &sorted.actual),
                    None if pair.may_differ() => visit(&region.id, pair, &pair.expected.read()?, &pair.actual.read()?),
                    None => {}
                }
            }
            Ok(())
        })
    }

    /// The noise of each region whose rules ask for it, by its id.
    pub(crate) fn noise_by_region(
        &self,
        expected: &Outputs,
        rules: &Rules,
        measurement: &Measurement,
    ) -> Result<BTreeMap<String, RegionNoise>> {
        let pairing = Pairing::of(expected, expected).ok_or(Error::Incomparable)?;
        self.with_pairs(&pairing, [expected, expected], rules, |pairs, _| {
            let mut all = BTreeMap::new();
            for (pair, region) in pairs.iter().zip(&pairing.expected) {
                let Some(noise) = measurement.noise_for(&region.id, pair) else { continue };
                let leeways = noise.leeways(&pair.expected.read()?, &pair.layout);
                let frees_zeros_and_nans = noise.frees_zeros_and_nans && noise.covers_floats;
                all.insert(region.id.clone(), RegionNoise { leeways, frees_zeros_and_nans });
            }
            Ok(all)
        })
    }

    /// Hands over a typed pair for each region, with the warnings about their types.
    fn with_pairs<T>(
        &self,
        pairing: &Pairing,
        [expected, actual]: [&Outputs; 2],
        rules: &Rules,
        take: impl FnOnce(Vec<SpanPair>, Vec<Warning>) -> Result<T>,
    ) -> Result<T> {
        let mut translated = Vec::new();
        for (region, counterpart) in pairing.expected.iter().zip(&pairing.actual) {
            let expected_memory = &expected.memory[region.view.allocation];
            translated.push(translate(actual, counterpart, expected_memory, &pairing.translation)?);
        }

        let mut pairs = Vec::new();
        let mut warnings = Vec::new();
        for ((region, counterpart), translated) in pairing.expected.iter().zip(&pairing.actual).zip(&translated) {
            let memory = translated.as_ref().unwrap_or(&actual.memory[counterpart.view.allocation]);
            let mut pair = untyped_pair(expected, region, Span { memory, range: counterpart.view.range() }, rules);
            // What is padding or a float on one side only must be compared exactly.
            if !pairing.is_same_launch
                && self.types_disagree(&expected.dispatch, region, &actual.dispatch, counterpart)?
            {
                pair.criteria.ty.get_or_insert(TypeSpec::flat(TypeSpec::BYTES));
            }
            warnings.extend(self.choose_layout(&mut pair, [region, counterpart], [expected, actual])?);
            pairs.push(pair);
        }
        take(pairs, warnings)
    }

    /// Compares pairs that have their types, each in its own order or sorted, as its criteria say.
    pub(crate) fn compare_pairs(&self, pairs: &[SpanPair], reporting: Reporting) -> Result<Vec<ArgResult>> {
        let mut results = Vec::new();
        for (pair, sorted) in pairs.iter().zip(sort_unordered(pairs)?) {
            results.push(pair.compare(sorted.as_ref(), &self.digests, reporting)?);
        }
        Ok(results)
    }

    /// Gives a pair its type, with the gaps as data if the program that made the expected side stores into them.
    fn choose_layout(
        &self,
        pair: &mut SpanPair,
        [region, counterpart]: [&Region; 2],
        sides: [&Outputs; 2],
    ) -> Result<Option<Warning>> {
        let dispatch = &sides[0].dispatch;
        // A probe costs a build, and only different bytes need the device's word on a type.
        let authority = if pair.may_differ() { Authority::Device } else { Authority::Program };
        pair.layout = self.types.layout(dispatch, region, pair.criteria.ty.as_ref(), authority)?;

        // A type that the user gave says where the padding is.
        let has_doubtful_gaps = pair.may_differ() && pair.criteria.ty.is_none() && has_gaps(&pair.layout.element);
        let Some(owner) = dispatch.launch.owner_of(region) else { return Ok(None) };
        if !has_doubtful_gaps {
            return Ok(None);
        }

        let their_owner = sides[1].dispatch.launch.owner_of(counterpart).unwrap_or(owner);
        let expected = self.gaps.gaps(&self.types, sides[0].maker(), owner);
        let actual = self.gaps.gaps(&self.types, sides[1].maker(), their_owner);
        if expected == Gaps::Data {
            pair.layout.element = pair.layout.element.with_every_byte();
        } else if (expected, actual) != (Gaps::Padding, Gaps::Padding) && pair.padding_differs()? {
            // There is no expected value for a gap that only the actual side stores into.
            let is_stored_into = actual == Gaps::Data;
            return Ok(Some(Warning::PaddingUnchecked { arg: pair.name.clone(), is_stored_into }));
        }
        Ok(None)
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

    /// How far the outputs of a launch are from its inputs. It reads no more of them than it must.
    pub(crate) fn change(&self, before: &Outputs, after: &Outputs, rules: &Rules) -> Result<Change> {
        let mut has_changed = false;
        for region in Pairing::of(before, after).ok_or(Error::Incomparable)?.expected {
            let input = Span { memory: &before.memory[region.view.allocation], range: region.view.range() };
            let mut pair = untyped_pair(after, &region, input, rules);
            if !pair.may_differ() || self.has_same_digests(&pair)? {
                continue;
            }
            has_changed = true;

            pair.layout = self.types.layout(&after.dispatch, &region, pair.criteria.ty.as_ref(), Authority::Program)?;
            let every_bit_counts = !pair.criteria.allowance.has_fixed_part() && !has_gaps(&pair.layout.element);
            if !pair.criteria.is_unordered() && (every_bit_counts || pair.surely_fails()?) {
                return Ok(Change::Real);
            }
        }

        if !has_changed {
            return Ok(Change::Nothing);
        }
        let passes = self.compare_memory(after, before, rules, Reporting::default())?.verdict().passes();
        Ok(if passes { Change::Excused } else { Change::Real })
    }

    /// A part of an allocation shares chunks with its neighbours, so only its own digest tells whether it has changed.
    fn has_same_digests(&self, pair: &SpanPair) -> Result<bool> {
        if pair.expected.range.len() == pair.expected.memory.size() {
            return Ok(false);
        }
        let digest = |span: &Span| self.digests.of(span.memory, span.range.clone(), HashKind::Blake3);
        Ok(digest(&pair.expected)? == digest(&pair.actual)?)
    }
}

fn untyped_pair<'a>(expected: &'a Outputs, region: &Region, actual: Span<'a>, rules: &Rules) -> SpanPair<'a> {
    let launch = &expected.dispatch.launch;
    SpanPair {
        kernel: &launch.kernel,
        name: launch.region_name(region),
        index: region.arg,
        criteria: rules.for_region(launch, region),
        layout: Layout::flat(Type::UNKNOWN),
        expected: Span { memory: &expected.memory[region.view.allocation], range: region.view.range() },
        actual,
        noise: None,
    }
}
