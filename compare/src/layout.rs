//! What the bytes of a buffer mean.

use crate::{Scalar, Type};
use std::fmt;

/// Elements of one type, one after another.
#[derive(Debug, Clone, PartialEq)]
pub struct Layout {
    pub element: Type,
    /// Outermost first. Empty for a flat buffer. Elements beyond the shape are compared all the same.
    pub shape: Vec<usize>,
    /// Places are image coordinates, not indices.
    pub image: bool,
}

impl Layout {
    pub fn flat(element: Type) -> Self {
        Self { element, shape: Vec::new(), image: false }
    }

    /// Names the number at a byte offset: `[17].vel.y`, `[3][5]` or `(5, 3).g`.
    pub fn place(&self, offset: usize) -> String {
        let size = self.element.size();
        let (mut index, mut innermost_first) = (offset / size, Vec::new());
        for extent in self.shape.iter().skip(1).rev() {
            innermost_first.push((index % extent).to_string());
            index /= extent;
        }
        innermost_first.push(index.to_string());
        let path = self.element.path(offset % size);
        if self.image {
            return format!("({}){path}", innermost_first.join(", "));
        }
        innermost_first.reverse();
        format!("[{}]{path}", innermost_first.join("]["))
    }

    /// The bytes that the shape spans, or those of one element.
    pub fn shaped_size(&self) -> usize {
        self.shape.iter().fold(self.element.size(), |size, &extent| size.saturating_mul(extent))
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.element)?;
        self.shape.iter().try_for_each(|extent| write!(f, "[{extent}]"))
    }
}

/// Adjacent numbers of one kind inside a type.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Run {
    pub offset: usize,
    pub scalar: Scalar,
    pub count: usize,
    /// These are not numbers, so no tolerance applies.
    pub exact: bool,
}

impl Run {
    pub(crate) fn bytes(offset: usize, count: usize) -> Self {
        Self { offset, scalar: Scalar::U8, count, exact: true }
    }

    pub fn end(&self) -> usize {
        self.offset + self.count * self.scalar.size()
    }
}

impl Type {
    /// Every byte that is not padding, in order.
    pub fn runs(&self) -> Vec<Run> {
        let mut runs = Vec::new();
        self.push_runs(0, &mut runs);
        runs
    }

    fn push_runs(&self, offset: usize, runs: &mut Vec<Run>) {
        let numbers = |scalar, count| Run { offset, scalar, count, exact: false };
        match self {
            Self::Scalar(scalar) => push(runs, numbers(*scalar, 1)),
            Self::Vector(scalar, lanes) => push(runs, numbers(*scalar, *lanes)),
            Self::Pointer => push(runs, Run { exact: true, ..numbers(Scalar::U64, 1) }),
            Self::Bytes(size) => push(runs, Run::bytes(offset, *size)),
            Self::Array(element, count) => match element.runs()[..] {
                [run] if run.offset == 0 && run.end() == element.size() => {
                    push(runs, Run { offset, count: run.count * count, ..run });
                }
                ref inner => {
                    for start in (0..*count).map(|index| offset + index * element.size()) {
                        inner.iter().for_each(|&run| push(runs, Run { offset: start + run.offset, ..run }));
                    }
                }
            },
            Self::Struct(record) => {
                let mut reached = 0;
                for field in record.fields.iter().map(Some).chain([None]) {
                    let start = field.map_or(record.size, |field| field.offset);
                    if record.uncertain && start > reached {
                        push(runs, Run::bytes(offset + reached, start - reached));
                    }
                    if let Some(field) = field {
                        field.ty.push_runs(offset + start, runs);
                        reached = start + field.ty.size();
                    }
                }
            }
        }
    }
}

fn push(runs: &mut Vec<Run>, run: Run) {
    match runs.last_mut() {
        Some(last) if (last.scalar, last.exact, last.end()) == (run.scalar, run.exact, run.offset) => {
            last.count += run.count
        }
        _ => runs.push(run),
    }
}
