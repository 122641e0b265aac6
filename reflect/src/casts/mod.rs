//! Whether a kernel stores into an argument as another type than it declares, and so may keep data in its padding.
//!
//! The search follows the argument's pointer by name, through assignments, calls and results, whatever the order of
//! the statements.

mod brackets;
mod functions;
mod operators;
mod search;
mod uses;

pub use search::stores_through_casts;
