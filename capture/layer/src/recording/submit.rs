//! Sends a dispatch on its way: straight to the driver, to be timed, or between two gates.

use super::enqueue::{Enqueue, forward};
use super::listing::Listed;
use super::plan::Plan;
use super::recorder::{self, with_recorder};
use super::{gates, profile};
use crate::boundary::types::Handle;

/// Calls `enqueue` exactly once, whatever else happens, and returns its status.
pub fn submit(
    plan: Option<&Plan>,
    queue: Handle,
    wait_list: &[Handle],
    event: Option<&mut Handle>,
    enqueue: impl Enqueue,
) -> i32 {
    let Some(plan) = plan else {
        return forward(queue, wait_list, event, enqueue);
    };

    let listed = Listed::new(plan, queue, None);
    let status = if plan.kernel.is_none() {
        forward(queue, wait_list, event, enqueue)
    } else if recorder::is_profiling() {
        profile::submit_timed(plan, queue, wait_list, event, enqueue)
    } else {
        gates::submit_gated(plan, queue, wait_list, event, enqueue)
    };
    listed.conclude(status);
    with_recorder(|recorder| plan.conclude(recorder, status));
    status
}
