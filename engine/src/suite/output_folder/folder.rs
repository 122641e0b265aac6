//! An output folder, from before a run until after it.

use super::claim::Claim;
use super::paths::{MadeFolders, move_to_a_free_name, name_of};
use super::replacement::{Extent, Replacement};
use super::staging::Staging;
use super::succession::Coverage;
use super::update;
use super::{intel_dumps, kept_builds};
use crate::basics::error::{Error, Result};
use clreplay_format::os::real_path;
use clreplay_format::{Found, discover, remove_capture};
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
    /// Refuse, and mention `--update` and `--force`.
    SuggestUpdate,
    ReplaceCaptures,
    /// Replace those captures that the new ones stand for.
    Update(Coverage),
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
    /// Whether the run writes its dispatches right into the folder, so that a deeper one is another run's.
    is_flat: bool,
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
        let mut folder = Self { path, if_not_empty, earlier: BTreeSet::new(), is_flat: true, claim, _made: made };

        let refusal = match if_not_empty {
            IfNotEmpty::Refuse => Some("is not empty\nchoose another folder"),
            IfNotEmpty::SuggestForce => {
                Some("is not empty\nchoose another folder, or add --force, which removes all its captures")
            }
            IfNotEmpty::SuggestUpdate => Some(
                "is not empty\nchoose another folder, or add --update to replace only the selected dispatches; \
                 --force removes all its captures",
            ),
            IfNotEmpty::ReplaceCaptures | IfNotEmpty::Update(_) | IfNotEmpty::Add => None,
        };
        if let Some(refusal) = refusal
            && !folder.is_unused()?
        {
            return Err(Error::file(&folder.path, refusal));
        }
        folder.earlier = folder.all_dispatches()?.into_iter().collect();
        if if_not_empty != IfNotEmpty::Add && folder.earlier.contains(&folder.path) {
            return Err(Error::file(
                &folder.path,
                "is one dispatch's own folder\nchoose a folder that is to hold dispatches",
            ));
        }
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
        real_path(&self.path).map_err(Error::at(&self.path))
    }

    /// Takes a whole capture in beside the earlier ones.
    pub(crate) fn move_in(&self, capture: &Path) -> Result<PathBuf> {
        move_to_a_free_name(capture, &self.path.join(name_of(capture)))
    }

    /// Takes in the files of a build that has failed.
    pub(crate) fn move_build_in(&self, build: &Path) -> Result<PathBuf> {
        kept_builds::move_in(build, &self.path)
    }

    /// Removes the captures and builds that were there before a run of these ranks, if they are to be replaced.
    pub(crate) fn remove_earlier(&self, ranks: &[Rank]) -> Result<()> {
        if self.if_not_empty != IfNotEmpty::ReplaceCaptures {
            return Ok(());
        }
        for dispatch in self.earlier.iter().filter(|dispatch| self.claim.covers(&self.first_name(dispatch), ranks)) {
            remove_capture(dispatch)?;
        }
        kept_builds::remove_all(&self.path)
    }

    /// Takes note of the folders that the run has written. The application may have cleared earlier ones away first.
    pub(crate) fn note_written<'a>(&mut self, names: impl Iterator<Item = &'a str>) {
        for name in names {
            self.earlier.remove(&self.path.join(name));
        }
    }

    /// Ends a run in which these ranks took part: finds its captures, and lets them replace the earlier ones.
    pub(crate) fn conclude(&mut self, ranks: &[Rank], extent: Extent) -> Result<Replacement> {
        let Found { folders: mut ours, skipped_links } = self.search()?;
        ours.retain(|dispatch| self.claim.covers(&self.first_name(dispatch), ranks));
        let (earlier, new): (Vec<_>, Vec<_>) = ours.into_iter().partition(|found| self.earlier.contains(found));
        let (new, foreign): (Vec<_>, Vec<_>) = new.into_iter().partition(|found| self.could_have_written(found));
        if !new.is_empty() {
            self.claim.sign(&self.path, ranks);
        }

        let mut replacement = match self.if_not_empty {
            IfNotEmpty::ReplaceCaptures => Replacement::perform(&self.path, &earlier, new, extent),
            IfNotEmpty::Update(coverage) => update::perform(&self.path, &earlier, new, coverage, extent),
            _ => {
                // They were taken for the work of other launchers, until their ranks turned up in this run.
                let cause = "is of another run, and lies among the captures of this one";
                let error = earlier.first().map(|old| Error::file(old, cause));
                return Ok(Replacement { dispatches: new, error, ..Replacement::default() });
            }
        };
        if !replacement.dispatches.is_empty() {
            replacement.notes.extend(self.notes_on_what_stays(&skipped_links, &foreign));
        }
        Ok(replacement)
    }

    fn could_have_written(&self, dispatch: &Path) -> bool {
        !self.is_flat || dispatch.parent() == Some(&self.path)
    }

    /// Names the captures that no replacement touches, since a validation of the folder still takes them.
    fn notes_on_what_stays(&self, links: &[PathBuf], foreign: &[PathBuf]) -> Vec<String> {
        let mut notes = Vec::new();
        for link in links.iter().filter(|link| self.leads_to_other_captures(link)) {
            notes.push(format!("{} is a link, so the captures behind it were not replaced", link.display()));
        }
        for folder in foreign.iter().filter_map(|dispatch| dispatch.parent()).collect::<BTreeSet<_>>() {
            notes.push(format!("the captures that another run has put in {} meanwhile stay", folder.display()));
        }
        for rank in self.claim.ranks_left_by_other_jobs(&self.path) {
            notes.push(format!("another job's captures of rank {rank} stay, until a run of that rank replaces them"));
        }
        notes
    }

    fn leads_to_other_captures(&self, link: &Path) -> bool {
        let (Ok(target), Ok(folder)) = (real_path(link), self.absolute()) else { return false };
        if target.starts_with(&folder) || folder.starts_with(&target) {
            return false;
        }
        discover(&[target]).is_ok_and(|found| !found.folders.is_empty())
    }

    /// Runs Intel's layer, which writes over whatever dumps it finds in the folder that `run` gives it.
    pub(crate) fn let_intel_dump<T>(&mut self, run: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
        self.is_flat = false;
        intel_dumps::mark(&self.path, &self.earlier)?;
        let outcome = if self.earlier.is_empty() {
            run(&self.absolute()?)?
        } else {
            let staging = Staging::under(&self.absolute()?)?;
            let outcome = run(staging.path())?;
            // The application may have cleared the folder, and new dumps then get the old names.
            self.earlier.retain(|dump| dump.exists());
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
        Ok(self.search()?.folders)
    }

    fn search(&self) -> Result<Found> {
        const MORE_ATTEMPTS: usize = 20;
        let paths = std::slice::from_ref(&self.path);

        // A search fails if another rank removes or renames a folder under it.
        let mut found = discover(paths);
        for _ in 0..MORE_ATTEMPTS {
            if found.as_ref().is_err_and(|error| !error.path.exists()) {
                found = discover(paths);
            }
        }

        let mut found = found?;
        found.folders.retain(|dispatch| !Staging::has_its_name(&self.first_name(dispatch)));
        Ok(found)
    }
}
