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
    sort_records_together(&[(bytes, layout)]).remove(0)
}

/// Sorts several buffers as one table, in which their n-th records form the n-th row.
///
/// The rows are as many as the shortest buffer has records. What lies beyond them stays where it is.
pub fn sort_records_together(buffers: &[(&[u8], &Layout)]) -> Vec<Vec<u8>> {
    let columns: Vec<_> = buffers.iter().map(|&(bytes, layout)| Column::new(bytes, layout)).collect();
    let row_count = buffers.iter().map(|(bytes, layout)| record_count(bytes.len(), layout)).min().unwrap_or(0);

    let mut rows: Vec<usize> = (0..row_count).collect();
    rows.par_sort_unstable_by(|&left, &right| {
        let by_integers = columns.iter().map(|column| column.order(&column.integers, left, right));
        let by_floats = columns.iter().map(|column| column.order(&column.floats, left, right));
        by_integers.chain(by_floats).find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    });
    columns.iter().map(|column| column.in_order(&rows)).collect()
}

/// The whole records in a buffer of `size` bytes.
pub fn record_count(size: usize, layout: &Layout) -> usize {
    size / record_size(layout)
}

fn record_size(layout: &Layout) -> usize {
    layout.shaped_size() / layout.shape.first().unwrap_or(&1)
}

/// One buffer of a table.
struct Column<'a> {
    bytes: &'a [u8],
    element_size: usize,
    record_size: usize,
    integers: Vec<Run>,
    floats: Vec<Run>,
}

impl<'a> Column<'a> {
    fn new(bytes: &'a [u8], layout: &Layout) -> Self {
        let (floats, integers) = layout.element.runs().into_iter().partition(|run| run.scalar.is_float());
        Self { bytes, element_size: layout.element.size(), record_size: record_size(layout), integers, floats }
    }

    fn record(&self, row: usize) -> &[u8] {
        &self.bytes[row * self.record_size..][..self.record_size]
    }

    fn order(&self, runs: &[Run], left: usize, right: usize) -> Ordering {
        order_by(runs, self.element_size, self.record(left), self.record(right))
    }

    fn in_order(&self, rows: &[usize]) -> Vec<u8> {
        let mut sorted = Vec::with_capacity(self.bytes.len());
        for &row in rows {
            sorted.extend_from_slice(self.record(row));
        }
        sorted.extend_from_slice(&self.bytes[sorted.len()..]);
        sorted
    }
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
