//! What is particular to Windows.

pub mod children;
mod detour;
pub mod exit;
mod exports;
pub mod libraries;
pub mod loader;
pub mod private_files;
pub mod shared_page;
pub mod threads;
mod unneeded;

pub use unneeded::{fork, layer_list, memory, sanitizers, self_calls};
