//! Element types, tolerances and difference statistics. No OpenCL, and no files.
//!
//! Without the default feature `comparison`, the crate has only the types and their layouts.
#![forbid(unsafe_code)]

#[cfg(feature = "comparison")]
mod comparison;
mod describe;
#[cfg(feature = "comparison")]
mod fill;
mod flatten;
mod layout;
mod non_finite;
mod run;
mod scalar;
mod types;

#[cfg(feature = "comparison")]
pub use comparison::{
    Comparison, Difference, Envelope, Noise, Outcome, Stats, Tolerance, compare, peak, record_count, relative_change,
    sort_records, sort_records_together,
};
#[cfg(feature = "comparison")]
pub use fill::{Fill, TwoRuns};
pub use layout::Layout;
pub use non_finite::{Floats, NonFinite};
pub use run::Run;
pub use scalar::Scalar;
pub use types::{Field, Struct, Type};
