//! Turns a kernel's raw arguments into a dispatch's model, and says where its memory can be read.

mod allocations;
mod arguments;
mod description;
mod footprint;
mod indirect;
mod unmodelled;
mod unwritten;

pub use description::{Description, describe, outline};
