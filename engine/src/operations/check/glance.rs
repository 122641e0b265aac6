//! Oclgrind alone, which needs no build on a device.

use super::case::Case;
use super::on_oclgrind::{Accesses, Sample, Simulator, make_buffers};
use crate::basics::error::Result;
use crate::operations::assignment::SentAssignment;
use crate::results::check::Check;
use crate::results::fault::FaultKind;
use crate::worker::client::Worker;
use clreplay_format::{Dispatch, Launch};
use std::collections::BTreeSet;

/// The kinds of faults that Oclgrind sees in a dispatch. None if it cannot run that in time.
///
/// That is far quicker than a check of a small dispatch, and both misses some faults and makes some up.
pub(in crate::operations) fn glance(
    like: &Worker,
    assignment: SentAssignment,
    launch: &Launch,
) -> Result<Option<BTreeSet<FaultKind>>> {
    let mut simulator = Simulator::default();
    simulator.follows_unset_values = true;
    let case = Case::unopened(assignment, launch);
    let checked = simulator.check(like, &case, &[Check::Races, Check::Barriers], Accesses::All, &[])?;
    if checked.runs.is_empty() && checked.faults.is_empty() {
        return Ok(None);
    }
    Ok(Some(checked.faults.iter().map(|fault| fault.kind).collect()))
}

/// Makes a dispatch one that Oclgrind can run, with the same results.
pub(in crate::operations) fn fit_to_oclgrind(dispatch: &mut Dispatch) {
    make_buffers(dispatch);
    Sample::all(&dispatch.launch.work).apply_to(dispatch);
}
