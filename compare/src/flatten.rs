//! Flattens a type into runs of numbers.

use crate::run::Run;
use crate::types::{Struct, Type};

impl Type {
    /// Every byte that is not padding, in order.
    pub fn runs(&self) -> Vec<Run> {
        let mut runs = Vec::new();
        push_type(&mut runs, self, 0);
        runs
    }

    /// Whether the two give every byte the same meaning, whatever their parts are called.
    pub fn same_layout(&self, other: &Self) -> bool {
        self.size() == other.size() && self.runs() == other.runs()
    }
}

fn push_type(runs: &mut Vec<Run>, ty: &Type, offset: usize) {
    match ty {
        Type::Scalar(scalar) => push_run(runs, Run::numbers(offset, *scalar, 1)),
        Type::Vector(scalar, lanes) => push_run(runs, Run::numbers(offset, *scalar, *lanes)),
        Type::Pointer => push_run(runs, Run::pointer(offset)),
        Type::Bytes(size) => push_run(runs, Run::bytes(offset, *size)),
        Type::Array(element, count) => push_array(runs, element, *count, offset),
        Type::Struct(record) => push_struct(runs, record, offset),
    }
}

fn push_array(runs: &mut Vec<Run>, element: &Type, count: usize, offset: usize) {
    let element_runs = element.runs();
    if let [run] = element_runs[..]
        && run.fills(element.size())
    {
        push_run(runs, Run { offset, count: run.count * count, ..run });
        return;
    }

    for index in 0..count {
        let start = offset + index * element.size();
        for &run in &element_runs {
            push_run(runs, Run { offset: start + run.offset, ..run });
        }
    }
}

fn push_struct(runs: &mut Vec<Run>, record: &Struct, offset: usize) {
    let mut reached = 0;
    for field in &record.fields {
        if record.uncertain && field.offset > reached {
            push_run(runs, Run::bytes(offset + reached, field.offset - reached));
        }
        push_type(runs, &field.ty, offset + field.offset);
        reached = field.offset + field.ty.size();
    }

    if record.uncertain && record.size > reached {
        push_run(runs, Run::bytes(offset + reached, record.size - reached));
    }
}

/// Adds a run, or lengthens the last one if it goes on where that ends.
fn push_run(runs: &mut Vec<Run>, run: Run) {
    if let Some(last) = runs.last_mut()
        && last.scalar == run.scalar
        && last.exact == run.exact
        && last.end() == run.offset
    {
        last.count += run.count;
    } else {
        runs.push(run);
    }
}
