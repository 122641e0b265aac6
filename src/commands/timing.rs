//! What `bench` and `tune` share: local sizes on the command line, and the statistics of a series of times.

use crate::console;
use clreplay_format::WorkSizes;
use serde::{Deserialize, Serialize};

/// Work sizes on the command line: `16,16` or `16x16`. `auto` is empty.
#[derive(Debug, Clone, PartialEq)]
pub struct Sizes(pub Vec<u64>);

impl std::str::FromStr for Sizes {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text == "auto" {
            return Ok(Self(Vec::new()));
        }
        let sizes: Option<Vec<u64>> = text.split([',', 'x']).map(|size| size.trim().parse().ok()).collect();
        sizes.filter(|sizes| sizes.len() <= 3).map(Self).ok_or("write one to three sizes, such as 64 or 16,16")
    }
}

impl std::fmt::Display for Sizes {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.0.is_empty() { f.write_str("auto") } else { f.write_str(&WorkSizes::list(&self.0)) }
    }
}

impl Sizes {
    /// Refuses a local size with other dimensions than the dispatch.
    pub fn check_fits(&self, work: &WorkSizes) -> crate::exit::Result<()> {
        let local = (!self.0.is_empty()).then(|| self.0.clone());
        WorkSizes { local, ..work.clone() }.check().map_err(crate::exit::bad_input)
    }
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Times {
    pub runs: usize,
    pub median_ns: f64,
    /// The middle half of the runs lies between the quartiles.
    pub q1_ns: f64,
    pub q3_ns: f64,
    pub min_ns: f64,
    pub max_ns: f64,
}

impl Times {
    pub fn of(nanoseconds: &[u64]) -> Option<Self> {
        let mut sorted = nanoseconds.to_vec();
        sorted.sort_unstable();
        let last = sorted.len().checked_sub(1)?;
        let at = |share: f64| {
            let position = share * last as f64;
            let (below, above) = (sorted[position.floor() as usize] as f64, sorted[position.ceil() as usize] as f64);
            below + (above - below) * position.fract()
        };
        Some(Self {
            runs: sorted.len(),
            median_ns: at(0.5),
            q1_ns: at(0.25),
            q3_ns: at(0.75),
            min_ns: at(0.0),
            max_ns: at(1.0),
        })
    }

    pub fn speedup_over(&self, other: &Self) -> f64 {
        other.median_ns.max(1.0) / self.median_ns.max(1.0)
    }

    /// Slower by more than `percent`, even if this is taken at its fast quartile and the other at its slow one.
    pub fn is_slower_than(&self, other: &Self, percent: f64) -> bool {
        self.q1_ns > other.q3_ns * (1.0 + percent / 100.0)
    }

    pub fn describe_speedup(&self, other: &Self) -> String {
        let noise = if self.is_slower_than(other, 0.0) || other.is_slower_than(self, 0.0) {
            ""
        } else {
            ", which is within the noise"
        };
        format!("{:.2}x{noise}", self.speedup_over(other))
    }
}

impl std::fmt::Display for Times {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [median, q1, q3] = [self.median_ns, self.q1_ns, self.q3_ns].map(console::duration);
        write!(f, "median {median}, spread {q1} to {q3} (quartiles), {}", console::count(self.runs, "run"))
    }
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
