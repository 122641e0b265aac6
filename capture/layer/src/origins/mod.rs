//! The program behind each device binary that an application has read from its driver.
//!
//! A binary is known by the hash of all its bytes: in the process that has read it, and through a store in later ones.

mod entry;
mod in_process;
mod lookup;
mod origin;
mod store;
#[cfg(test)]
mod tests;
mod trim;

pub use lookup::Origins;
