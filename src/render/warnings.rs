//! Says a warning once, however many dispatches it applies to.

use clreplay_engine::wording::{count, listed};
use clreplay_engine::{Context, Warning};
use std::collections::HashMap;

/// The warnings of the dispatches so far.
#[derive(Default)]
pub struct WarningTally {
    /// In the order in which they first came.
    entries: Vec<Tallied>,
    /// The place of each, by its text.
    places: HashMap<String, usize>,
}

struct Tallied {
    name: &'static str,
    dispatches: usize,
    kernels: Vec<String>,
}

impl WarningTally {
    /// Counts the warnings of a dispatch, and returns those that no earlier one had.
    pub fn add(&mut self, context: &Context, warnings: &[Warning]) -> Vec<Warning> {
        let kernel = context.kernel.clone().unwrap_or_default();
        let mut new = Vec::new();
        for warning in warnings {
            let place = *self.places.entry(warning.to_string()).or_insert(self.entries.len());
            if place == self.entries.len() {
                self.entries.push(Tallied { name: warning.name(), dispatches: 0, kernels: Vec::new() });
                new.push(warning.clone());
            }

            let entry = &mut self.entries[place];
            entry.dispatches += 1;
            if !entry.kernels.contains(&kernel) {
                entry.kernels.push(kernel.clone());
            }
        }
        new
    }

    /// A line for each warning, with its name and what it applies to.
    pub fn lines(&self) -> Vec<String> {
        let line = |Tallied { name, dispatches, kernels }: &Tallied| {
            format!("{name} applies to {}: {}", count(*dispatches, "dispatch"), listed(kernels))
        };
        self.entries.iter().map(line).collect()
    }
}
