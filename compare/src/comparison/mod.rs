//! Comparing device memory, from whole `buffers` down to the `outcome` of one pair of numbers.

mod buffers;
mod element;
mod envelope;
mod finite;
mod magnitude;
mod measure;
mod noise;
mod outcome;
mod spread;
mod stats;
mod tile_mask;
mod tolerance;
mod unordered;

pub use buffers::{Comparison, Difference, compare};
pub use envelope::Envelope;
pub use magnitude::{peak, relative_change};
pub use noise::Noise;
pub use outcome::Outcome;
pub use stats::Stats;
pub use tolerance::Tolerance;
pub use unordered::{record_count, sort_records, sort_records_together};
