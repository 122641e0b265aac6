//! Says where captures came from, and what their arguments hold. It needs no device.

mod arguments;
mod operation;

pub use arguments::{ArgSummary, MemorySummary};
pub use operation::{InspectOptions, Inspection, inspect};
