//! The scalar and vector types.

use clreplay_compare::Scalar;
use std::fmt;

/// A number, or a vector of numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Numeric {
    pub scalar: Scalar,
    /// 1 for a scalar.
    pub lanes: usize,
}

impl Numeric {
    pub(crate) fn scalar(scalar: Scalar) -> Self {
        Self { scalar, lanes: 1 }
    }

    /// The type of one of its lanes.
    pub(crate) fn lane(self) -> Self {
        Self::scalar(self.scalar)
    }
}

impl fmt::Display for Numeric {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.scalar.name())?;
        if self.lanes > 1 {
            write!(formatter, "{}", self.lanes)?;
        }
        Ok(())
    }
}
