//! Runs of numbers, which are what a type is flattened into for comparing.

use crate::scalar::Scalar;

/// Adjacent numbers of one kind inside a type.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Run {
    pub offset: usize,
    pub scalar: Scalar,
    pub count: usize,
    /// Whether these only stand for pointers or raw bytes, to which no tolerance applies.
    pub exact: bool,
}

impl Run {
    pub(crate) fn numbers(offset: usize, scalar: Scalar, count: usize) -> Self {
        Self { offset, scalar, count, exact: false }
    }

    pub(crate) fn bytes(offset: usize, count: usize) -> Self {
        Self { offset, scalar: Scalar::U8, count, exact: true }
    }

    pub(crate) fn pointer(offset: usize) -> Self {
        Self { offset, scalar: Scalar::U64, count: 1, exact: true }
    }

    /// The offset of the first byte after the run.
    pub fn end(&self) -> usize {
        self.offset + self.count * self.scalar.size()
    }

    /// Whether the run is the whole of a value of `size` bytes, so that an array of such values is one run too.
    pub(crate) fn fills(&self, size: usize) -> bool {
        self.offset == 0 && self.end() == size
    }
}
