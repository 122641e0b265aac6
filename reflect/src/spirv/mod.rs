//! Kernel signatures and types from a SPIR-V module.

mod annotations;
mod module;
mod types;
pub(crate) mod words;

pub(crate) use module::parse;
