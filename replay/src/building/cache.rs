//! The builds that were used last.

use super::builder::Build;
use crate::error::Result;
use clreplay_format::{Hash, Program};
use log::debug;
use std::collections::VecDeque;
use std::rc::Rc;

const MOST_BUILDS: usize = 64;

/// Builds, with the one that was used last in front.
#[derive(Default)]
pub(crate) struct BuildCache {
    entries: VecDeque<Entry>,
}

struct Entry {
    /// The identity of each form of the program.
    identities: Vec<Hash>,
    build: Rc<Build>,
}

impl BuildCache {
    pub(crate) fn get_or_build(
        &mut self,
        forms: &[&Program],
        make_build: impl FnOnce() -> Result<Rc<Build>>,
    ) -> Result<Rc<Build>> {
        let identities: Vec<_> = forms.iter().map(|form| form.identity()).collect();
        let build = match self.take(&identities) {
            Some(known) => {
                debug!("reusing the build of an equal program");
                known
            }
            None => make_build()?,
        };

        self.entries.push_front(Entry { identities, build: Rc::clone(&build) });
        self.entries.truncate(MOST_BUILDS);
        Ok(build)
    }

    fn take(&mut self, identities: &[Hash]) -> Option<Rc<Build>> {
        let position = self.entries.iter().position(|entry| entry.identities == identities)?;
        Some(self.entries.remove(position)?.build)
    }
}
