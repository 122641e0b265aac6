//! Watches a whole run of an application, and keeps the dispatches at fault.

mod operation;

pub use operation::{CheckRunOptions, check_run};
