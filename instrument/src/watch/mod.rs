//! A program that watches itself: for accesses out of bounds, for the making of NaNs, and for values that were never set.
//!
//! Each work-item keeps the bounds of the memory that it knows in a private struct, which every function is handed.
//! What it finds goes into a log, which is one more argument of the kernel and also steers the build at run time.

// Each module uses only those above it.
mod site;

mod log;
mod lvalue;
mod objects;
mod provenance;

mod library;
mod scope;

mod bounds;
mod builtins;
mod equality;
mod fills;
mod nans;
mod parameters;
mod returns;

mod pass;

pub(crate) use log::FOR_MUTANTS;
pub(crate) use pass::{Changes, add_watches_to};

pub use log::{Extent, Sighting, Steering, Tally};
pub use pass::{WatchOptions, Watched, add_watches};
pub use site::{Object, Site, Space, Subject, Verb};
