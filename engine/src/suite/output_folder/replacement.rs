//! `--force`: new captures are written beside the earlier ones, and take their place only after the run.

use super::paths::{is_taken, name_of, names_for, remove_while_empty, without_suffix};
use super::{intel_dumps, leftovers};
use crate::basics::error::{Error, Result};
use clreplay_format::os::rename;
use clreplay_format::{Capture, Remover};
use std::collections::{BTreeMap, VecDeque};
use std::path::{Path, PathBuf};

/// Which of the earlier captures the new ones stand for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Extent {
    /// All of them, unless a new one is incomplete.
    All,
    /// Only those of the same names.
    Namesakes,
}

/// What became of an output folder.
#[derive(Debug, Default)]
pub(crate) struct Replacement {
    /// The new captures, under their final names.
    pub dispatches: Vec<PathBuf>,
    /// The final name of each that was written under another.
    pub renamed: BTreeMap<String, String>,
    /// How many earlier captures were removed, and how many were not.
    pub removed: usize,
    pub kept: usize,
    /// Where the edited sources of the removed ones have gone.
    pub rescued: Vec<PathBuf>,
    /// What else stays in the folder, and why.
    pub notes: Vec<String>,
    /// Why it stopped early. Every new capture is still there.
    pub error: Option<Error>,
}

impl Replacement {
    pub(super) fn perform(output: &Path, earlier: &[PathBuf], new: Vec<PathBuf>, extent: Extent) -> Self {
        let superseded = superseded(earlier, &new, extent);
        let mut replacement = Self { dispatches: new, kept: earlier.len(), ..Self::default() };
        if superseded.is_empty() {
            replacement.error = replacement.take_freed_names().err();
            return replacement;
        }

        let mut remover = Remover::default();
        remover.learn_hashes(&intel_dumps::mark_text(output));
        for dispatch in &replacement.dispatches {
            remover.learn_from_manifest(dispatch);
        }
        let removal = remove(output, &superseded, &mut remover, &mut replacement.kept);

        replacement.removed = remover.removed;
        replacement.rescued = remover.rescued;
        replacement.error = removal.and_then(|()| replacement.take_freed_names()).err();
        replacement
    }

    fn take_freed_names(&mut self) -> Result<()> {
        self.take_names(&BTreeMap::new())
    }

    /// Gives each new capture the best name that is free. Those in `wanted` are to have another than their own.
    pub(super) fn take_names(&mut self, wanted: &BTreeMap<PathBuf, PathBuf>) -> Result<()> {
        for dispatch in &mut self.dispatches {
            let best = clear_the_best_name(dispatch, wanted.get(dispatch).unwrap_or(dispatch), &mut self.notes)?;
            if best == *dispatch {
                continue;
            }

            if let Err(error) = rename(&dispatch, &best) {
                return Err(Error::file(
                    dispatch,
                    format!("is new, but cannot be renamed to {}: {error}", name_of(&best)),
                ));
            }
            self.renamed.insert(name_of(dispatch), name_of(&best));
            *dispatch = best;
        }
        Ok(())
    }
}

/// The first name that a new capture can have. Files that were left under it, such as a `clreplay.toml`, join it.
fn clear_the_best_name(dispatch: &Path, wanted: &Path, notes: &mut Vec<String>) -> Result<PathBuf> {
    for name in names_for(wanted) {
        if name == dispatch || !is_taken(&name) {
            return Ok(name);
        }
        if leftovers::are_all_that_is_in(&name) && hand_over_leftovers(&name, dispatch, notes)? && !is_taken(&name) {
            return Ok(name);
        }
    }
    unreachable!("the names do not end")
}

/// Lets the files in a folder join a new capture, unless one is in the way. Returns whether they did.
pub(super) fn hand_over_leftovers(folder: &Path, dispatch: &Path, notes: &mut Vec<String>) -> Result<bool> {
    if let Some(obstacle) = leftovers::first_in_the_way(folder, dispatch).map_err(Error::at(folder))? {
        let (obstacle, folder) = (obstacle.display(), folder.display());
        let note = format!("{obstacle} is in the way, so the files in {folder} do not apply to the new capture");
        if !notes.contains(&note) {
            notes.push(note);
        }
        return Ok(false);
    }

    leftovers::hand_over(folder, dispatch).map_err(|error| {
        Error::file(folder, format!("not all its files could join the new capture {}: {error}", name_of(dispatch)))
    })?;
    if is_taken(folder) {
        notes.push(format!(
            "another program holds the folder {}, so the new capture cannot take its name",
            folder.display()
        ));
    }
    Ok(true)
}

fn is_whole(dispatch: &Path) -> bool {
    Capture::open_manifest(dispatch).is_ok_and(|capture| capture.dispatch.outputs_recorded)
}

/// The earlier captures that can go.
fn superseded<'a>(earlier: &'a [PathBuf], new: &[PathBuf], extent: Extent) -> Vec<&'a PathBuf> {
    if earlier.is_empty() || new.is_empty() {
        return Vec::new();
    }
    let (whole, incomplete): (Vec<_>, Vec<_>) = new.iter().partition(|dispatch| is_whole(dispatch));
    if extent == Extent::All && incomplete.is_empty() {
        return earlier.iter().collect();
    }

    let mut by_name = BTreeMap::<_, VecDeque<_>>::new();
    for old in earlier {
        by_name.entry(without_suffix(old)).or_default().push_back(old);
    }
    let mut superseded = Vec::new();
    for dispatch in whole {
        superseded.extend(by_name.get_mut(&without_suffix(dispatch)).and_then(VecDeque::pop_front));
    }
    // The reproducer of a crash replaces only that of an earlier crash.
    for dispatch in incomplete {
        if let Some(namesakes) = by_name.get_mut(&without_suffix(dispatch))
            && let Some(position) = namesakes.iter().position(|old| holds_inputs_only(old))
        {
            superseded.extend(namesakes.remove(position));
        }
    }
    superseded
}

fn holds_inputs_only(dispatch: &Path) -> bool {
    Capture::open_manifest(dispatch).is_ok_and(|capture| !capture.dispatch.outputs_recorded)
}

/// Removes those of the folders that clreplay made, and takes each from the count of those that are `kept`.
fn remove(output: &Path, superseded: &[&PathBuf], remover: &mut Remover, kept: &mut usize) -> Result<()> {
    for old in superseded {
        log::debug!("removing the earlier capture {}", old.display());
        let removed_before = remover.removed;
        if intel_dumps::is_ours(output, old) {
            remover.remove_dump(old)?;
        } else {
            remover.remove_capture(old)?;
        }

        // Another rank may have been first.
        if remover.removed > removed_before || !old.exists() {
            *kept -= 1;
        }
        let parents = old.ancestors().skip(1);
        remove_while_empty(parents.take_while(|parent| parent.starts_with(output) && *parent != output));
    }
    intel_dumps::unmark_if_none_is_left(output);
    Ok(())
}
