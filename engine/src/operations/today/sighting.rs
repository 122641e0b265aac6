//! A dispatch, as pairing sees it.

use super::arguments::{key, same_memory};
use clreplay_format::{Dispatch, Hash, WorkSizes};

/// A dispatch of the baseline or of today, with its place in its own list.
#[derive(Clone, Copy)]
pub(super) struct Sighting<'a> {
    pub index: usize,
    pub dispatch: &'a Dispatch,
    pub program: Hash,
    /// A hash of the sizes and values of its arguments.
    pub arguments: u64,
}

/// The global and the local size. A selection takes every pair of those, but not every offset.
pub(super) type Sizes<'a> = (&'a [u64], Option<&'a [u64]>);

/// What the repeats of a launch have in common.
pub(super) type Kind<'a> = (Hash, &'a WorkSizes, u64);

impl<'a> Sighting<'a> {
    pub(super) fn new(index: usize, dispatch: &'a Dispatch) -> Self {
        let arguments = key(&dispatch.launch, &dispatch.launch).unwrap_or_default();
        Self { index, dispatch, program: dispatch.program.identity(), arguments }
    }

    pub(super) fn work(&self) -> &'a WorkSizes {
        &self.dispatch.launch.work
    }

    pub(super) fn sizes(&self) -> Sizes<'a> {
        sizes_of(self.dispatch)
    }

    pub(super) fn kind(&self) -> Kind<'a> {
        (self.program, self.work(), self.arguments)
    }

    /// Its process, and its number there.
    pub(super) fn place(&self) -> (&'a str, u64) {
        place_of(self.dispatch)
    }

    /// Its process, and its number among the dispatches of its name there. Format version 1 lacks that.
    pub(super) fn place_in_kernel(&self) -> Option<(&'a str, u64)> {
        Some((&self.dispatch.origin.process, self.dispatch.occurrence?))
    }

    /// Whether today's launch has memory of this one's sizes.
    pub(super) fn has_the_memory_of(&self, new: &Sighting) -> bool {
        same_memory(&self.dispatch.launch, &new.dispatch.launch)
    }
}

pub(super) fn place_of(dispatch: &Dispatch) -> (&str, u64) {
    (&dispatch.origin.process, dispatch.origin.dispatch)
}

pub(super) fn sizes_of(dispatch: &Dispatch) -> Sizes<'_> {
    (&dispatch.launch.work.global, dispatch.launch.work.local.as_deref())
}
