//! Statistics over many pairs of numbers.

/// Sums and maxima over numbers of one class.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Stats {
    pub numbers: u64,
    pub differing: u64,
    pub failing: u64,
    pub inexcusable: u64,
    pub infinite: u64,
    pub max_steps: u64,
    pub max_abs: f64,
    pub max_rel: f64,
}

impl Stats {
    /// Takes in the statistics of further numbers.
    #[inline]
    pub fn add(&mut self, other: &Self) {
        self.numbers += other.numbers;
        self.differing += other.differing;
        self.failing += other.failing;
        self.inexcusable += other.inexcusable;
        self.infinite += other.infinite;
        self.max_steps = self.max_steps.max(other.max_steps);
        self.max_abs = self.max_abs.max(other.max_abs);
        self.max_rel = self.max_rel.max(other.max_rel);
    }
}
