//! The C preprocessor, for a compiler whose own macros are only partly known.

mod conditions;
mod doubts;
mod expander;
mod files;
mod macros;
mod predefined;
mod readings;
mod sources;
mod standard_names;

pub(crate) use expander::Expander;
pub(crate) use macros::Macro;
pub(crate) use predefined::{Language, Predefined, options_for_macros};
pub(crate) use readings::Readings;
