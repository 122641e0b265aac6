//! The C preprocessor.

mod expander;
mod files;
mod macros;
mod predefined;

pub(crate) use expander::Expander;
pub(crate) use files::preprocess;
pub(crate) use macros::Macro;
pub(crate) use predefined::DeviceMacros;
