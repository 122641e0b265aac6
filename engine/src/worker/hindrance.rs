//! A failure beside other workers, which their load may have caused.

use std::time::Duration;

/// How many times its own time a kernel may lose to each other worker. They share caches and cores too.
const SLOWDOWN_PER_WORKER: u32 = 4;
/// What even the shortest kernel may lose to each: a turn on a core, or while a GPU's driver makes a context.
const DELAY_ON_A_CPU: Duration = Duration::from_millis(100);
const DELAY_ELSEWHERE: Duration = Duration::from_millis(500);

#[derive(Debug, Clone)]
pub(crate) struct Hindrance {
    pub failure: String,
    /// The time-out, if the dispatch's own kernel has outlasted that.
    pub time_out: Option<Duration>,
}

/// The most that a pool can have weighed on one worker.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Load {
    pub workers: usize,
    pub has_only_cpus: bool,
}

impl Load {
    /// Whether a kernel that takes so long alone can have outlasted a time-out under it.
    pub(crate) fn explains(self, time_out: Duration, alone: Duration) -> bool {
        let delay = if self.has_only_cpus { DELAY_ON_A_CPU } else { DELAY_ELSEWHERE };
        let per_worker = alone.saturating_mul(SLOWDOWN_PER_WORKER).saturating_add(delay);
        per_worker.saturating_mul(self.workers.try_into().unwrap_or(u32::MAX)) >= time_out
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn load_explains_a_slow_kernels_time_out_and_not_a_quick_ones() {
        let [quick, slow, time_out] = [1, 10_000, 60_000].map(Duration::from_millis);
        let load = Load { workers: 2, has_only_cpus: true };
        assert!(load.explains(time_out, slow));
        assert!(!load.explains(time_out, quick));
        assert!(Load { workers: 16, has_only_cpus: false }.explains(Duration::from_secs(5), quick));
    }
}
