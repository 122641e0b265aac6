//! Replays dispatches, and compares all their memory with what was recorded.

// Each module uses only those above it.
mod shard;

mod options;
mod task;

mod plan;

mod operation;
mod validator;

pub(super) use plan::{Plan, Validated};
pub(super) use task::ValidateTask;

pub use operation::validate;
pub use options::ValidateOptions;
pub use shard::Shard;
pub use validator::Validator;
