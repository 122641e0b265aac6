//! Measures what a baseline exercises, and which small bugs it would catch.

// Each module uses only those above it.
mod launched;
mod line_directives;

mod rig;

mod counting;
mod referee;

mod trial;

mod edited_line;
mod own_sources;
mod placing;

mod atlas;

mod census;
mod selection;

mod campaign;

mod figures;
mod gate;
mod prune;
mod rounds;

mod operation;

pub(super) use counting::CountTask;
pub(super) use trial::MutantsTask;

pub use campaign::MutantOptions;
pub use gate::Minimums;
pub use operation::{CoverageOptions, coverage};
