//! Today's programs, from a run of the application, and which of them stands for each dispatch of a baseline.

mod arguments;
mod baseline;
mod claims;
mod likeness;
mod lookup;
mod novelty;
mod origin;
mod pairing;
mod programs;
mod sighting;
mod survey;

#[cfg(test)]
mod tests;

pub use origin::TodaysPrograms;
pub(super) use survey::{Addition, Partner, Survey, warning_about};
