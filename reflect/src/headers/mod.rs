//! Gathers the headers that a build may read, and moves them under the capture's `include/` folder.
//!
//! Conditions are ignored and every definition of a macro is tried, since only the device's compiler knows which
//! hold. That gathers too much at times, and never too little; at replay the compiler chooses again.

mod absolute;
mod arrangement;
mod definitions;
mod finder;
mod gather;
mod search;

pub use gather::{Gathered, gather_headers};
pub use search::HeaderSearch;
