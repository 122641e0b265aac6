//! The verdict on two versions of some bytes.

use super::comparison::Reporting;
use super::detail::DetailBuilder;
use super::digests::Digests;
use super::noise_fit::NoiseTally;
use super::suggest::suggest_remedies;
use crate::basics::error::Result;
use crate::results::arg::{ArgResult, Mismatch, Number};
use crate::results::verdict::Verdict;
use crate::rules::criteria::Criteria;
use crate::run::memory::{Memory, windows};
use clreplay_compare::{Comparison as ElementComparison, Difference, Layout, Noise, Stats, Tolerance, Type, peak};
use std::borrow::Cow;
use std::ops::{ControlFlow, Range};

/// A part of an allocation.
pub(crate) struct Span<'a> {
    pub memory: &'a Memory<'a>,
    pub range: Range<usize>,
}

impl Span<'_> {
    pub(super) fn read(&self) -> Result<Cow<'_, [u8]>> {
        self.memory.read(self.range.clone())
    }

    /// Whether the hashes show the two to be equal. Equal digests would not do: MD5 collisions are easy to make.
    pub(super) fn has_same_chunks(&self, other: &Self) -> bool {
        self.range == other.range && self.memory.hashes_of(&self.range) == other.memory.hashes_of(&other.range)
    }
}

/// Both versions of an unordered buffer, each with its records sorted.
pub(super) struct Sorted {
    pub expected: Vec<u8>,
    pub actual: Vec<u8>,
}

/// Two versions of an argument, or of anything else that a kernel changes.
pub(crate) struct SpanPair<'a> {
    pub kernel: &'a str,
    pub name: String,
    /// The index of the argument, if it is one.
    pub index: Option<usize>,
    pub criteria: Criteria,
    pub layout: Layout,
    pub expected: Span<'a>,
    pub actual: Span<'a>,
    pub noise: Option<Noise>,
}

impl SpanPair<'_> {
    /// Whether there is anything to compare, number by number.
    pub(super) fn may_differ(&self) -> bool {
        !self.criteria.is_ignored() && !self.expected.has_same_chunks(&self.actual)
    }

    /// Whether the rules let noise excuse any of its numbers. Integers may turn out to be floats.
    pub(super) fn asks_for_noise(&self) -> bool {
        let allowance = self.criteria.allowance;
        let has_integers = || self.layout.element.runs().iter().any(|run| !run.scalar.is_float());
        allowance.is_auto_for_floats() || (allowance.is_auto_for_integers() && has_integers())
    }

    /// Compares the bytes in their own order, or else as `sorted` has them.
    pub(super) fn compare(
        &self,
        sorted: Option<&Sorted>,
        digests: &Digests,
        reporting: Reporting,
    ) -> Result<ArgResult> {
        // The actual bytes are in memory, so they go first, and equal expected ones need no second reading.
        let actual_hash = digests.of(self.actual.memory, self.actual.range.clone(), reporting.hash)?;
        let expected_hash = digests.of(self.expected.memory, self.expected.range.clone(), reporting.hash)?;

        let mut result = ArgResult {
            index: self.index,
            name: self.name.clone(),
            type_name: if self.layout.element == Type::UNKNOWN { None } else { Some(self.layout.to_string()) },
            verdict: Verdict::Ignored,
            size: self.expected.range.len() as u64,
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
        if self.may_differ() || sorted.is_some() {
            log::debug!("comparing `{}` element by element, as {}", result.name, self.layout);
            self.compare_elements(&mut result, sorted, reporting)?;
        }
        Ok(result)
    }

    /// A comparison with all that the criteria allow, yet to be fed.
    pub(super) fn element_comparison(&self) -> Result<ElementComparison> {
        let mut tolerance = self.criteria.allowance.fixed;
        if let Some(share) = self.criteria.allowance.peak {
            let mut largest = 0f64;
            let _ = self.each_window(|expected, _| {
                largest = largest.max(peak(expected, &self.layout));
                ControlFlow::Continue(())
            })?;
            tolerance.atol = Some(tolerance.atol.unwrap_or(0.0).max(share * largest));
        }
        Ok(ElementComparison::new(&self.layout, tolerance).with_noise(self.noise.clone()))
    }

    fn compare_elements(&self, result: &mut ArgResult, sorted: Option<&Sorted>, reporting: Reporting) -> Result<()> {
        let layout = &self.layout;
        let mut elements = self.element_comparison()?;
        let mut tally = self.noise.as_ref().map(NoiseTally::new);
        let mut detail =
            if reporting.detail { Some(DetailBuilder::new(layout, self.expected.range.len())) } else { None };

        let mut take = |expected: &[u8], actual: &[u8]| {
            if let Some(detail) = &mut detail {
                detail.add(&elements, expected, actual);
            }
            if let Some(tally) = &mut tally {
                tally.add(&elements, expected, actual);
            }
            elements.feed(expected, actual);
            ControlFlow::Continue(())
        };
        let _ = match sorted {
            Some(sorted) => take(&sorted.expected, &sorted.actual),
            None => self.each_window(take)?,
        };

        record_verdict(result, &elements, sorted.is_some());
        if result.differing > 0 {
            record_errors(result, &elements, layout, sorted.is_some());
            if self.criteria.allowance.peak.is_some() {
                let allowed = elements.tolerance.atol.unwrap_or_default();
                result.notes.push(format!("by its largest value, each float may be off by {allowed:.1e}"));
            }
            result.noise = tally.as_ref().map(NoiseTally::fit);
        }
        if result.verdict == Verdict::Different {
            result.may_be_rounding = !self.asks_for_noise();
            suggest_remedies(result, &elements, layout, self.kernel);
        }

        if let Some(mut detail) = detail
            && result.differing > 0
        {
            if sorted.is_none() && detail.wants_pictures() {
                detail.draw(&self.expected.read()?, &self.actual.read()?);
            }
            result.detail = Some(detail.finish(tally.map(NoiseTally::bars).unwrap_or_default()));
        }
        Ok(())
    }

    /// Whether more numbers lie outside the tolerance than it allows, in their own order. It stops once that is sure.
    pub(super) fn surely_fails(&self) -> Result<bool> {
        let element = &self.layout.element;
        let numbers_in_element: usize = element.runs().iter().map(|run| run.count).sum();
        let most_numbers = numbers_in_element * self.expected.range.len().div_ceil(element.size());
        let most_outliers = self.criteria.allowance.fixed.outliers.unwrap_or(0.0) * most_numbers as f64;

        let mut elements = self.element_comparison()?;
        let flow = self.each_window(|expected, actual| {
            elements.feed(expected, actual);
            let is_sure = elements.total().failing as f64 > most_outliers;
            if is_sure { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        Ok(flow.is_break())
    }

    /// Whether any byte differs that the layout takes for padding.
    pub(super) fn padding_differs(&self) -> Result<bool> {
        let every_byte = Layout::flat(self.layout.element.with_every_byte());
        let mut data = ElementComparison::new(&self.layout, Tolerance::default());
        let mut all = ElementComparison::new(&every_byte, Tolerance::default());
        let _ = self.each_window(|expected, actual| {
            data.feed(expected, actual);
            all.feed(expected, actual);
            ControlFlow::Continue(())
        })?;
        Ok(all.total().differing > data.total().differing)
    }

    /// Hands over the expected and the actual bytes, piece by piece.
    fn each_window(&self, mut take: impl FnMut(&[u8], &[u8]) -> ControlFlow<()>) -> Result<ControlFlow<()>> {
        let expected_windows = windows(self.expected.range.clone(), self.layout.element.size());
        let actual_windows = windows(self.actual.range.clone(), self.layout.element.size());

        let mut expected_buffer = Vec::new();
        let mut actual_buffer = Vec::new();
        for (expected_window, actual_window) in expected_windows.zip(actual_windows) {
            let expected = self.expected.memory.window(expected_window, &mut expected_buffer)?;
            let actual = self.actual.memory.window(actual_window, &mut actual_buffer)?;
            if take(expected, actual).is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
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
        offset: Some(failure.offset as u64),
        expected: show(failure.expected),
        actual: show(failure.actual),
    }
}
