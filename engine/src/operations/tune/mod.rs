//! Searches local sizes and macro values for the fastest variant that is still right.

mod candidates;
mod operation;
mod search;

pub use candidates::Candidate;
pub use operation::{TuneOptions, Tuned, Tuning, tune};
pub use search::{Trial, Winner};
