//! By how much numbers may differ.

use clreplay_compare::Tolerance;
use serde::{Deserialize, Serialize};
use std::str::FromStr;

/// Whether a kernel's own rounding noise excuses differences.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToleranceMode {
    Auto,
    /// It does not, whatever a weaker rule says.
    Exact,
}

impl FromStr for ToleranceMode {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "auto" => Ok(Self::Auto),
            "exact" => Ok(Self::Exact),
            _ => Err("write auto or exact; a number goes with --ulp, --rtol, --atol or --peak-tol"),
        }
    }
}

/// All the tolerances of one rule. A number passes if any of them allows it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Allowance {
    pub fixed: Tolerance,
    /// For finite floats: the share of the argument's largest expected magnitude.
    pub peak: Option<f64>,
    float_mode: Option<ToleranceMode>,
    integer_mode: Option<ToleranceMode>,
}

impl Allowance {
    pub(crate) fn new(fixed: Tolerance, peak: Option<f64>, mode: Option<ToleranceMode>) -> Self {
        Self { fixed, peak, float_mode: mode, integer_mode: mode }
    }

    /// Takes from `weaker` whatever this leaves unset. Those for floats go together, and so do those for integers, or a
    /// tight one could never override a loose one.
    pub(super) fn or(self, weaker: Self) -> Self {
        let floats = if self.sets_floats() { self } else { weaker };
        let integers = if self.sets_integers() { self } else { weaker };

        let outliers = self.fixed.outliers.or(weaker.fixed.outliers);
        Self {
            fixed: Tolerance { int: integers.fixed.int, outliers, ..floats.fixed },
            integer_mode: integers.integer_mode,
            ..floats
        }
    }

    fn sets_floats(&self) -> bool {
        self.fixed.covers_floats() || self.peak.is_some() || self.float_mode.is_some()
    }

    fn sets_integers(&self) -> bool {
        self.fixed.int.is_some() || self.integer_mode.is_some()
    }

    /// The same, with this mode for the numbers that it has a say in.
    pub(super) fn with_mode(mut self, mode: ToleranceMode) -> Self {
        if self.sets_floats() {
            self.float_mode = Some(mode);
        }
        if self.sets_integers() {
            self.integer_mode = Some(mode);
        }
        self
    }

    pub(crate) fn is_auto_for_floats(&self) -> bool {
        self.float_mode == Some(ToleranceMode::Auto)
    }

    pub(crate) fn is_auto_for_integers(&self) -> bool {
        self.integer_mode == Some(ToleranceMode::Auto)
    }

    pub(crate) fn is_auto(&self) -> bool {
        self.is_auto_for_floats() || self.is_auto_for_integers()
    }

    /// The same, with `auto` for both floats and integers if either has it.
    pub(super) fn wholly_auto(self) -> Self {
        if self.is_auto() { Self::new(self.fixed, self.peak, Some(ToleranceMode::Auto)) } else { self }
    }

    /// Whether any tolerance is in force, be it fixed or measured.
    pub(crate) fn is_loose(&self) -> bool {
        self.has_fixed_part() || self.is_auto()
    }

    /// Whether it allows any difference beforehand, with no noise measured.
    pub(crate) fn has_fixed_part(&self) -> bool {
        self.fixed != Tolerance::default() || self.peak.is_some()
    }
}
