//! The folder that captures go to.

use crate::exit::{Result, at, bad_input};
use clreplay_format::{Capture, discover, intel, remove_capture, session};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

/// Says that the dumps in this folder were made at clreplay's request, so `--force` may remove them.
const INTEL_MARK: &str = ".clreplay-intel-dumps";

pub struct OutputFolder {
    pub path: PathBuf,
    /// The folders that were made for it, innermost first.
    made: Vec<PathBuf>,
    /// The dispatches that were there before, and are not ours to remove.
    foreign: Vec<PathBuf>,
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
        let Some(path) = named else {
            let root = Path::new("captures");
            let made: Vec<_> = missing(root);
            let path = Self::numbered(root).map_err(at(root))?;
            return Ok(Self { made: [vec![path.clone()], made].concat(), path, foreign: Vec::new() });
        };
        let mut folder = Self { path: path.into(), made: missing(path), foreign: Vec::new() };
        fs::create_dir_all(path).map_err(at(path))?;
        if fs::read_dir(path).map_err(at(path))?.flatten().all(|entry| belongs_to_another_rank(&entry.path())) {
            return Ok(folder);
        }
        if force != Some(true) {
            let or = if force.is_some() { ", or add --force to replace its captures" } else { "" };
            return Err(bad_input(format_args!("{}: is not empty\nchoose another folder{or}", path.display())));
        }
        let dumps_are_ours = fs::remove_file(path.join(INTEL_MARK)).is_ok();
        for old in folder.dispatches()? {
            remove_capture(&old)?;
            if dumps_are_ours && old.parent() == Some(&path.join("Replay")) {
                intel::remove(&old);
            }
            let _ = old.ancestors().skip(1).take_while(|parent| *parent != path).try_for_each(fs::remove_dir);
        }
        folder.foreign = folder.dispatches()?;
        Ok(folder)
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
    pub fn claim_for_intel(&self) -> Result<()> {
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
