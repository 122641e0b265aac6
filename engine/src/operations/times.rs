//! The statistics of a series of times.

use serde::{Deserialize, Serialize};

/// How long a kernel took on the device, over several runs.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Times {
    pub runs: usize,
    pub median_ns: f64,
    /// The lower quartile. The middle half of the runs lies between the quartiles.
    pub q1_ns: f64,
    /// The upper quartile.
    pub q3_ns: f64,
    pub min_ns: f64,
    pub max_ns: f64,
}

impl Times {
    pub(super) fn of(nanoseconds: &[u64]) -> Option<Self> {
        if nanoseconds.is_empty() {
            return None;
        }
        let mut sorted = nanoseconds.to_vec();
        sorted.sort_unstable();
        Some(Self {
            runs: sorted.len(),
            median_ns: quantile(&sorted, 0.5),
            q1_ns: quantile(&sorted, 0.25),
            q3_ns: quantile(&sorted, 0.75),
            min_ns: quantile(&sorted, 0.0),
            max_ns: quantile(&sorted, 1.0),
        })
    }

    pub fn speedup_over(&self, other: &Self) -> f64 {
        other.median_ns.max(1.0) / self.median_ns.max(1.0)
    }

    /// Whether this is slower by more than `percent`, even at its fast quartile against the other's slow one.
    pub fn is_slower_than(&self, other: &Self, percent: f64) -> bool {
        self.q1_ns > other.q3_ns * (1.0 + percent / 100.0)
    }

    /// Whether the middle halves overlap, so that neither is surely the faster.
    pub fn is_within_noise_of(&self, other: &Self) -> bool {
        !self.is_slower_than(other, 0.0) && !other.is_slower_than(self, 0.0)
    }
}

fn quantile(sorted: &[u64], share: f64) -> f64 {
    let position = share * (sorted.len() - 1) as f64;
    let below = sorted[position.floor() as usize] as f64;
    let above = sorted[position.ceil() as usize] as f64;
    below + (above - below) * position.fract()
}

#[cfg(test)]
mod tests {
    use super::Times;

    #[test]
    fn an_outlier_or_overlapping_spread_is_no_slowdown() {
        let times = |series: &[u64]| Times::of(series).unwrap();
        let baseline = times(&[90, 100, 100, 110, 120]);
        assert_eq!((baseline.q1_ns, baseline.median_ns, baseline.q3_ns), (100.0, 100.0, 110.0));
        assert!(!times(&[100, 115, 125, 130, 9000]).is_slower_than(&baseline, 10.0));
        assert!(times(&[100, 125, 125, 130, 130]).is_slower_than(&baseline, 10.0));
    }
}
