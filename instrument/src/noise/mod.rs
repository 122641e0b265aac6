//! Rounding noise: a program whose inexact operations each move their result a little, as another vendor's might.
//!
//! A move is a hash of the operands and a [`Seed`]. So there is no state, a run repeats, and equal values stay equal,
//! which keeps barriers and searches for a maximum working.

mod bounds;
mod library;
mod pass;
mod samplers;
mod seed;
mod source;
mod spirv;
mod step;

pub use library::Traits;
pub use pass::{NoiseOptions, Noisy, add_noise};
pub use seed::Seed;
pub use step::FILTER_STEPS;
