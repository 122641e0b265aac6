//! Finds the application's processes that have loaded OpenCL without the layer, or with one that has no session.
//!
//! Such a process has lost its environment, or was started as another user or with another temporary folder
//! mounted. It cannot say so, which leaves only looking at it. One that ends between two looks is missed.

use super::processes::{Family, Process};
use clreplay_protocol::SESSION_VARIABLE;
use std::collections::{BTreeMap, BTreeSet};

/// A part of the name of any OpenCL loader.
const LOADER: &str = "/libOpenCL";
/// A part of the layer's name, as a file and as memory.
const LAYER: [&str; 2] = ["clreplay_layer", "clreplay-layer"];

pub(crate) struct Lookout {
    /// The processes of the last look.
    known: BTreeSet<Process>,
    /// Those of them that the application consists of.
    family: BTreeSet<Process>,
    unreached: BTreeMap<Process, String>,
}

impl Lookout {
    pub(crate) fn over(application: Process, _family: &Family) -> Self {
        Self { known: BTreeSet::new(), family: BTreeSet::from([application]), unreached: BTreeMap::new() }
    }

    /// Looks at the application's processes, apart from those that have `joined` the session.
    pub(crate) fn look(&mut self, joined: &BTreeSet<Process>) {
        self.update_family();
        self.unreached.retain(|process, _| !joined.contains(process));

        for &process in self.family.difference(joined) {
            let mappings = process.mappings();
            let has_the_layer = shows_the_layer(&mappings);
            // The second reading rules out that the environment is that of a program which it has started since.
            let is_cut_off = has_the_layer
                && mappings.contains(LOADER)
                && process.lacks_variable(SESSION_VARIABLE)
                && process.mappings().contains(LOADER);
            // The list breaks off if the process ends while it is read, perhaps between the loader and the layer.
            let is_alone = shows_the_loader_alone(&mappings) && shows_the_loader_alone(&process.mappings());

            if has_the_layer && !is_cut_off {
                self.unreached.remove(&process);
            } else if is_cut_off || is_alone {
                self.unreached.entry(process).or_insert_with(|| process.describe());
            }
        }
    }

    /// The names of the processes that never had the layer beside their loader.
    pub(crate) fn into_unreached(self, joined: &BTreeSet<Process>) -> Vec<String> {
        let unreached = self.unreached.into_iter().filter(|(process, _)| !joined.contains(process));
        unreached.map(|(_, name)| name).collect()
    }

    fn update_family(&mut self) {
        let all = Process::all();
        for &process in all.difference(&self.known) {
            if process.parent().is_some_and(|parent| self.family.contains(&parent)) {
                self.family.insert(process);
            }
        }
        self.family.retain(|process| all.contains(process));
        self.known = all;
    }
}

fn shows_the_layer(mappings: &str) -> bool {
    LAYER.iter().any(|name| mappings.contains(name))
}

fn shows_the_loader_alone(mappings: &str) -> bool {
    mappings.contains(LOADER) && !shows_the_layer(mappings)
}
