//! What the bodies of functions do: which others they call, and what they store through casts.

mod brackets;
mod calls;
mod casts;
mod functions;
mod operators;
mod uses;

pub use calls::calls;
pub use casts::{stores_through_casts, stores_through_casts_into};
