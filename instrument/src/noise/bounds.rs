//! How far each built-in function may err, by the tables of the OpenCL C specification.

use clreplay_compare::Scalar;

/// What is assumed where the specification has no bound: the 11 good bits of a processor's own approximations.
const ASSUMED_ULP: u32 = 4096;
/// The specification's bound for the `half_*` and `fast_*` functions.
const HALF_PRECISION_ULP: u32 = 8192;
/// How far an approximate logarithm is off near 1, where its result is next to nothing.
const LOGARITHM_NEAR_ONE: f64 = 1.0 / (1 << 21) as f64;

/// How fast the bound of an approximate `exp` grows as its result leaves 1. A series is that good, and a table is not:
/// Intel's CPU runtime has one under AVX-512, whose error is 2% of a small argument.
const SERIES_SLOPE: f64 = 4.0;
const TABLE_SLOPE: f64 = 64.0;

/// What a unit's options and the user say about precision.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Precision {
    /// Whether fast-math options are on. Drivers then take their `native_*` functions, whatever later versions of the
    /// specification ask: Intel's `exp` is off by up to 3,900 ULP.
    pub is_relaxed: bool,
    pub has_correct_division: bool,
    pub assumed_ulp: Option<u32>,
    pub spans_devices: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Bound {
    pub ulp: f64,
    /// More ULP for each power of two between the result and 1.
    pub ulp_per_octave: f64,
    /// An error that does not shrink with the result.
    pub absolute: f64,
    /// Whether no result is larger than 1.
    pub is_at_most_one: bool,
    /// If it shrinks as the result nears 1: the share of it that applies, for each unit of that distance.
    pub slope_from_one: Option<f64>,
    /// Whether the user may replace it, and is told of it.
    pub is_assumed: bool,
}

impl Precision {
    /// The bound of a built-in function. None if it is exact, or no function of floating-point numbers.
    pub(super) fn bound(self, name: &str, scalar: Scalar) -> Option<Bound> {
        if let Some(plain) = name.strip_prefix("native_") {
            return Some(self.assumed(plain, ASSUMED_ULP, scalar));
        }
        if let Some(plain) = name.strip_prefix("half_").or(name.strip_prefix("fast_")) {
            return Some(self.assumed(plain, HALF_PRECISION_ULP, scalar));
        }

        let ulp = specified_ulp(name, scalar)?;
        let is_algebraic = matches!(
            name,
            "sqrt" | "rsqrt" | "length" | "distance" | "normalize" | "degrees" | "radians" | "smoothstep"
        );
        if self.is_relaxed && scalar == Scalar::F32 && !is_algebraic {
            return Some(self.assumed(name, ASSUMED_ULP, scalar));
        }

        // To change an exponential's base rounds its argument once more.
        let ulp_per_octave = if matches!(name, "exp" | "exp2" | "exp10") { 0.5 } else { 0.0 };
        let is_at_most_one =
            matches!(name, "sin" | "cos" | "sinpi" | "cospi" | "tanh" | "erf" | "normalize" | "smoothstep");
        Some(Bound { ulp, ulp_per_octave, is_at_most_one, ..Bound::default() })
    }

    /// The ULP of a division, unless it is rounded correctly.
    pub(super) fn division_ulp(self, scalar: Scalar) -> Option<f64> {
        match scalar {
            Scalar::F32 if !self.has_correct_division || self.is_relaxed => Some(2.5),
            Scalar::F16 => Some(1.0),
            _ => None,
        }
    }

    fn assumed(self, plain_name: &str, default_ulp: u32, scalar: Scalar) -> Bound {
        let single_ulp = f64::from(self.assumed_ulp.unwrap_or(default_ulp));
        // It counts in steps of a `float`, whatever the type.
        let ulp = match scalar {
            Scalar::F16 => (single_ulp / f64::from(1 << 13)).max(2.0),
            Scalar::F64 => single_ulp * f64::from(1 << 29),
            _ => single_ulp,
        };
        let absolute = match plain_name {
            "sin" | "cos" | "tan" | "sinpi" | "cospi" | "tanpi" => single_ulp * f64::from(f32::EPSILON) / 2.0,
            "log" | "log2" | "log10" => LOGARITHM_NEAR_ONE,
            _ => 0.0,
        };
        let slope = if self.spans_devices { TABLE_SLOPE } else { SERIES_SLOPE };
        let slope_from_one = if plain_name == "exp" { Some(slope) } else { None };
        Bound { ulp, absolute, slope_from_one, is_assumed: true, ..Bound::default() }
    }
}

/// Geometric functions have the bound of four lanes. `lgamma` has none, and gets that of `tgamma`. Those of
/// `smoothstep` and of a correctly rounded `sqrt` are what their usual other formulas need.
fn specified_ulp(name: &str, scalar: Scalar) -> Option<f64> {
    let [half, single, double] = match name {
        "sqrt" => [1.0, 3.0, 1.5],
        "rsqrt" => [1.0, 2.0, 2.0],
        "cbrt" | "log1p" | "degrees" | "radians" => [2.0, 2.0, 2.0],
        "exp" | "exp2" | "exp10" | "expm1" | "log" | "log2" | "log10" => [2.0, 3.0, 3.0],
        "sin" | "cos" | "sinh" | "cosh" | "sinpi" | "cospi" | "hypot" => [2.0, 4.0, 4.0],
        "asin" | "acos" | "asinh" | "acosh" => [2.0, 4.0, 4.0],
        "tan" | "tanh" | "atan" | "atanh" | "asinpi" | "acospi" | "atanpi" => [2.0, 5.0, 5.0],
        "tanpi" | "atan2" | "atan2pi" => [2.0, 6.0, 6.0],
        "pow" | "pown" | "powr" | "rootn" | "erf" | "erfc" | "tgamma" | "lgamma" | "lgamma_r" => [4.0, 16.0, 16.0],
        "length" => [2.25, 4.75, 9.5],
        "distance" => [8.0, 10.5, 13.5],
        "normalize" => [5.0, 6.0, 8.5],
        "smoothstep" => [4.0, 12.0, 12.0],
        _ => return None,
    };
    Some(match scalar {
        Scalar::F16 => half,
        Scalar::F64 => double,
        _ => single,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ulp(precision: Precision, name: &str) -> Option<f64> {
        precision.bound(name, Scalar::F32).map(|bound| bound.ulp)
    }

    #[test]
    fn exact_functions_have_no_bound() {
        for name in ["fabs", "fmax", "floor", "fmod", "ldexp", "vload4", "convert_float"] {
            assert_eq!(ulp(Precision { is_relaxed: true, ..Precision::default() }, name), None, "{name}");
        }
    }

    #[test]
    fn the_users_bound_replaces_only_what_is_assumed() {
        let precision = Precision { assumed_ulp: Some(9), ..Precision::default() };
        let bounds = ["native_exp", "half_exp", "fast_length", "exp"].map(|name| ulp(precision, name));
        assert_eq!(bounds, [9.0, 9.0, 9.0, 3.0].map(Some));
    }

    #[test]
    fn fast_math_lifts_the_bounds_of_transcendental_functions() {
        let relaxed = Precision { is_relaxed: true, ..Precision::default() };
        assert_eq!(["sin", "sqrt"].map(|name| ulp(relaxed, name)), [4096.0, 3.0].map(Some));
    }
}
