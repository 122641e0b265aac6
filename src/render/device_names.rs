//! Names that tell equal devices apart.

use clreplay_engine::wording::one_line;
use clreplay_engine::{Context, Report};
use std::collections::BTreeMap;

/// The devices that some results ran on, by their index.
#[derive(Default)]
pub(super) struct DeviceNames(BTreeMap<usize, String>);

impl DeviceNames {
    pub(super) fn of(report: &Report) -> Self {
        let mut names = Self::default();
        for result in &report.dispatches {
            names.add(&result.context);
        }
        names
    }

    pub(super) fn add(&mut self, context: &Context) {
        if let (Some(index), Some(name)) = (context.device_index, &context.device) {
            self.0.insert(index, name.clone());
        }
    }

    pub(super) fn are_several(&self) -> bool {
        self.0.len() > 1
    }

    /// Each device's index, and its name after that index, as `clreplay devices` lists it.
    pub(super) fn numbered(&self) -> impl Iterator<Item = (usize, String)> {
        self.0.iter().map(|(&index, name)| (index, numbered(index, name)))
    }

    /// The name of a result's device, after its index if another has the same.
    pub(super) fn name(&self, context: &Context) -> Option<String> {
        let name = context.device.as_ref()?;
        let is_shared = self.0.values().filter(|other| *other == name).count() > 1;
        match context.device_index {
            Some(index) if is_shared => Some(numbered(index, name)),
            _ => Some(one_line(name)),
        }
    }
}

fn numbered(index: usize, name: &str) -> String {
    format!("{index}: {}", one_line(name))
}
