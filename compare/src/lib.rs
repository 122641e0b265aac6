//! Element types, tolerances and difference statistics. No OpenCL, and no files.
//!
//! ```
//! use clreplay_compare::{Layout, Tolerance, Type, compare};
//!
//! let floats = Layout::flat(Type::builtin("float").unwrap());
//! let (expected, actual) = (1f32.to_le_bytes(), 1f32.next_up().to_le_bytes());
//! assert!(!compare(&expected, &actual, &floats, Tolerance::default()).passes());
//! assert!(compare(&expected, &actual, &floats, Tolerance { ulp: Some(1), ..Tolerance::default() }).passes());
//! ```
#![forbid(unsafe_code)]

mod comparison;
mod finite;
mod judge;
mod layout;
mod scalar;
mod sieve;
mod tolerance;
mod types;
mod unordered;

pub use comparison::{Comparison, Difference, compare};
pub use judge::{Outcome, Stats};
pub use layout::{Layout, Run};
pub use scalar::Scalar;
pub use tolerance::Tolerance;
pub use types::{Field, Struct, Type};
pub use unordered::sort_records;
