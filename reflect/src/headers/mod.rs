//! Gathers the headers that a build may read, and moves them under the capture's `include/` folder.
//!
//! Conditions are ignored and every definition of a macro is tried, since only the device's compiler knows which
//! hold. That gathers too much at times, and never too little. Each name is looked up as the capturing driver does,
//! and the files are laid out so that every driver, on every system, finds the same one.

mod absolute;
mod arrangement;
mod definitions;
mod doubts;
mod finder;
mod found;
mod gather;
mod lookup;
mod name;
mod pins;
mod respelling;
mod rules;
mod search;

pub use gather::{Gathered, gather_headers};
pub use rules::HeaderRules;
pub use search::HeaderSearch;
