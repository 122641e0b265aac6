//! What is particular to Linux.

pub mod dlsym;
pub mod exit;
pub mod fork;
pub mod layer_list;
pub mod libraries;
pub mod loader;
pub mod memory;
pub mod private_files;
pub mod sanitizers;
pub mod self_calls;
pub mod shared_page;
pub mod threads;
