//! What the bodies of functions do: which others they call, what they read, and what they store through casts.

pub(crate) mod brackets;
mod calls;
mod casts;
mod functions;
mod operators;
mod reads;
mod uses;

pub use calls::{calls, calls_any};
pub use casts::{stores_through_casts, stores_through_casts_into};
pub use reads::unread_params;
