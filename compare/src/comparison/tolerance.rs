//! How far an output may be from what was recorded.

use serde::{Deserialize, Serialize};

/// How far an output may be from what was recorded. The default is exact, bit for bit.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Tolerance {
    /// For finite floats: the most steps between neighbouring values.
    pub ulp: Option<u64>,
    /// For finite floats: `|actual - expected| <= atol + rtol * |expected|`.
    pub rtol: Option<f64>,
    /// For finite floats: see `rtol`.
    pub atol: Option<f64>,
    /// For integers: the largest difference.
    pub int: Option<u64>,
    /// The share of the numbers, from 0 to 1, that may lie outside the tolerance.
    pub outliers: Option<f64>,
}

impl Tolerance {
    /// Takes from `fallback` whatever this leaves unset. The three tolerances for floats go together, or a tight
    /// one could never override a loose one.
    pub fn or(self, fallback: Self) -> Self {
        let floats = if self.covers_floats() { self } else { fallback };
        Self { int: self.int.or(fallback.int), outliers: self.outliers.or(fallback.outliers), ..floats }
    }

    /// Whether any of the three tolerances for floats is set.
    pub fn covers_floats(&self) -> bool {
        self.ulp.is_some() || self.rtol.is_some() || self.atol.is_some()
    }
}
