//! Whether a kernel can tell how its work-items are grouped.

mod builtins;
mod graph;
mod source;
mod spirv;
mod verdict;

pub use graph::GroupUse;
pub use verdict::group_use;
