//! Kernel signatures and types from a SPIR-V module.

mod annotations;
mod module;
mod types;
mod words;

pub(crate) use module::parse;
