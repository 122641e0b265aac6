//! `--update`: after the run, each new capture takes the place of the earlier ones that it stands for. The rest stay.

use super::leftovers;
use super::paths::{name_of, without_suffix};
use super::replacement::{Extent, Replacement, hand_over_leftovers};
use super::succession::{Coverage, Traits, predecessors};
use crate::basics::error::Result;
use crate::basics::wording::listed;
use clreplay_format::{Capture, Origin, Remover, folder_name};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// A capture whose manifest opens.
struct Known {
    folder: PathBuf,
    kernel: String,
    origin: Origin,
    traits: Traits,
    is_whole: bool,
    max_group_size: Option<u64>,
}

impl Known {
    fn open(folder: &Path) -> Option<Self> {
        let dispatch = Capture::open_manifest(folder).ok().filter(|capture| !capture.intel_layout)?.dispatch;
        Some(Self {
            folder: folder.into(),
            traits: Traits::of(&dispatch),
            is_whole: dispatch.outputs_recorded,
            max_group_size: dispatch.max_group_size,
            kernel: dispatch.launch.kernel,
            origin: dispatch.origin,
        })
    }

    /// Whether its folder has another name than clreplay would give it. Rules may go by that name.
    fn is_renamed(&self) -> bool {
        name_of(&without_suffix(&self.folder)) != folder_name(&self.origin.process, self.origin.dispatch, &self.kernel)
    }

    /// Whether the two are one dispatch, of which a run that crashed or was killed has left a second capture.
    fn is_twin_of(&self, other: &Self) -> bool {
        without_suffix(&self.folder) == without_suffix(&other.folder)
            && self.traits.occurrence == other.traits.occurrence
            && (!self.is_whole || self.traits.is_launched_like(&other.traits))
    }
}

/// What is to become of the earlier captures.
#[derive(Default)]
struct Update {
    /// Each that goes, with its successor if it has one.
    going: BTreeMap<PathBuf, Option<PathBuf>>,
    /// The new captures that take over a name.
    names: BTreeMap<PathBuf, PathBuf>,
    /// The `--max-group-size` of one that goes, if its successor has none.
    lost_limit: Option<u64>,
}

pub(super) fn perform(
    output: &Path,
    earlier: &[PathBuf],
    new: Vec<PathBuf>,
    coverage: Coverage,
    extent: Extent,
) -> Replacement {
    // A subfolder holds another run.
    let earlier: Vec<_> = earlier.iter().filter(|folder| folder.parent() == Some(output)).cloned().collect();
    let known_old = open_in_order(&earlier);
    let known_new = open_in_order(&new);
    let is_complete = extent == Extent::All && known_new.iter().filter(|known| known.is_whole).count() == new.len();
    let coverage = if is_complete { coverage } else { coverage.cut_short() };

    let mut update = Update::default();
    let kernels: BTreeSet<_> = known_new.iter().map(|known| &known.kernel).collect();
    for &kernel in &kernels {
        let is_of_kernel = |known: &&Known| known.kernel == *kernel;
        update.add_kernel(
            known_old.iter().filter(is_of_kernel).collect(),
            known_new.iter().filter(is_of_kernel).collect(),
            coverage,
        );
    }
    update.add_damaged(&earlier, &known_old, &known_new);

    let mut replacement = Replacement { dispatches: new.clone(), ..Replacement::default() };
    let mut remover = Remover::default();
    let removal = update.remove(&mut remover, &mut replacement.notes);
    replacement.removed = remover.removed;
    replacement.rescued = remover.rescued;
    replacement.error = removal.and_then(|()| replacement.take_names(&update.names)).err();

    if replacement.error.is_none() {
        let stays = |known: &&Known| kernels.contains(&known.kernel) && !update.going.contains_key(&known.folder);
        let kept = known_old.iter().filter(stays).map(|known| name_of(&known.folder)).collect();
        let summary = update.summary(&new, &replacement.renamed, kept);
        replacement.notes.splice(0..0, summary);
    }
    replacement
}

fn open_in_order(folders: &[PathBuf]) -> Vec<Known> {
    let mut known: Vec<_> = folders.iter().filter_map(|folder| Known::open(folder)).collect();
    // Of a capture and its copies, the one with a name of clreplay's is replaced.
    known.sort_by_key(|known| (known.traits.occurrence, known.traits.number, known.is_renamed()));
    known
}

/// The captures of each process, in the order of the processes.
fn by_process<'a>(captures: &[&'a Known]) -> Vec<Vec<&'a Known>> {
    let mut processes = BTreeMap::<_, Vec<_>>::new();
    for &known in captures {
        processes.entry((known.origin.process.len(), &known.origin.process)).or_default().push(known);
    }
    processes.into_values().collect()
}

impl Update {
    fn add_kernel(&mut self, mut old: Vec<&Known>, new: Vec<&Known>, coverage: Coverage) {
        // Applications may share a folder, and the names of kernels.
        old.retain(|old| new.iter().any(|new| new.origin.application == old.origin.application));

        // Other than ranks, processes are numbered by their first capture, and so by the selection.
        let has_ranks = old.iter().chain(&new).any(|known| known.origin.process.starts_with("rank"));
        let (old, new) = (by_process(&old), by_process(&new));
        for (position, new_ones) in new.iter().enumerate() {
            let old_ones = if old.len() == new.len() && !has_ranks {
                old.get(position)
            } else {
                old.iter().find(|old_ones| old_ones[0].origin.process == new_ones[0].origin.process)
            };
            if let Some(old_ones) = old_ones {
                self.add_process(old_ones, new_ones, coverage);
            }
        }
    }

    fn add_process(&mut self, old: &[&Known], new: &[&Known], coverage: Coverage) {
        let old_traits: Vec<_> = old.iter().map(|known| &known.traits).collect();
        let new_traits: Vec<_> = new.iter().map(|known| &known.traits).collect();
        let predecessors = predecessors(&old_traits, &new_traits, coverage);
        let paired: BTreeSet<_> = predecessors.iter().flatten().collect();
        let unpaired = old.iter().enumerate().filter(|(position, _)| !paired.contains(position));
        let unpaired: Vec<_> = unpaired.map(|(_, &known)| known).collect();

        for (new, predecessor) in new.iter().zip(&predecessors) {
            let Some(predecessor) = predecessor.map(|position| old[position]) else { continue };
            self.replace(predecessor, new);
            for twin in unpaired.iter().filter(|other| other.is_twin_of(predecessor) || other.is_twin_of(new)) {
                self.replace(twin, new);
            }
        }
        if coverage.is_total() {
            for stale in unpaired {
                self.going.entry(stale.folder.clone()).or_default();
            }
        }
    }

    fn replace(&mut self, old: &Known, new: &Known) {
        // The reproducer of a crash replaces only that of an earlier crash.
        if old.is_whole && !new.is_whole {
            return;
        }

        self.going.insert(old.folder.clone(), Some(new.folder.clone()));
        if old.is_renamed() {
            self.names.insert(new.folder.clone(), old.folder.clone());
        }
        if new.max_group_size.is_none() {
            self.lost_limit = self.lost_limit.or(old.max_group_size);
        }
    }

    /// A capture that no longer opens has only its name to tell what it was.
    fn add_damaged(&mut self, earlier: &[PathBuf], known_old: &[Known], known_new: &[Known]) {
        let opened: BTreeSet<_> = known_old.iter().map(|known| &known.folder).collect();
        for damaged in earlier.iter().filter(|folder| !opened.contains(folder)) {
            let is_successor = |new: &&Known| new.is_whole && without_suffix(&new.folder) == without_suffix(damaged);
            if let Some(new) = known_new.iter().find(is_successor) {
                self.going.insert(damaged.clone(), Some(new.folder.clone()));
            }
        }
    }

    fn remove(&self, remover: &mut Remover, notes: &mut Vec<String>) -> Result<()> {
        for (old, successor) in &self.going {
            log::debug!("removing the earlier capture {}", old.display());
            if let Some(successor) = successor {
                remover.learn_from_manifest(successor);
            }
            remover.remove_capture(old)?;

            if let Some(successor) = successor
                && leftovers::are_all_that_is_in(old)
            {
                hand_over_leftovers(old, successor, notes)?;
            }
        }
        Ok(())
    }

    fn summary(&self, new: &[PathBuf], renamed: &BTreeMap<String, String>, kept: Vec<String>) -> Vec<String> {
        let final_name = |folder: &PathBuf| renamed.get(&name_of(folder)).cloned().unwrap_or(name_of(folder));
        let mut replaced = Vec::new();
        let mut removed = Vec::new();
        for (old, successor) in &self.going {
            let old = name_of(old);
            match successor.as_ref().map(final_name) {
                Some(successor) if successor == old => replaced.push(old),
                Some(successor) => replaced.push(format!("{old} (by {successor})")),
                None => removed.push(old),
            }
        }
        let successors: BTreeSet<_> = self.going.values().flatten().collect();
        let added = new.iter().filter(|folder| !successors.contains(folder)).map(final_name).collect();

        let mut notes = Vec::new();
        for (verb, names, reason) in [
            ("replaced", replaced, ""),
            ("added", added, ""),
            ("removed", removed, ", which the application no longer dispatches"),
            ("kept", kept, ", for which no new capture stands"),
        ] {
            if !names.is_empty() {
                notes.push(format!("{verb} {}{reason}", listed(&names)));
            }
        }
        if let Some(limit) = self.lost_limit {
            notes.push(format!("the replaced captures had --max-group-size {limit}, and the new ones have no limit"));
        }
        notes
    }
}
