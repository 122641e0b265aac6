//! The folder that captures go to.

use crate::exit::{Result, at, bad_input};
use clreplay_format::{Capture, discover, intel, remove_capture, session};
use std::collections::BTreeSet;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

/// Says that the dumps in this folder were made at clreplay's request, so `--force` may remove them.
const INTEL_MARK: &str = ".clreplay-intel-dumps";

pub struct OutputFolder {
    pub path: PathBuf,
    /// The folders that were made for it, innermost first.
    made: Vec<PathBuf>,
    /// The dispatches that were there before, and still are.
    foreign: BTreeSet<PathBuf>,
    /// Those are yet to be replaced; see [`Self::make_room`].
    replaces: bool,
}

/// Under `mpirun clreplay capture`, each rank has a launcher of its own, and all share the folder.
fn belongs_to_another_rank(path: &Path) -> bool {
    let rank_of = |name: &str| name.strip_prefix("rank")?.split_once('-')?.0.parse::<u64>().ok();
    let theirs = path.file_name().and_then(|name| rank_of(name.to_str()?));
    theirs.zip(session::rank()).is_some_and(|(theirs, ours)| theirs != ours)
}

impl OutputFolder {
    /// A fresh numbered folder under `captures/`, or the named one, which must be empty unless `force` is true.
    /// It is None for a command without that flag.
    pub fn prepare(named: Option<&Path>, force: Option<bool>) -> Result<Self> {
        let missing = |path: &Path| {
            path.ancestors().take_while(|up| !up.as_os_str().is_empty() && !up.exists()).map(PathBuf::from).collect()
        };
        let empty = |path, made| Self { path, made, foreign: BTreeSet::new(), replaces: false };
        let Some(path) = named else {
            let root = Path::new("captures");
            let made: Vec<_> = missing(root);
            let path = Self::numbered(root).map_err(at(root))?;
            return Ok(empty(path.clone(), [vec![path], made].concat()));
        };
        let mut folder = empty(path.into(), missing(path));
        fs::create_dir_all(path).map_err(at(path))?;
        if fs::read_dir(path).map_err(at(path))?.flatten().all(|entry| belongs_to_another_rank(&entry.path())) {
            return Ok(folder);
        }
        if force != Some(true) {
            let or = if force.is_some() { ", or add --force to replace its captures" } else { "" };
            return Err(bad_input(format_args!("{}: is not empty\nchoose another folder{or}", path.display())));
        }
        (folder.foreign, folder.replaces) = (folder.dispatches()?.into_iter().collect(), true);
        Ok(folder)
    }

    /// Removes the earlier captures. It waits for the first new one, so that a mistyped command costs nothing.
    pub fn make_room(&mut self) -> Result<()> {
        if !std::mem::take(&mut self.replaces) {
            return Ok(());
        }
        let path = &self.path;
        let dumps_are_ours = fs::remove_file(path.join(INTEL_MARK)).is_ok();
        let removed = self.foreign.iter().try_for_each(|old| {
            remove_capture(old)?;
            if dumps_are_ours && old.parent() == Some(&path.join("Replay")) {
                intel::remove(old);
            }
            let _ = old.ancestors().skip(1).take_while(|parent| parent != path).try_for_each(fs::remove_dir);
            Ok(())
        });
        let left = BTreeSet::from_iter(discover(std::slice::from_ref(path))?.folders);
        self.foreign.retain(|old| left.contains(old));
        removed
    }

    /// Whether captures that were to be replaced are still there.
    pub fn keeps_earlier_captures(&self) -> bool {
        self.replaces && !self.foreign.is_empty()
    }

    fn numbered(root: &Path) -> std::io::Result<PathBuf> {
        fs::create_dir_all(root)?;
        let taken =
            fs::read_dir(root)?.flatten().filter_map(|entry| entry.file_name().to_str()?.parse::<u32>().ok()).max();
        let mut number = u64::from(taken.unwrap_or(0));
        loop {
            number += 1;
            let path = root.join(format!("{number:03}"));
            match fs::create_dir(&path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                made => return made.map(|()| path),
            }
        }
    }

    pub fn absolute(&self) -> Result<PathBuf> {
        self.path.canonicalize().map_err(at(&self.path))
    }

    /// The dispatches that this run has added.
    pub fn dispatches(&self) -> Result<Vec<PathBuf>> {
        let mut found = discover(std::slice::from_ref(&self.path))?.folders;
        found.retain(|folder| !self.foreign.contains(folder) && !belongs_to_another_rank(folder));
        Ok(found)
    }

    /// Intel's layer writes over whatever dumps it finds.
    pub fn claim_for_intel(&mut self) -> Result<()> {
        self.make_room()?;
        if let Some(dump) =
            self.foreign.iter().find(|folder| Capture::open_manifest(folder).map_or(true, |old| old.intel_layout))
        {
            return Err(bad_input(format_args!(
                "{}: is a dump that clreplay did not make\nchoose another folder",
                dump.display()
            )));
        }
        let mark = self.path.join(INTEL_MARK);
        fs::write(&mark, "clreplay had Intel's Intercept Layer write the dumps in Replay/.\n").map_err(at(&mark))
    }
}

impl Drop for OutputFolder {
    /// A run that captured nothing leaves nothing behind.
    fn drop(&mut self) {
        let _ = self.made.iter().try_for_each(fs::remove_dir);
    }
}
