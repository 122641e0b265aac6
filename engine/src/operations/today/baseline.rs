//! Reads the dispatches that are to be paired.

use crate::basics::error::Result;
use crate::suite::entry::Entry;
use clreplay_format::os::real_path;
use clreplay_format::{Capture, Dispatch, Hash, Program};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::PathBuf;

/// Keeps one copy of the files of each program, however many dispatches have it.
#[derive(Default)]
pub(super) struct SharedPrograms(HashMap<Hash, Program>);

impl SharedPrograms {
    pub(super) fn share(&mut self, dispatch: Dispatch) -> Dispatch {
        let program = self.0.entry(dispatch.program.identity()).or_insert(dispatch.program).clone();
        Dispatch { program, ..dispatch }
    }
}

/// The dispatch of each entry, and after those their neighbours. `named` are the paths that the user gave.
pub(super) fn read(entries: &[&Entry], named: &[PathBuf]) -> Vec<Result<Dispatch>> {
    let mut programs = SharedPrograms::default();
    let mut dispatches: Vec<_> = entries.iter().map(|entry| Ok(programs.share(entry.open()?.dispatch))).collect();

    let kernels: HashSet<_> = dispatches.iter().flatten().map(application_and_kernel).collect();
    for folder in neighbours(entries, named) {
        if let Ok(capture) = Capture::open(&folder)
            && kernels.contains(&application_and_kernel(&capture.dispatch))
        {
            dispatches.push(Ok(programs.share(capture.dispatch)));
        }
    }
    dispatches
}

fn application_and_kernel(dispatch: &Dispatch) -> (String, String) {
    (dispatch.origin.application.clone(), dispatch.launch.kernel.clone())
}

/// What lies beside the dispatches that were named one by one. Without it, they could take a neighbour's partner.
fn neighbours(entries: &[&Entry], named: &[PathBuf]) -> BTreeSet<PathBuf> {
    let named: HashSet<_> = named.iter().map(PathBuf::as_path).collect();
    let singled_out = entries.iter().filter(|entry| named.contains(entry.path()));
    let parents: BTreeSet<_> = singled_out.flat_map(|entry| real_path(entry.path().join(".."))).collect();

    let children = parents.iter().flat_map(fs::read_dir).flatten().flatten();
    let mut folders: BTreeSet<_> = children.flat_map(|child| real_path(child.path())).collect();
    for own in entries.iter().flat_map(|entry| real_path(entry.path())) {
        folders.remove(&own);
    }
    folders
}
