//! Finding the dispatches under some paths, and choosing among them.

use super::entry::Entry;
use crate::basics::error::{Error, Result};
use crate::basics::progress::Progress;
use crate::basics::warning::Warning;
use crate::basics::wording::nearest_first;
use clreplay_format::{Search, parallel};
use clreplay_protocol::NameFilter;
use std::collections::HashMap;
use std::path::PathBuf;

/// A set of dispatches. Rules are checked against the whole of it, whatever an operation then selects.
#[derive(Debug, Clone, Default)]
pub struct Suite {
    /// The paths that it was found under.
    pub paths: Vec<PathBuf>,
    pub entries: Vec<Entry>,
    /// What the search passed over.
    pub warnings: Vec<Warning>,
    /// The further ways to the entries that were reached in several, by each entry's own path.
    pub other_paths: HashMap<PathBuf, Vec<PathBuf>>,
}

impl Suite {
    /// Finds every dispatch under the paths, also through links. A path with none is an error, as it is most likely a
    /// mistake. So is whatever may hide one: a folder that cannot be read, or a link that leads nowhere.
    pub fn find(paths: &[PathBuf]) -> Result<Self> {
        let found = Search::under(paths);
        if let Some(problem) = found.problems.first() {
            return Err(problem.clone().into());
        }
        let links = found.skipped_links.iter();
        let warnings: Vec<_> = links.map(|link| Warning::SkippedLink { path: link.display().to_string() }).collect();

        for path in paths {
            if holds_nothing(path, &found.folders) {
                let hints = warnings.iter().map(Warning::to_string).collect();
                return Err(Error::NoCapture { path: path.display().to_string(), hints });
            }
        }
        log::debug!("found {} dispatches", found.folders.len());
        let entries = parallel::map(found.folders.into_iter(), |_, folder| Entry::in_folder(folder));
        Ok(Self { paths: paths.into(), entries, warnings, other_paths: found.other_paths })
    }

    /// Just these dispatches.
    pub fn of(entries: impl IntoIterator<Item = Entry>) -> Self {
        Self { entries: entries.into_iter().collect(), ..Self::default() }
    }

    /// This suite and another as one.
    pub(crate) fn joined(&self, other: &Self) -> Self {
        let mut both = self.clone();
        both.paths.extend_from_slice(&other.paths);
        both.entries.extend_from_slice(&other.entries);
        both.warnings.extend_from_slice(&other.warnings);
        both.other_paths.extend(other.other_paths.clone());
        both
    }

    pub(crate) fn report_warnings<T: ?Sized>(&self, progress: &mut dyn Progress<T>) {
        for warning in &self.warnings {
            progress.warning(warning);
        }
    }

    /// Its paths, for a message.
    pub(crate) fn name(&self) -> String {
        if self.paths.is_empty() {
            return "the given dispatches".into();
        }
        self.paths.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(", ")
    }

    /// The dispatches whose kernel matches one of the patterns, or all if there is no pattern. A dispatch that cannot
    /// be opened stays: it may be the very one that is meant.
    pub fn select(&self, patterns: &[String]) -> Result<Vec<&Entry>> {
        let filter = self.filter(patterns)?;
        Ok(self.entries.iter().filter(|entry| entry.may_match(&filter)).collect())
    }

    /// The filter for some patterns. It is an error if one of them can match nothing.
    pub(crate) fn filter(&self, patterns: &[String]) -> Result<NameFilter> {
        if self.entries.is_empty() {
            return Err(Error::NoCapture { path: self.name(), hints: Vec::new() });
        }
        let filter = NameFilter::new(patterns, None).map_err(Error::Usage)?;
        let names: Vec<_> = self.entries.iter().filter_map(Entry::kernel).collect();

        let all_are_known = names.len() == self.entries.len();
        if all_are_known && let Some(&pattern) = filter.unmatched(&names).first() {
            return Err(Error::NoMatchingKernel { pattern: pattern.into(), known: nearest_first(pattern, &names) });
        }
        Ok(filter)
    }

    /// The only dispatch that the patterns select.
    pub fn select_one(&self, patterns: &[String]) -> Result<&Entry> {
        const MOST_LISTED: usize = 20;
        let selected = self.select(patterns)?;
        if let [only] = selected[..] {
            return Ok(only);
        }
        let first = selected.iter().take(MOST_LISTED).map(|entry| entry.path().display().to_string()).collect();
        Err(Error::SeveralDispatches { path: self.name(), count: selected.len(), first })
    }
}

fn holds_nothing(path: &PathBuf, found: &[PathBuf]) -> bool {
    if found.iter().any(|folder| folder.starts_with(path)) {
        return false;
    }
    // Its dispatches may have been found under another path first.
    Search::under(std::slice::from_ref(path)).folders.is_empty()
}
