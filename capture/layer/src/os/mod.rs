//! Everything in this crate that is specific to the operating system.

pub mod allocator;
pub mod exit;
pub mod fork;
pub mod layer_list;
pub mod libraries;
mod linker_cache;
pub mod loader;
pub mod memory;
mod search_path;
pub mod shared_page;
pub mod threads;
