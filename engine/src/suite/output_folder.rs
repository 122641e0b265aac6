//! The folder that new captures go to.

use crate::basics::error::{Error, Result};
use clreplay_format::{Capture, discover, intel, remove_capture};
use std::collections::BTreeSet;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

/// A file which says that the dumps beside it were made at clreplay's request, so `--force` may remove them.
const INTEL_MARK: &str = ".clreplay-intel-dumps";

/// What to do with a folder that is not empty.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum IfNotEmpty {
    Refuse,
    /// Refuse, and mention `--force`.
    SuggestForce,
    ReplaceCaptures,
}

impl IfNotEmpty {
    pub(crate) fn with_force(force: bool) -> Self {
        if force { Self::ReplaceCaptures } else { Self::SuggestForce }
    }
}

pub(crate) struct OutputFolder {
    path: PathBuf,
    /// The folders that were made for it, innermost first.
    made: Vec<PathBuf>,
    /// The dispatches that were there before, and still are.
    earlier: BTreeSet<PathBuf>,
    /// Whether those are yet to be replaced; see [`Self::make_room`].
    must_make_room: bool,
}

impl OutputFolder {
    /// The named folder, or else a fresh numbered one under `captures/`.
    pub(crate) fn prepare(named: Option<&Path>, if_not_empty: IfNotEmpty) -> Result<Self> {
        let Some(path) = named else { return Self::numbered() };
        let mut folder = Self::empty(path.into(), missing_folders(path));
        fs::create_dir_all(path).map_err(Error::at(path))?;

        let mut entries = fs::read_dir(path).map_err(Error::at(path))?.flatten();
        if entries.all(|entry| belongs_to_another_rank(&entry.path())) {
            return Ok(folder);
        }
        let advice = match if_not_empty {
            IfNotEmpty::Refuse => "choose another folder",
            IfNotEmpty::SuggestForce => "choose another folder, or add --force to replace its captures",
            IfNotEmpty::ReplaceCaptures => {
                folder.earlier = folder.new_dispatches()?.into_iter().collect();
                folder.must_make_room = true;
                return Ok(folder);
            }
        };
        Err(Error::file(path, format!("is not empty\n{advice}")))
    }

    fn empty(path: PathBuf, made: Vec<PathBuf>) -> Self {
        Self { path, made, earlier: BTreeSet::new(), must_make_room: false }
    }

    fn numbered() -> Result<Self> {
        let root = Path::new("captures");
        let mut made = missing_folders(root);
        let path = create_numbered(root).map_err(Error::at(root))?;
        made.insert(0, path.clone());
        Ok(Self::empty(path, made))
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn absolute(&self) -> Result<PathBuf> {
        self.path.canonicalize().map_err(Error::at(&self.path))
    }

    /// Removes the earlier captures. Call it only for the first new one, so that a mistyped command costs nothing.
    pub(crate) fn make_room(&mut self) -> Result<()> {
        if !self.must_make_room {
            return Ok(());
        }
        self.must_make_room = false;
        let removed = self.remove_earlier();

        let left = self.all_dispatches()?;
        let left = BTreeSet::from_iter(left);
        self.earlier.retain(|old| left.contains(old));
        removed
    }

    fn remove_earlier(&self) -> Result<()> {
        let dumps_are_ours = fs::remove_file(self.path.join(INTEL_MARK)).is_ok();
        for old in &self.earlier {
            log::debug!("removing the earlier capture {}", old.display());
            remove_capture(old)?;
            if dumps_are_ours && old.parent() == Some(&self.path.join("Replay")) {
                intel::remove(old);
            }
            remove_while_empty(old.ancestors().skip(1).take_while(|parent| *parent != self.path));
        }
        Ok(())
    }

    /// Whether captures that were to be replaced are still there.
    pub(crate) fn keeps_earlier_captures(&self) -> bool {
        self.must_make_room && !self.earlier.is_empty()
    }

    fn all_dispatches(&self) -> Result<Vec<PathBuf>> {
        Ok(discover(std::slice::from_ref(&self.path))?.folders)
    }

    /// The dispatches that this run has added.
    pub(crate) fn new_dispatches(&self) -> Result<Vec<PathBuf>> {
        let mut found = self.all_dispatches()?;
        found.retain(|folder| !self.earlier.contains(folder) && !belongs_to_another_rank(folder));
        Ok(found)
    }

    /// Readies the folder for Intel's layer, which writes over whatever dumps it finds.
    pub(crate) fn claim_for_intel(&mut self) -> Result<()> {
        self.make_room()?;
        for folder in &self.earlier {
            let is_our_format = Capture::open_manifest(folder).is_ok_and(|capture| !capture.intel_layout);
            if !is_our_format {
                return Err(Error::file(folder, "is a dump that clreplay did not make\nchoose another folder"));
            }
        }
        let mark = self.path.join(INTEL_MARK);
        fs::write(&mark, "clreplay had Intel's Intercept Layer write the dumps in Replay/.\n").map_err(Error::at(&mark))
    }
}

impl Drop for OutputFolder {
    /// A run that captured nothing leaves nothing behind.
    fn drop(&mut self) {
        remove_while_empty(self.made.iter().map(PathBuf::as_path));
    }
}

/// The folder and those above it that do not exist yet, innermost first.
fn missing_folders(path: &Path) -> Vec<PathBuf> {
    let missing = path.ancestors().take_while(|folder| !folder.as_os_str().is_empty() && !folder.exists());
    missing.map(PathBuf::from).collect()
}

fn remove_while_empty<'a>(folders: impl Iterator<Item = &'a Path>) {
    for folder in folders {
        if fs::remove_dir(folder).is_err() {
            return;
        }
    }
}

fn create_numbered(root: &Path) -> io::Result<PathBuf> {
    fs::create_dir_all(root)?;
    let taken = fs::read_dir(root)?.flatten().filter_map(|entry| entry.file_name().to_str()?.parse::<u32>().ok());
    let mut number = u64::from(taken.max().unwrap_or(0));
    loop {
        number += 1;
        let path = root.join(format!("{number:03}"));
        match fs::create_dir(&path) {
            Ok(()) => return Ok(path),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            Err(error) => return Err(error),
        }
    }
}

/// Under `mpirun clreplay capture`, each rank has a launcher of its own, and all share the folder.
fn belongs_to_another_rank(dispatch: &Path) -> bool {
    match (rank_in_name(dispatch), clreplay_protocol::rank()) {
        (Some(theirs), Some(ours)) => theirs != ours,
        _ => false,
    }
}

fn rank_in_name(dispatch: &Path) -> Option<u64> {
    let name = dispatch.file_name()?.to_str()?;
    let (digits, _) = name.strip_prefix("rank")?.split_once('-')?;
    digits.parse().ok()
}
