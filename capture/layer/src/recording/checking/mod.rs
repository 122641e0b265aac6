//! Watches a run for `check`. Every dispatch is captured, and its capture goes again unless it is of interest.
//!
//! Rejected launches and failed builds are reported in any session.

pub mod accesses;
pub mod builds;
mod changes;
pub mod commands;
pub mod deadline;
pub mod effects;
mod error_names;
mod gaps;
mod held;
mod history;
mod nans;
mod quota;
mod races;
pub mod rejections;
pub mod review;
mod sampling;
pub mod untouched;
