//! Sorts unordered buffers, alone or tied together as keys and values are.

use super::spans::{Sorted, SpanPair};
use crate::basics::error::{Error, Result};
use crate::basics::warning::Warning;
use crate::basics::wording::shell_word;
use clreplay_compare::{Type, record_count, sort_records_together};

/// For each pair, its sorted form if it is to be compared in that.
pub(super) fn sort_unordered(pairs: &[SpanPair]) -> Result<Vec<Option<Sorted>>> {
    let mut all_sorted: Vec<Option<Sorted>> = pairs.iter().map(|_| None).collect();
    for indices in groups(pairs) {
        let group: Vec<_> = indices.iter().map(|&index| &pairs[index]).collect();
        // Sorting bytes of unknown meaning would let any shuffle of them pass.
        let is_unknown = matches!(group[..], [alone] if alone.layout.element == Type::UNKNOWN);
        if is_unknown || !group.iter().any(|pair| pair.may_differ()) {
            continue;
        }
        if let Some(odd) = first_misfit(&group) {
            return Err(cannot_tie(group[0], odd));
        }
        for (index, sorted) in indices.into_iter().zip(sort_together(&group)?) {
            all_sorted[index] = Some(sorted);
        }
    }
    Ok(all_sorted)
}

/// The warning for buffers that each pass in an order of its own, and would not pass in one order.
pub(super) fn check_pairing(pairs: &[SpanPair]) -> Result<Option<Warning>> {
    let untied: Vec<_> = pairs.iter().filter(|pair| is_unordered(pair) && pair.criteria.tie.is_none()).collect();
    if untied.len() < 2 || !untied.iter().any(|pair| pair.may_differ()) {
        return Ok(None);
    }

    if first_misfit(&untied).is_none() {
        let mut all_pass = true;
        for (pair, sorted) in untied.iter().zip(sort_together(&untied)?) {
            let mut elements = pair.element_comparison()?;
            elements.feed(&sorted.expected, &sorted.actual);
            all_pass &= elements.passes();
        }
        if all_pass {
            return Ok(None);
        }
    }
    Ok(Some(Warning::PairingUnchecked { args: untied.iter().map(|pair| pair.name.clone()).collect() }))
}

fn is_unordered(pair: &SpanPair) -> bool {
    pair.criteria.is_unordered() && !pair.criteria.is_ignored()
}

/// The indices of the unordered pairs, with those that are tied in one group.
fn groups(pairs: &[SpanPair]) -> Vec<Vec<usize>> {
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for (index, pair) in pairs.iter().enumerate().filter(|(_, pair)| is_unordered(pair)) {
        let tie = &pair.criteria.tie;
        match groups.iter_mut().find(|group| tie.is_some() && pairs[group[0]].criteria.tie == *tie) {
            Some(group) => group.push(index),
            None => groups.push(vec![index]),
        }
    }
    groups
}

fn records(pair: &SpanPair) -> usize {
    record_count(pair.expected.range.len(), &pair.layout)
}

/// The first member whose records are of unknown type, or not as many as those of the others.
fn first_misfit<'a, 'b>(group: &[&'a SpanPair<'b>]) -> Option<&'a SpanPair<'b>> {
    group.iter().copied().find(|pair| pair.layout.element == Type::UNKNOWN || records(pair) != records(group[0]))
}

fn cannot_tie(first: &SpanPair, odd: &SpanPair) -> Error {
    let cause = if odd.layout.element == Type::UNKNOWN {
        "its type is unknown".into()
    } else {
        format!("it has {} records, and `{}` has {}", records(odd), first.name, records(first))
    };
    let example = shell_word(format!("{}:{}=float[{}][3]", odd.kernel, odd.name, records(first)));
    Error::Usage(format!(
        "cannot tie `{}`: {cause}\ngive it a type with a row for each record: --type {example}",
        odd.name
    ))
}

fn sort_together(group: &[&SpanPair]) -> Result<Vec<Sorted>> {
    let mut expected = Vec::new();
    let mut actual = Vec::new();
    for pair in group {
        expected.push(pair.expected.read()?);
        actual.push(pair.actual.read()?);
    }

    let sort = |buffers: &[std::borrow::Cow<[u8]>]| {
        let columns: Vec<_> = buffers.iter().zip(group).map(|(bytes, pair)| (&**bytes, &pair.layout)).collect();
        sort_records_together(&columns)
    };
    Ok(sort(&expected).into_iter().zip(sort(&actual)).map(|(expected, actual)| Sorted { expected, actual }).collect())
}
