//! What a run exercises: counters for lines and branches, and small bugs that are switched on one at a time.

// Each module uses only those above it.
mod chart;
mod reach;

mod mutation;

mod precedence;

mod constants;
mod operators;

mod mutations;

mod counting;
mod planting;

mod counted;

pub use chart::{Arm, Branch, Chart, Count, CountedFunction, CountedLine, Edit, Mutant, MutantKind};
pub use counted::{Counted, add_counters};
pub use planting::{Mishap, Mutated, Pace, plant_mutants};
