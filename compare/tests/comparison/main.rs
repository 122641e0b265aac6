//! Tests of the comparison, through the crate's public API.

mod against_reference;
mod fast_paths;
mod inputs;
mod layouts;
mod reference;
mod tolerances;
