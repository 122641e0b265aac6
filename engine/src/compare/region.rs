//! The verdict on one region of memory.

use super::comparison::Reporting;
use super::detail::DetailBuilder;
use super::digests::Digests;
use super::suggest::suggest_remedies;
use crate::basics::error::Result;
use crate::results::arg::{ArgResult, Mismatch, Number};
use crate::results::verdict::Verdict;
use crate::rules::criteria::Criteria;
use crate::run::memory::{Memory, windows};
use crate::types::resolver::{Authority, TypeResolver};
use clreplay_compare::{Comparison as ElementComparison, Difference, Layout, Stats, Type, sort_records};
use clreplay_format::{Dispatch, Region};
use std::borrow::Cow;
use std::ops::Range;

/// A part of an allocation.
pub(super) struct Span<'a> {
    pub memory: &'a Memory<'a>,
    pub range: Range<usize>,
}

impl Span<'_> {
    fn read(&self) -> Result<Cow<'_, [u8]>> {
        self.memory.read(self.range.clone())
    }

    fn has_same_chunks(&self, other: &Self) -> bool {
        self.range == other.range && self.memory.hashes_of(&self.range) == other.memory.hashes_of(&other.range)
    }
}

/// Two versions of one region.
pub(super) struct RegionPair<'a> {
    pub dispatch: &'a Dispatch,
    pub region: &'a Region,
    pub criteria: &'a Criteria,
    pub expected: Span<'a>,
    pub actual: Span<'a>,
}

impl RegionPair<'_> {
    pub(super) fn compare(&self, types: &TypeResolver, digests: &Digests, reporting: Reporting) -> Result<ArgResult> {
        // The actual bytes are in memory, so they go first, and equal expected ones need no second reading.
        let actual_hash = digests.of(self.actual.memory, self.actual.range.clone(), reporting.hash)?;
        let expected_hash = digests.of(self.expected.memory, self.expected.range.clone(), reporting.hash)?;

        // Equal digests would not do: MD5 collisions are easy to make.
        let may_differ = !self.criteria.is_ignored() && !self.expected.has_same_chunks(&self.actual);
        // A probe costs a build, and only different bytes need the device's word on a type.
        let authority = if may_differ { Authority::Device } else { Authority::Program };
        let layout = types.layout(self.dispatch, self.region, self.criteria.ty.as_ref(), authority)?;

        let mut result = ArgResult {
            index: self.region.arg,
            name: self.dispatch.launch.region_name(self.region),
            type_name: if layout.element == Type::UNKNOWN { None } else { Some(layout.to_string()) },
            verdict: Verdict::Ignored,
            size: self.region.view.size,
            expected_hash,
            actual_hash,
            ..ArgResult::default()
        };
        if self.criteria.is_ignored() {
            return Ok(result);
        }

        result.verdict = Verdict::Identical;
        result.max_ulp = Some(0);
        result.max_abs = Some(Number(0.0));
        result.max_rel = Some(Number(0.0));
        if may_differ {
            log::debug!("comparing `{}` element by element, as {layout}", result.name);
            self.compare_elements(&mut result, &layout, reporting)?;
        }
        Ok(result)
    }

    fn compare_elements(&self, result: &mut ArgResult, layout: &Layout, reporting: Reporting) -> Result<()> {
        // Sorting bytes of unknown meaning would let any shuffle of them pass.
        let sorted = self.criteria.is_unordered() && layout.element != Type::UNKNOWN;
        let mut elements = ElementComparison::new(layout, self.criteria.tolerance);
        let mut detail =
            if reporting.detail { Some(DetailBuilder::new(layout, self.expected.range.len())) } else { None };

        self.each_window(layout, sorted, |expected, actual| {
            if let Some(detail) = &mut detail {
                detail.add(&elements, expected, actual);
            }
            elements.feed(expected, actual);
        })?;

        record_verdict(result, &elements, sorted);
        if result.differing > 0 {
            record_errors(result, &elements, layout, sorted);
        }
        if result.verdict == Verdict::Different {
            suggest_remedies(result, &elements, layout, &self.dispatch.launch.kernel);
        }

        if let Some(mut detail) = detail
            && result.differing > 0
        {
            if !sorted && detail.wants_pictures() {
                detail.draw(&self.expected.read()?, &self.actual.read()?);
            }
            result.detail = Some(detail.finish());
        }
        Ok(())
    }

    /// Hands over the expected and the actual bytes, piece by piece. Sorting needs them whole.
    fn each_window(&self, layout: &Layout, sorted: bool, mut take: impl FnMut(&[u8], &[u8])) -> Result<()> {
        if sorted {
            take(&sort_records(&self.expected.read()?, layout), &sort_records(&self.actual.read()?, layout));
            return Ok(());
        }
        let expected_windows = windows(self.expected.range.clone(), layout.element.size());
        let actual_windows = windows(self.actual.range.clone(), layout.element.size());

        let mut expected_buffer = Vec::new();
        let mut actual_buffer = Vec::new();
        for (expected_window, actual_window) in expected_windows.zip(actual_windows) {
            let expected = self.expected.memory.window(expected_window, &mut expected_buffer)?;
            let actual = self.actual.memory.window(actual_window, &mut actual_buffer)?;
            take(expected, actual);
        }
        Ok(())
    }
}

fn record_verdict(result: &mut ArgResult, elements: &ElementComparison, sorted: bool) {
    let total = elements.total();
    result.numbers = total.numbers;
    result.differing = total.differing;
    result.mismatches = total.failing;

    let bytes_differ = result.expected_hash != result.actual_hash;
    result.verdict = if !elements.passes() {
        Verdict::Different
    } else if total.differing > 0 || (sorted && bytes_differ) {
        Verdict::WithinTolerance
    } else {
        Verdict::Identical
    };

    if total.differing == 0 && bytes_differ {
        result.notes.push(if sorted { "only the order differs" } else { "only padding differs" }.into());
    }
}

fn record_errors(result: &mut ArgResult, elements: &ElementComparison, layout: &Layout, sorted: bool) {
    let floats = &elements.floats;
    let mut numbers = *floats;
    numbers.add(&elements.integers);

    result.max_ulp = if floats.differing > 0 { Some(floats.max_steps) } else { None };
    if numbers.differing > 0 {
        result.max_abs = Some(largest_error(numbers.max_abs, floats));
        result.max_rel = Some(largest_error(numbers.max_rel, floats));
    } else {
        result.max_abs = None;
        result.max_rel = None;
    }

    result.places = elements.first_failures.iter().map(|failure| mismatch(&result.name, failure, layout)).collect();
    if sorted {
        result.notes.push("places are those after sorting".into());
    }
}

/// The largest error, given the largest between finite numbers.
fn largest_error(finite: f64, floats: &Stats) -> Number {
    if floats.inexcusable > 0 {
        return Number(f64::NAN);
    }
    if floats.infinite > 0 {
        return Number(f64::INFINITY);
    }
    Number(finite)
}

fn mismatch(name: &str, failure: &Difference, layout: &Layout) -> Mismatch {
    let show = |bits| match layout.element {
        Type::Bytes(_) | Type::Pointer => format!("{bits:#04x}"),
        _ => failure.scalar.show(bits),
    };
    Mismatch {
        at: format!("{name}{}", layout.place(failure.offset)),
        expected: show(failure.expected),
        actual: show(failure.actual),
    }
}
