//! The C preprocessor, for a compiler whose own macros are only partly known.

mod conditions;
mod doubts;
mod expander;
mod files;
mod macros;
mod predefined;
mod questions;
mod readings;
mod sources;
mod standard_names;

pub(crate) use expander::Expander;
pub(crate) use macros::Macro;
pub use predefined::options_for_macros;
pub(crate) use predefined::{Language, Predefined};
pub use questions::compiler_macros_asked;
pub(crate) use readings::Readings;
