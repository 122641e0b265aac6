//! Says where captures came from, and what their arguments hold. It needs no device.

mod arguments;
mod operation;

pub(super) use arguments::kind_name;
pub use arguments::{ArgSummary, MemorySummary};
pub use operation::{InspectOptions, Inspection, inspect};
