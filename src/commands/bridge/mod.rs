//! `clreplay bridge`: what the Python package calls. Both are of one version, so nothing here is a promise.

// Each module uses only those above it.
mod answers;

mod session;

mod requests;

pub use requests::{Args, run};
