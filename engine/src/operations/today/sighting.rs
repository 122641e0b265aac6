//! A dispatch, as pairing sees it.

use clreplay_format::{Dispatch, Hash, WorkSizes};

/// A dispatch of the baseline or of today, with its place in its own list.
#[derive(Clone, Copy)]
pub(super) struct Sighting<'a> {
    pub index: usize,
    pub dispatch: &'a Dispatch,
    pub program: Hash,
}

impl<'a> Sighting<'a> {
    pub(super) fn new(index: usize, dispatch: &'a Dispatch) -> Self {
        Self { index, dispatch, program: dispatch.program.identity() }
    }

    pub(super) fn work(&self) -> &'a WorkSizes {
        &self.dispatch.launch.work
    }

    /// Its process, and its number there.
    pub(super) fn place(&self) -> (&'a str, u64) {
        place_of(self.dispatch)
    }
}

pub(super) fn place_of(dispatch: &Dispatch) -> (&str, u64) {
    (&dispatch.origin.process, dispatch.origin.dispatch)
}
