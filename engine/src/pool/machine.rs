//! How much this machine can do at once.

use crate::worker::client::Worker;
use std::num::NonZero;
use sysinfo::{MemoryRefreshKind, RefreshKind, System};

/// A worker's driver and compiler, with a real application's program.
const MEMORY_OF_A_WORKER: u64 = 512 << 20;

#[derive(Debug, Clone, Copy)]
pub(super) struct Room {
    pub lanes: usize,
    pub memory: u64,
    /// What each lane takes of that, whatever its jobs.
    pub memory_per_lane: u64,
}

impl Room {
    pub(super) fn for_copies_of(worker: &Worker, lanes: usize) -> Self {
        // Who asks for a number of workers knows what those take, but not which dispatches will meet.
        let memory_per_lane = if worker.jobs.is_some() { 0 } else { MEMORY_OF_A_WORKER };
        Self { lanes, memory: free_memory(), memory_per_lane }
    }
}

/// The most jobs that run at once.
pub(crate) fn lanes_for(worker: &Worker) -> usize {
    worker.jobs.or(std::thread::available_parallelism().ok()).map_or(1, NonZero::get)
}

fn free_memory() -> u64 {
    let system =
        System::new_with_specifics(RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram()));
    // A container's own figure of free memory counts the page cache as used.
    let in_container = system.cgroup_limits().map(|limits| limits.total_memory.saturating_sub(limits.rss));
    system.available_memory().min(in_container.unwrap_or(u64::MAX))
}
