//! Decides which launches are listed: the first few of each combination.

use super::combination::Combination;
use crate::panics::lock;
use std::collections::HashMap;
use std::sync::Mutex;

pub struct ListQuota {
    repeats: u64,
    used: Mutex<HashMap<Combination, u64>>,
}

impl ListQuota {
    pub fn new(repeats: u64) -> Self {
        Self { repeats, used: Mutex::default() }
    }

    /// Counts a launch if its combination has room for one, and says whether it had.
    pub fn take(&self, combination: Combination) -> bool {
        let mut all_used = lock(&self.used);
        let used = all_used.entry(combination).or_default();
        if *used == self.repeats {
            return false;
        }
        *used += 1;
        true
    }

    pub fn give_back(&self, combination: Combination) {
        lock(&self.used).entry(combination).and_modify(|used| *used -= 1);
    }
}
