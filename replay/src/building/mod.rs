//! Building a captured program for a device.

mod builder;
mod cache;
mod directives;
mod incomplete_source;
mod missing_headers;
mod portable_options;
mod staged_headers;
mod warning;

pub(crate) use builder::{Build, build_first_usable};
pub(crate) use cache::BuildCache;
pub use warning::BuildWarning;
