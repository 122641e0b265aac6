//! What the caller's options and `clreplay.toml` say about a dispatch: sources, types and tolerances.

pub(crate) mod allowance;
pub(crate) mod book;
pub(crate) mod bookmark;
mod config;
pub(crate) mod criteria;
mod nearest;
pub(crate) mod numbers;
pub(crate) mod options;
mod section;
pub(crate) mod source;
pub(crate) mod type_spec;
pub(crate) mod unmatched;

#[cfg(test)]
mod tests;
