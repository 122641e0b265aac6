//! Order-free comparison, for outputs that are appended through an atomic counter.

use crate::{Layout, Run};
use rayon::prelude::*;
use std::cmp::Ordering;

/// Sorts the records of a buffer: its elements, or its rows if it has a shape. A cut record stays at the end.
///
/// Integers are the first keys, since rounding may change the order of floats.
pub fn sort_records(bytes: &[u8], layout: &Layout) -> Vec<u8> {
    let record_size = layout.shaped_size() / layout.shape.first().unwrap_or(&1);
    let (floats, integers): (Vec<Run>, Vec<Run>) =
        layout.element.runs().into_iter().partition(|run| run.scalar.is_float());
    let order_by = |runs: &[Run], a: &[u8], b: &[u8]| {
        let elements = (0..record_size).step_by(layout.element.size());
        let mut numbers = elements.flat_map(|start| {
            runs.iter().flat_map(move |run| {
                (run.offset..run.end()).step_by(run.scalar.size()).map(move |at| (run.scalar, start + at))
            })
        });
        let differing = numbers.find_map(|(scalar, at)| {
            // All NaNs go last, whatever their sign. The bits break ties, so that equal sets sort equally.
            let key = |bits: u64| (scalar.to_f64(bits).is_nan(), scalar.rank(bits), bits);
            Some(key(scalar.bits(&a[at..])).cmp(&key(scalar.bits(&b[at..])))).filter(|order| order.is_ne())
        });
        differing.unwrap_or(Ordering::Equal)
    };
    let records = bytes.chunks_exact(record_size);
    let tail = records.remainder();
    let mut records: Vec<&[u8]> = records.collect();
    records.par_sort_unstable_by(|a, b| order_by(&integers, a, b).then_with(|| order_by(&floats, a, b)));
    records.push(tail);
    records.concat()
}
