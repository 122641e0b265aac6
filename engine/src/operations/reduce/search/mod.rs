//! The search for the smallest exhibit, in several lanes at once.

// Each module uses only those above it.
mod chain;
mod jobs;

mod conductor;

mod pool;

pub(super) use conductor::{Best, Conductor};
pub(super) use pool::search;
