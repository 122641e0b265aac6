//! What every other part of the engine speaks in: errors, warnings, statuses and progress.

pub(crate) mod error;
pub(crate) mod path_bytes;
pub(crate) mod progress;
pub(crate) mod status;
pub(crate) mod warning;
pub(crate) mod warning_name;
pub mod wording;
