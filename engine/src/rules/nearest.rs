//! Finds the `clreplay.toml` that applies to a capture, by whichever way that was reached.

use crate::basics::error::{Error, Result};
use clreplay_format::os::real_path;
use std::collections::HashMap;
use std::fs;
use std::path::{Component, Path, PathBuf};

const FILE_NAME: &str = "clreplay.toml";

/// The files above one capture. Each path is relative to the working folder if it lies below that.
pub(super) struct Nearest {
    pub applies: PathBuf,
    /// The files above the targets of links, which give way to it.
    pub shadowed: Vec<PathBuf>,
}

pub(super) struct ConfigFinder {
    real_working_folder: PathBuf,
    /// The working folder by the way that the user took to it.
    working_folder: PathBuf,
    /// The real path of the nearest file in or above each folder that has been looked at.
    known: HashMap<PathBuf, Option<PathBuf>>,
}

impl ConfigFinder {
    pub(super) fn new() -> Self {
        let real = std::env::current_dir().unwrap_or_default();
        let from_shell = std::env::var_os("PWD").map(PathBuf::from);
        let from_shell = from_shell.filter(|path| path.is_absolute() && is_same_folder(path, &real));
        Self { working_folder: from_shell.unwrap_or(real.clone()), real_working_folder: real, known: HashMap::new() }
    }

    /// The nearest file above the path as it was typed, or else above where the links on that path lead.
    /// `other_paths` are further ways that lead to the same capture.
    pub(super) fn find(&mut self, capture: &Path, other_paths: &[PathBuf]) -> Result<Option<Nearest>> {
        if !capture.exists() {
            return Ok(None);
        }
        let mut ways = vec![self.absolute_as_typed(capture)];
        ways.extend(other_paths.iter().map(|path| self.absolute_as_typed(path)));

        let typed = self.nearest_to_each(ways.iter().cloned())?;
        if let Some((first, others)) = typed.split_first()
            && let Some(rival) = others.iter().find(|other| !is_further_out(other, first))
        {
            return Err(two_files(capture, &self.shortened(first), &self.shortened(rival)));
        }

        let targets = ways.iter().flat_map(|way| link_targets(way));
        let mut behind_links = self.nearest_to_each(targets)?;
        let Some(applies) = typed.first().or(behind_links.first()).cloned() else { return Ok(None) };

        behind_links.retain(|file| *file != applies && !is_further_out(file, &applies));
        let shadowed = behind_links.iter().map(|file| self.shortened(file)).collect();
        Ok(Some(Nearest { applies: self.shortened(&applies), shadowed }))
    }

    /// The path without `..`, and still through the links that the user went through.
    fn absolute_as_typed(&self, path: &Path) -> PathBuf {
        let joined = self.working_folder.join(path);
        let by_name = without_dots(&joined, |folder| folder.parent().map(Path::to_owned));
        if is_same_folder(&by_name, &joined) {
            return by_name;
        }
        without_dots(&joined, parent_on_disk)
    }

    /// The different files that are nearest to some folders.
    fn nearest_to_each(&mut self, folders: impl Iterator<Item = PathBuf>) -> Result<Vec<PathBuf>> {
        let mut files = Vec::new();
        for folder in folders {
            if let Some(file) = self.nearest_to(&folder)?
                && !files.contains(&file)
            {
                files.push(file);
            }
        }
        Ok(files)
    }

    fn nearest_to(&mut self, folder: &Path) -> Result<Option<PathBuf>> {
        if let Some(known) = self.known.get(folder) {
            return Ok(known.clone());
        }
        let mut file = file_in(folder)?;
        if file.is_none()
            && let Some(parent) = folder.parent()
        {
            file = self.nearest_to(parent)?;
        }
        self.known.insert(folder.into(), file.clone());
        Ok(file)
    }

    fn shortened(&self, file: &Path) -> PathBuf {
        file.strip_prefix(&self.real_working_folder).unwrap_or(file).into()
    }
}

fn is_same_folder(one: &Path, other: &Path) -> bool {
    matches!((real_path(one), real_path(other)), (Ok(one), Ok(other)) if one == other)
}

/// Whether a file's folder holds that of another, which is then the nearer one.
fn is_further_out(file: &Path, other: &Path) -> bool {
    file.parent().is_some_and(|folder| other.starts_with(folder))
}

fn without_dots(path: &Path, parent_of: impl Fn(&Path) -> Option<PathBuf>) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        if component != Component::ParentDir {
            plain.push(component);
        } else if let Some(parent) = parent_of(&plain) {
            plain = parent;
        }
    }
    plain
}

/// Where the system goes for `..`: from a link, that is the folder above its target.
fn parent_on_disk(folder: &Path) -> Option<PathBuf> {
    if folder.is_symlink() {
        return real_path(folder.join("..")).ok();
    }
    folder.parent().map(Path::to_owned)
}

/// Where each link on a path leads, the last link first.
fn link_targets(path: &Path) -> impl Iterator<Item = PathBuf> {
    path.ancestors().filter(|folder| folder.is_symlink()).filter_map(|link| real_path(link).ok())
}

/// The real path of a folder's own file. One that is a broken link counts, so that reading it fails.
fn file_in(folder: &Path) -> Result<Option<PathBuf>> {
    if folder.join(FILE_NAME).symlink_metadata().is_ok() {
        return Ok(Some(real_path(folder).map_err(Error::at(folder))?.join(FILE_NAME)));
    }

    // A folder that may be entered but not listed is common above a home folder.
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    for entry in entries {
        if is_misspelt(&entry.file_name().to_string_lossy()) {
            let cause = format!("is not read, since its name is not `{FILE_NAME}`");
            return Err(Error::file(
                &entry.path(),
                format!("{cause}\nrename it, or choose with --config or --no-config"),
            ));
        }
    }
    Ok(None)
}

/// Whether a name was meant to be the file's. A backup, or one that is set aside for `--config`, was not.
fn is_misspelt(name: &str) -> bool {
    let name = name.trim().to_lowercase();
    let name = name.strip_prefix('.').unwrap_or(&name);
    let name = name.strip_suffix(".txt").unwrap_or(name);

    let is_marked = name.starts_with(['_', '-']) || name.contains(|c: char| c.is_ascii_digit() || "~#".contains(c));
    let has_other_ending = ["clreplay.yml", "clreplay.yaml", "clreplay.toml.toml"].contains(&name);
    has_other_ending || (!is_marked && strsim::damerau_levenshtein(name, FILE_NAME) <= 1)
}

fn two_files(capture: &Path, one: &Path, other: &Path) -> Error {
    let cause = format!("is reached under both {} and {}", one.display(), other.display());
    Error::file(capture, format!("{cause}\nname one of its paths at a time, or choose with --config"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slips_in_the_name_are_recognized() {
        for name in ["CLReplay.TOML", ".clreplay.toml", "clreplay.toml.txt", "cl-replay.toml", "clreplay.tml"] {
            assert!(is_misspelt(name), "{name}");
        }
    }

    #[test]
    fn backups_reports_and_other_configurations_are_no_slips() {
        let backups = ["clreplay.toml~", "clreplay.toml.bak", "._clreplay.toml", ".#clreplay.toml", "_clreplay.toml"];
        let others = ["clreplay", "clreplay.html", "clreplay.xml", "clreplay2.toml", "clreplay-ci.toml", "Cargo.toml"];
        for name in backups.into_iter().chain(others) {
            assert!(!is_misspelt(name), "{name}");
        }
    }
}
