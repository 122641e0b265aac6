//! The tolerance `auto`: a difference passes if the rounding noise of the captured program explains it.

mod meter;
mod schedule;
mod verdict;

pub(super) use verdict::Rounding;
