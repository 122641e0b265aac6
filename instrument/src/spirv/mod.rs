//! SPIR-V: what a module holds, and how to change it.

pub(crate) mod editor;
mod load;
pub(crate) mod unit;
