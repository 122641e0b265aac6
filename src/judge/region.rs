//! The verdict on one region of memory.

use super::bytes::windows;
use super::detail::Detailer;
use super::{Bytes, Judge, Wanted, advice};
use crate::exit::Result;
use crate::report::{ArgResult, Number, Place, Verdict};
use crate::rules::Settings;
use clreplay_compare::{Comparison, Layout, Type, sort_records};
use clreplay_format::{Dispatch, Reader, Region};
use clreplay_replay::Engine;

/// Two versions of one region.
pub struct Case<'a> {
    pub dispatch: &'a Dispatch,
    pub region: &'a Region,
    pub settings: &'a Settings,
    pub expected: &'a Bytes<'a>,
    pub actual: &'a Bytes<'a>,
    /// Where the region starts in `actual`.
    pub actual_offset: usize,
    pub reader: &'a Reader,
    pub engine: Option<&'a Engine>,
}

impl Judge {
    pub fn region(&mut self, case: &Case, wanted: Wanted) -> Result<ArgResult> {
        let Case { dispatch, region, settings, expected, actual, reader, .. } = *case;
        let range = region.view.range();
        let actual_range = case.actual_offset..case.actual_offset + range.len();
        // The actual bytes are in memory, so they go first, and equal expected ones need no second reading.
        let actual_hash = self.digest(reader, actual, actual_range.clone(), wanted.hash)?;
        let expected_hash = self.digest(reader, expected, range.clone(), wanted.hash)?;
        let (ignored, unordered) = (settings.ignore == Some(true), settings.unordered == Some(true));
        // Equal digests would not do: MD5 collisions are easy to make.
        let same_chunks = range == actual_range && expected.hashes_of(&range) == actual.hashes_of(&range);
        let may_differ = !same_chunks && !ignored;
        // A probe costs a build, and only different bytes need the device's word on a type.
        let layout = self.types.layout(dispatch, region, settings.ty.as_ref(), case.engine.filter(|_| may_differ))?;
        let mut result = ArgResult {
            index: region.arg,
            name: dispatch.launch.region_name(region),
            type_name: (layout.element != Type::UNKNOWN).then(|| layout.to_string()),
            verdict: if ignored { Verdict::Ignored } else { Verdict::Identical },
            size: region.view.size,
            max_ulp: (!ignored).then_some(0),
            max_abs: (!ignored).then_some(Number(0.0)),
            max_rel: (!ignored).then_some(Number(0.0)),
            expected_hash,
            actual_hash,
            ..ArgResult::default()
        };
        if !may_differ {
            return Ok(result);
        }
        let mut comparison = Comparison::new(&layout, settings.tolerance);
        let mut detailer = wanted.detail.then(|| Detailer::new(&layout, range.len()));
        let mut feed = |expected: &[u8], actual: &[u8]| {
            detailer.iter_mut().for_each(|detailer| detailer.feed(&comparison, expected, actual));
            comparison.feed(expected, actual);
        };
        let whole =
            || -> Result<_> { Ok((expected.read(reader, range.clone())?, actual.read(reader, actual_range.clone())?)) };
        // Sorting bytes of unknown meaning would let any shuffle of them pass.
        let sorted = unordered && layout.element != Type::UNKNOWN;
        if sorted {
            let (expected, actual) = whole()?;
            feed(&sort_records(&expected, &layout), &sort_records(&actual, &layout));
        } else {
            let (mut left, mut right) = (Vec::new(), Vec::new());
            for (from, to) in
                windows(range.clone(), layout.element.size()).zip(windows(actual_range.clone(), layout.element.size()))
            {
                feed(expected.window(reader, from, &mut left)?, actual.window(reader, to, &mut right)?);
            }
        }
        fill_in(&mut result, &comparison, &layout, sorted);
        if result.verdict == Verdict::Different {
            advice::advise(&mut result, &comparison, &layout, &dispatch.launch.kernel);
        }
        if let Some(detailer) = detailer.filter(|_| result.differing > 0) {
            let pictured = (!sorted && detailer.wants_pictures()).then(whole).transpose()?;
            result.detail = Some(detailer.finish(pictured.as_ref().map(|(expected, actual)| (&**expected, &**actual))));
        }
        Ok(result)
    }
}

fn fill_in(result: &mut ArgResult, comparison: &Comparison, layout: &Layout, sorted: bool) {
    let (total, floats) = (comparison.total(), &comparison.floats);
    let bytes_differ = result.expected_hash != result.actual_hash;
    result.verdict = match comparison.passes() {
        false => Verdict::Different,
        true if total.differing > 0 || (sorted && bytes_differ) => Verdict::WithinTolerance,
        true => Verdict::Identical,
    };
    (result.numbers, result.differing, result.mismatches) = (total.numbers, total.differing, total.failing);
    if total.differing == 0 {
        result.notes.extend(
            bytes_differ.then(|| if sorted { "only the order differs" } else { "only padding differs" }.into()),
        );
        return;
    }
    let mut numbers = *floats;
    numbers.add(&comparison.integers);
    let largest = |finite: f64| match (floats.inexcusable, floats.infinite) {
        _ if numbers.differing == 0 => None,
        (0, 0) => Some(Number(finite)),
        (0, _) => Some(Number(f64::INFINITY)),
        _ => Some(Number(f64::NAN)),
    };
    result.max_ulp = (floats.differing > 0).then_some(floats.max_steps);
    (result.max_abs, result.max_rel) = (largest(numbers.max_abs), largest(numbers.max_rel));
    let show = |scalar: clreplay_compare::Scalar, bits| match layout.element {
        Type::Bytes(_) | Type::Pointer => format!("{bits:#04x}"),
        _ => scalar.show(bits),
    };
    let places = comparison.first_failures.iter().map(|failure| Place {
        at: format!("{}{}", result.name, layout.place(failure.offset)),
        expected: show(failure.scalar, failure.expected),
        actual: show(failure.scalar, failure.actual),
    });
    result.places = places.collect();
    result.notes.extend(sorted.then(|| "places are those after sorting".into()));
}
