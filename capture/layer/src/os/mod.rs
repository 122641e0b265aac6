//! Everything in this crate that is specific to the operating system.

pub mod allocator;
mod board;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;
