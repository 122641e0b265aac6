//! Times dispatches on the device, alone or in turn with a variant.

mod baseline;
mod operation;

pub use operation::{BenchOptions, Benchmark, CheckedTimes, TimedDispatch, bench};
