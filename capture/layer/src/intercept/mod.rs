//! The way in: the two entrances, and the hooks that convert the application's arguments and call safe Rust.
//!
//! Safety, for all of this module: a hook's pointers are as valid as the specification makes the application
//! promise. A hook passes them on, and reads them only as far as the driver would.
#![allow(non_snake_case, clippy::too_many_arguments)]

mod extensions;
mod hook_table;
mod hooks;
#[cfg(windows)]
mod injection;
mod loader_layer;
#[cfg(windows)]
mod other_loaders;
mod stand_in;
#[cfg(unix)]
mod symbol_lookup;
#[cfg(test)]
mod tests;
