//! A walk that enters each folder once, however many ways lead to it.

use super::litter::{is_litter, names_a_file};
use super::signs::is_dispatch;
use crate::error::{Error, Result};
use crate::folder::MANIFEST;
use crate::limits;
use crate::os::real_path;
use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// A way to a folder or a link, and where that is.
struct Reached {
    path: PathBuf,
    /// Its absolute path, with no link on the way.
    real: PathBuf,
}

#[derive(Default)]
pub(super) struct Walk {
    dispatches: Vec<Reached>,
    /// The real path of each folder that has been entered, with whether it is a dispatch.
    entered: HashMap<PathBuf, bool>,
    /// The further ways to folders that had been entered before.
    reached_again: Vec<Reached>,
    /// The links that have not been looked at.
    links: Vec<Reached>,
    /// The links that lead to a folder above themselves, each with that folder.
    loops: Vec<Reached>,
    pub problems: Vec<Error>,
}

impl Walk {
    pub(super) fn search(&mut self, path: &Path) {
        let first_new = self.dispatches.len();
        self.start_at(path);
        self.sort_from(first_new);
    }

    pub(super) fn search_through_links(&mut self, path: &Path) {
        let first_new = self.dispatches.len();
        self.start_at(path);
        while !self.links.is_empty() {
            let mut links = std::mem::take(&mut self.links);
            // The first link gives a dispatch its place, on which shards on different machines must agree.
            links.sort_by_cached_key(|link| natural_key(&link.path));
            for link in links {
                self.follow(link);
            }
        }
        self.sort_from(first_new);
    }

    fn start_at(&mut self, path: &Path) {
        match folder_meant_by(path) {
            Ok(root) => self.descend(&root),
            Err(problem) => self.problems.push(problem),
        }
    }

    fn sort_from(&mut self, first: usize) {
        self.dispatches[first..].sort_by_cached_key(|dispatch| natural_key(&dispatch.path));
    }

    /// Enters a folder and those below it, and sets the links among them aside.
    fn descend(&mut self, root: &Reached) {
        if !self.enter(&root.path, root.real.clone()) {
            return;
        }

        let mut entries = WalkDir::new(&root.path).min_depth(1).into_iter();
        while let Some(entry) = entries.next() {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    self.problems.push(unreadable(&error, &root.path));
                    continue;
                }
            };
            let is_wanted = !is_litter(entry.file_name());
            let real = || root.real.join(entry.relative_path());

            if entry.file_type().is_dir() {
                // The walk goes on inside a dispatch: a capture that was copied into another must not go unchecked.
                if !is_wanted || !self.enter(entry.path(), real()) {
                    entries.skip_current_dir();
                }
            } else if is_wanted && entry.path_is_symlink() {
                self.links.push(Reached { path: entry.path().into(), real: real() });
            }

            if self.dispatches.len() > limits::DISPATCHES {
                let cause = format!("holds more than the limit of {} dispatches", limits::DISPATCHES);
                self.problems.push(Error::new(&root.path, cause));
                self.links.clear();
                return;
            }
        }
    }

    /// Looks at one folder, and returns whether it is new.
    fn enter(&mut self, path: &Path, real: PathBuf) -> bool {
        let folder = Reached { path: path.into(), real };
        if self.entered.contains_key(&folder.real) {
            self.reached_again.push(folder);
            return false;
        }

        // A dump is also known by its folder's own name, which a link to it need not have.
        let is_dispatch =
            is_dispatch(path) || (path.file_name() != folder.real.file_name() && is_dispatch(&folder.real));
        self.entered.insert(folder.real.clone(), is_dispatch);
        if is_dispatch {
            self.dispatches.push(folder);
        }
        true
    }

    fn follow(&mut self, link: Reached) {
        let target = match real_path(&link.real) {
            Ok(target) => target,
            Err(error) => {
                if self.may_stand_for_captures(&link) {
                    self.problems.push(leads_nowhere(&link.path, &error));
                }
                return;
            }
        };

        if link.real.starts_with(&target) {
            self.loops.push(Reached { path: link.path, real: target });
        } else if target.is_dir() {
            self.descend(&Reached { path: link.path, real: target });
        }
    }

    /// Whether a broken link may once have led to captures. Inside a dispatch, opening that finds what is missing.
    fn may_stand_for_captures(&self, link: &Reached) -> bool {
        let is_in_dispatch = link.real.ancestors().any(|folder| self.entered.get(folder) == Some(&true));
        !is_in_dispatch && !link.path.file_name().is_some_and(names_a_file)
    }

    pub(super) fn folders(&self) -> Vec<PathBuf> {
        self.dispatches.iter().map(|dispatch| dispatch.path.clone()).collect()
    }

    pub(super) fn links_to_folders(&self) -> Vec<PathBuf> {
        self.links.iter().map(|link| link.path.clone()).filter(|path| path.is_dir()).collect()
    }

    /// The further ways to each dispatch that has any.
    pub(super) fn other_paths(&self) -> HashMap<PathBuf, Vec<PathBuf>> {
        let mut ways_to: HashMap<&Path, Vec<&Path>> = HashMap::new();
        for folder in &self.reached_again {
            ways_to.entry(&folder.real).or_default().push(&folder.path);
        }

        let mut other_paths: HashMap<PathBuf, Vec<PathBuf>> = HashMap::new();
        for dispatch in &self.dispatches {
            for folder in dispatch.real.ancestors() {
                let Some(ways) = ways_to.get(folder) else { continue };
                let below = dispatch.real.strip_prefix(folder).expect("a path starts with its ancestors");
                other_paths.entry(dispatch.path.clone()).or_default().extend(ways.iter().map(|way| way.join(below)));
            }
        }
        other_paths
    }

    pub(super) fn loops_that_hide_dispatches(&self) -> Vec<PathBuf> {
        let mut hiding = Vec::new();
        let mut tried = HashSet::new();
        for link in &self.loops {
            if self.entered.contains_key(&link.real) || !tried.insert(&link.real) {
                continue;
            }
            let mut beyond = Self { entered: self.entered.clone(), ..Self::default() };
            beyond.descend(link);
            if !beyond.dispatches.is_empty() {
                hiding.push(link.path.clone());
            }
        }
        hiding
    }
}

fn folder_meant_by(path: &Path) -> Result<Reached> {
    let folder = match path.parent() {
        Some(parent) if path.ends_with(MANIFEST) && path.is_file() => Path::new(".").join(parent),
        _ => path.to_owned(),
    };
    let real = match real_path(&folder) {
        Ok(real) => real,
        Err(error) if path.is_symlink() => return Err(leads_nowhere(path, &error)),
        Err(error) => return Err(Error::new(path, error)),
    };
    if !real.is_dir() {
        return Err(Error::new(path, "is not a folder; name a capture's folder, or a folder above it"));
    }
    Ok(Reached { path: folder, real })
}

fn unreadable(error: &walkdir::Error, root: &Path) -> Error {
    let cause = error.io_error().map_or(error.to_string(), io::Error::to_string);
    let advice = "make it readable, or name the folders beside it";
    Error::new(error.path().unwrap_or(root), format!("cannot be searched for captures: {cause}\n{advice}"))
}

fn leads_nowhere(link: &Path, error: &io::Error) -> Error {
    let target = link.read_link().unwrap_or_default();
    let advice = "it may stand for captures; bring back its target, or name the folders beside it";
    Error::new(link, format!("is a link to {}, which cannot be reached: {error}\n{advice}", target.display()))
}

/// A path with each number padded, so that `Enqueue_9` comes before `Enqueue_10`.
fn natural_key(path: &Path) -> Vec<u8> {
    const DIGITS: usize = 20;
    let bytes = path.as_os_str().as_encoded_bytes();
    let mut key = Vec::new();
    for run in bytes.chunk_by(|left, right| left.is_ascii_digit() == right.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            key.extend(std::iter::repeat_n(b'0', DIGITS.saturating_sub(run.len())));
        }
        key.extend(run);
    }
    key
}
