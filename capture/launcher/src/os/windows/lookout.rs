//! Finds the application's processes that have loaded OpenCL without the layer.
//!
//! Such a process has 32 bits, or lets no foreign library in. It cannot say so, which leaves only looking at it. One
//! that ends between two looks is missed.

use super::processes::{Family, Process, has_the_layer};
use clreplay_protocol::injection::{fits_the_layer, is_named_like_a_loader};
use std::collections::{BTreeMap, BTreeSet};
use std::os::windows::io::AsHandle;
use std::time::{Duration, Instant};

/// A process loads the libraries that it imports before the layer. This is the time that it gets for them.
const START: Duration = Duration::from_secs(1);

pub(crate) struct Lookout<'a> {
    family: &'a Family,
    reached: BTreeSet<Process>,
    /// When each process was first seen with a loader and no layer.
    alone_since: BTreeMap<Process, Instant>,
    unreached: BTreeMap<Process, String>,
}

impl<'a> Lookout<'a> {
    pub(crate) fn over(_application: Process, family: &'a Family) -> Self {
        Self { family, reached: BTreeSet::new(), alone_since: BTreeMap::new(), unreached: BTreeMap::new() }
    }

    /// Looks at the application's processes, apart from those that have `joined` the session.
    pub(crate) fn look(&mut self, joined: &BTreeSet<Process>) {
        let members = self.family.members();
        // The system soon gives the number of a process to another.
        self.reached.retain(|process| members.contains(process));
        self.alone_since.retain(|process, _| members.contains(process));

        for &process in members.difference(joined) {
            if !self.reached.contains(&process) {
                self.look_at(process);
            }
        }
    }

    fn look_at(&mut self, process: Process) {
        let libraries = process.libraries();
        if has_the_layer(&libraries) {
            self.reached.insert(process);
            self.unreached.remove(&process);
            return;
        }
        if !libraries.iter().any(|name| is_named_like_a_loader(name)) {
            return;
        }

        let alone_for = self.alone_since.entry(process).or_insert_with(Instant::now).elapsed();
        if process.open().is_ok_and(|opened| !fits_the_layer(opened.as_handle())) {
            self.unreached.entry(process).or_insert_with(|| format!("the 32-bit {}", process.describe()));
        } else if alone_for > START {
            self.unreached.entry(process).or_insert_with(|| process.describe());
        }
    }

    /// The names of the processes that never had the layer beside their loader.
    pub(crate) fn into_unreached(mut self, joined: &BTreeSet<Process>) -> Vec<String> {
        self.unreached.retain(|process, _| !joined.contains(process));
        self.unreached.into_values().collect()
    }
}
