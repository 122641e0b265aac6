//! The program behind each device binary that an application has read from its driver.
//!
//! A binary is known by the hash of all its bytes. One that two different programs have made has no origin: they may
//! differ in code that only another device compiles, and nothing tells which of them the application means.

mod in_process;
mod lookup;

pub use lookup::Origins;
