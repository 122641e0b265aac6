//! An output folder, from before a run until after it.

use super::claim::Claim;
use super::intel_dumps;
use super::paths::{MadeFolders, move_to_a_free_name, name_of};
use super::replacement::{Extent, Replacement};
use super::staging::Staging;
use crate::basics::error::{Error, Result};
use clreplay_format::discover;
use clreplay_protocol::Rank;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

/// What to do with a folder that is not empty.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum IfNotEmpty {
    Refuse,
    /// Refuse, and mention `--force`.
    SuggestForce,
    ReplaceCaptures,
    /// Take it as it is.
    Add,
}

impl IfNotEmpty {
    pub(crate) fn with_force(force: bool) -> Self {
        if force { Self::ReplaceCaptures } else { Self::SuggestForce }
    }
}

pub(crate) struct OutputFolder {
    path: PathBuf,
    if_not_empty: IfNotEmpty,
    /// The dispatches that were there before.
    earlier: BTreeSet<PathBuf>,
    claim: Claim,
    /// A run that captured nothing leaves nothing behind. This comes after the claim, which may have a file there.
    _made: MadeFolders,
}

impl OutputFolder {
    /// The named folder, or else a fresh numbered one under `captures/`.
    pub(crate) fn prepare(named: Option<&Path>, if_not_empty: IfNotEmpty) -> Result<Self> {
        Self::prepare_as(None, named, if_not_empty)
    }

    /// The same for a launcher that may be one of a job's ranks, and then shares a named folder with the others.
    pub(crate) fn prepare_as(rank: Option<Rank>, named: Option<&Path>, if_not_empty: IfNotEmpty) -> Result<Self> {
        let root = Path::new("captures");
        let (made, path) = match named {
            Some(path) => (MadeFolders::up_to(path).map_err(Error::at(path))?, path.to_owned()),
            None => MadeFolders::numbered(root).map_err(Error::at(root))?,
        };
        let claim = Claim::take(&path, rank.filter(|_| named.is_some()))?;
        let mut folder = Self { path, if_not_empty, earlier: BTreeSet::new(), claim, _made: made };

        let refusal = match if_not_empty {
            IfNotEmpty::Refuse => Some("is not empty\nchoose another folder"),
            IfNotEmpty::SuggestForce => {
                Some("is not empty\nchoose another folder, or add --force to replace its captures")
            }
            IfNotEmpty::ReplaceCaptures | IfNotEmpty::Add => None,
        };
        if let Some(refusal) = refusal
            && !folder.is_unused()?
        {
            return Err(Error::file(&folder.path, refusal));
        }
        folder.earlier = folder.all_dispatches()?.into_iter().collect();
        Ok(folder)
    }

    fn is_unused(&self) -> Result<bool> {
        let entries = fs::read_dir(&self.path).map_err(Error::at(&self.path))?.flatten();
        let mut names = entries.map(|entry| entry.file_name().to_string_lossy().into_owned());
        Ok(names.all(|name| self.claim.expects(&name) || Staging::has_its_name(&name)))
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn absolute(&self) -> Result<PathBuf> {
        self.path.canonicalize().map_err(Error::at(&self.path))
    }

    /// Takes a whole capture in beside the earlier ones.
    pub(crate) fn move_in(&self, capture: &Path) -> Result<()> {
        move_to_a_free_name(capture, &self.path.join(name_of(capture)))
    }

    /// Ends a run in which these ranks took part: finds its captures, and lets them replace the earlier ones.
    pub(crate) fn conclude(&mut self, ranks: &[Rank], extent: Extent) -> Result<Replacement> {
        let mut ours = self.all_dispatches()?;
        ours.retain(|dispatch| self.claim.covers(&self.first_name(dispatch), ranks));
        let (earlier, new): (Vec<_>, Vec<_>) = ours.into_iter().partition(|found| self.earlier.contains(found));
        if !new.is_empty() {
            self.claim.sign(&self.path, ranks);
        }

        if self.if_not_empty == IfNotEmpty::ReplaceCaptures {
            return Ok(Replacement::perform(&self.path, &earlier, new, extent));
        }
        let mut outcome = Replacement { dispatches: new, ..Replacement::default() };
        // They were taken for the work of other launchers, until their ranks turned up in this run.
        if let Some(old) = earlier.first() {
            outcome.error = Some(Error::file(old, "is of another run, and lies among the captures of this one"));
        }
        Ok(outcome)
    }

    /// Runs Intel's layer, which writes over whatever dumps it finds in the folder that `run` gives it.
    pub(crate) fn let_intel_dump<T>(&self, run: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
        intel_dumps::mark(&self.path, &self.earlier)?;
        let outcome = if self.earlier.is_empty() {
            run(&self.absolute()?)?
        } else {
            let staging = Staging::under(&self.absolute()?)?;
            let outcome = run(staging.path())?;
            intel_dumps::move_in(&staging, &self.path)?;
            outcome
        };

        let mut new = self.all_dispatches()?;
        new.retain(|dump| !self.earlier.contains(dump));
        intel_dumps::record_sources(&self.path, &new)?;
        Ok(outcome)
    }

    /// The name of the entry of this folder that holds a dispatch.
    fn first_name(&self, dispatch: &Path) -> String {
        let inner = dispatch.strip_prefix(&self.path).unwrap_or(dispatch);
        inner.iter().next().unwrap_or_default().to_string_lossy().into_owned()
    }

    fn all_dispatches(&self) -> Result<Vec<PathBuf>> {
        const MORE_ATTEMPTS: usize = 20;
        let paths = std::slice::from_ref(&self.path);

        // A search fails if another rank removes or renames a folder under it.
        let mut found = discover(paths);
        for _ in 0..MORE_ATTEMPTS {
            if found.as_ref().is_err_and(|error| !error.path.exists()) {
                found = discover(paths);
            }
        }

        let mut dispatches = found?.folders;
        dispatches.retain(|dispatch| !Staging::has_its_name(&self.first_name(dispatch)));
        Ok(dispatches)
    }
}
