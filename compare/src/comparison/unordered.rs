//! Order-free comparison, for outputs that are appended through an atomic counter.

use crate::layout::Layout;
use crate::run::Run;
use crate::scalar::Scalar;
use rayon::prelude::*;
use std::cmp::Ordering;

/// Sorts the records of a buffer: its elements, or its rows if it has a shape. A cut record stays at the end.
///
/// Integers are the first keys, since rounding may change the order of floats.
pub fn sort_records(bytes: &[u8], layout: &Layout) -> Vec<u8> {
    let element_size = layout.element.size();
    let record_size = layout.shaped_size() / layout.shape.first().unwrap_or(&1);
    let (floats, integers): (Vec<Run>, Vec<Run>) =
        layout.element.runs().into_iter().partition(|run| run.scalar.is_float());

    let whole_records = bytes.chunks_exact(record_size);
    let cut_record = whole_records.remainder();
    let mut records: Vec<&[u8]> = whole_records.collect();
    records.par_sort_unstable_by(|left, right| {
        order_by(&integers, element_size, left, right).then_with(|| order_by(&floats, element_size, left, right))
    });

    records.push(cut_record);
    records.concat()
}

/// The order of two records by the first number that differs, among those that `runs` picks from each element.
fn order_by(runs: &[Run], element_size: usize, left: &[u8], right: &[u8]) -> Ordering {
    for (left, right) in left.chunks(element_size).zip(right.chunks(element_size)) {
        for run in runs {
            for index in 0..run.count {
                let at = run.offset + index * run.scalar.size();
                let left_bits = run.scalar.bits(&left[at..]);
                let right_bits = run.scalar.bits(&right[at..]);
                if left_bits != right_bits {
                    return sort_key(run.scalar, left_bits).cmp(&sort_key(run.scalar, right_bits));
                }
            }
        }
    }
    Ordering::Equal
}

/// The key of a number. All NaNs go last, whatever their sign. The bits break ties, so that equal sets sort equally.
fn sort_key(scalar: Scalar, bits: u64) -> (bool, i64, u64) {
    (scalar.to_f64(bits).is_nan(), scalar.rank(bits), bits)
}
