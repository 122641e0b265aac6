//! Everything in this crate that is specific to the operating system.

pub mod exit;
pub mod layer_list;
pub mod libraries;
mod linker_cache;
pub mod loader;
mod search_path;
pub mod threads;
