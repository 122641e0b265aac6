//! Naming, making and removing folders.

use crate::basics::error::{Error, Result};
use clreplay_format::os::rename;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

/// The folders that were made for a result, innermost first. Those that are empty go again when this is dropped.
pub(super) struct MadeFolders(Vec<PathBuf>);

impl MadeFolders {
    /// Makes a folder and those above it, unless they exist.
    pub(super) fn up_to(path: &Path) -> io::Result<Self> {
        let missing = path.ancestors().take_while(|folder| !folder.as_os_str().is_empty() && !folder.exists());
        let made = Self(missing.map(PathBuf::from).collect());
        fs::create_dir_all(path)?;
        Ok(made)
    }

    /// Makes the next numbered folder under `root`, and returns that too.
    pub(super) fn numbered(root: &Path) -> io::Result<(Self, PathBuf)> {
        let mut made = Self::up_to(root)?;
        let taken = names_in(root).into_iter().filter_map(|name| name.parse::<u32>().ok());
        let first = u64::from(taken.max().unwrap_or(0)) + 1;

        let path = create_first_free((first..).map(|number| root.join(format!("{number:03}"))))?;
        made.0.insert(0, path.clone());
        Ok((made, path))
    }
}

impl Drop for MadeFolders {
    fn drop(&mut self) {
        remove_while_empty(self.0.iter().map(PathBuf::as_path));
    }
}

pub(super) fn create_first_free(paths: impl Iterator<Item = PathBuf>) -> io::Result<PathBuf> {
    for path in paths {
        match fs::create_dir(&path) {
            Ok(()) => return Ok(path),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            Err(error) => return Err(error),
        }
    }
    Err(ErrorKind::AlreadyExists.into())
}

pub(super) fn remove_while_empty<'a>(folders: impl Iterator<Item = &'a Path>) {
    for folder in folders {
        if fs::remove_dir(folder).is_err() {
            return;
        }
    }
}

/// The sorted names in a folder. One that cannot be read has none.
pub(super) fn names_in(folder: &Path) -> Vec<String> {
    let Ok(entries) = fs::read_dir(folder) else { return Vec::new() };
    let mut names: Vec<_> = entries.flatten().map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
    names.sort();
    names
}

pub(super) fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Whether anything has this name, be it a broken link.
pub(super) fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// A dispatch's folder without the `.2`, `.3` and so on that it gets when its name is taken.
pub(super) fn without_suffix(dispatch: &Path) -> PathBuf {
    let is_numbered = dispatch.extension().and_then(|suffix| suffix.to_str()?.parse::<u32>().ok()).is_some();
    if is_numbered { dispatch.with_extension("") } else { dispatch.to_owned() }
}

/// The names that a dispatch's folder may have, the best first. They do not end.
pub(super) fn names_for(dispatch: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let plain = without_suffix(dispatch);
    (1_u64..).map(move |number| if number == 1 { plain.clone() } else { plain.with_extension(number.to_string()) })
}

pub(super) fn move_to_a_free_name(dispatch: &Path, wanted: &Path) -> Result<PathBuf> {
    let target = names_for(wanted).find(|name| !is_taken(name)).expect("the names do not end");
    rename(dispatch, &target).map_err(Error::at(&target))?;
    Ok(target)
}
