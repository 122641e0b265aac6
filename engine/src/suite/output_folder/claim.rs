//! Keeps two runs from writing into one folder.
//!
//! A run has the folder to itself. Only under `mpirun clreplay capture` do the launchers of one job share it. Each of
//! them keeps a file locked there whose name holds its rank and its job, and which stays with its captures.

use super::paths::names_in;
use crate::basics::error::{Error, Result};
use clreplay_format::os::FolderLock;
use clreplay_protocol::Rank;
use std::collections::BTreeSet;
use std::fs::{self, File, OpenOptions, TryLockError};
use std::path::{Path, PathBuf};

const MARK_PREFIX: &str = ".clreplay-rank";

pub(super) struct Claim {
    _folder: FolderLock,
    share: Option<Share>,
}

/// One rank's part of a folder.
struct Share {
    rank: Rank,
    /// The job, as the names of marks have it.
    job: String,
    mark: PathBuf,
    _locked_mark: File,
    keeps_its_mark: bool,
    /// The marks that other jobs have left, each with its rank.
    other_jobs: Vec<(u64, PathBuf)>,
}

impl Claim {
    pub(super) fn take(folder: &Path, rank: Option<Rank>) -> Result<Self> {
        let mut opened = FolderLock::open(folder).map_err(Error::at(folder))?;
        refuse_if_held(folder, if rank.is_some() { opened.try_lock_shared() } else { opened.try_lock() })?;

        let share = rank.map(|rank| Share::take(folder, rank)).transpose()?;
        Ok(Self { _folder: opened, share })
    }

    /// Whether an entry of the folder may be the work of this very job, and so does not make the folder a used one.
    pub(super) fn expects(&self, name: &str) -> bool {
        if name.starts_with(MARK_PREFIX) {
            return true;
        }
        let (Some(share), Some(number)) = (&self.share, rank_of_capture(name)) else { return false };
        let is_of_another_job = share.other_jobs.iter().any(|(rank, _)| *rank == number);
        share.leaves_to_a_peer(number, &[]) && !is_of_another_job
    }

    /// Whether a capture of this name is for this launcher to count or replace, given its application's ranks.
    pub(super) fn covers(&self, name: &str, ranks: &[Rank]) -> bool {
        let (Some(share), Some(number)) = (&self.share, rank_of_capture(name)) else { return true };
        !share.leaves_to_a_peer(number, ranks)
    }

    /// The ranks whose captures are another job's, and for which no launcher of this job has turned up.
    pub(super) fn ranks_left_by_other_jobs(&self, folder: &Path) -> BTreeSet<u64> {
        let Some(share) = &self.share else { return BTreeSet::new() };
        let has_a_launcher = |number| folder.join(mark_name(number, &share.job)).exists();

        let left = share.other_jobs.iter().filter(|(number, mark)| mark.exists() && !has_a_launcher(*number));
        left.map(|(number, _)| *number).collect()
    }

    /// Records that the captures which this launcher covers are its job's.
    pub(super) fn sign(&mut self, folder: &Path, ranks: &[Rank]) {
        let Some(share) = &mut self.share else {
            for name in names_in(folder).iter().filter(|name| parse_mark(name).is_some()) {
                let _ = fs::remove_file(folder.join(name));
            }
            return;
        };

        for (number, mark) in &share.other_jobs {
            if !share.leaves_to_a_peer(*number, ranks) {
                let _ = fs::remove_file(mark);
            }
        }
        share.keeps_its_mark = !share.rank.job.is_empty() && share.rank.size != Some(1);
    }
}

impl Share {
    fn take(folder: &Path, rank: Rank) -> Result<Self> {
        let job = format!("{:.16}", blake3::hash(rank.job.as_bytes()).to_hex());
        let mark = folder.join(mark_name(rank.number, &job));
        let was_there = mark.exists();
        let locked = OpenOptions::new().read(true).append(true).create(true).open(&mark).map_err(Error::at(&mark))?;
        refuse_if_held(folder, locked.try_lock())?;

        let keeps_its_mark = was_there && !rank.job.is_empty();
        let mut share = Self { rank, job, mark, _locked_mark: locked, keeps_its_mark, other_jobs: Vec::new() };
        for name in names_in(folder) {
            if let Some((number, its_job)) = parse_mark(&name)
                && its_job != share.job
                && let Ok(other) = File::open(folder.join(&name))
            {
                refuse_if_held(folder, other.try_lock_shared())?;
                share.other_jobs.push((number, folder.join(&name)));
            }
        }
        Ok(share)
    }

    /// Whether a rank has a launcher of its own. A batch script has a rank too, and starts all the `ranks` itself.
    fn leaves_to_a_peer(&self, number: u64, ranks: &[Rank]) -> bool {
        let is_ours = number == self.rank.number || ranks.iter().any(|rank| rank.number == number);
        let size = ranks.iter().filter_map(|rank| rank.size).max().or(self.rank.size);
        !is_ours && size.is_none_or(|size| number < size)
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        if !self.keeps_its_mark {
            let _ = fs::remove_file(&self.mark);
        }
    }
}

/// Other failures pass, since some network file systems have no locks.
fn refuse_if_held(folder: &Path, attempt: std::result::Result<(), TryLockError>) -> Result<()> {
    if matches!(attempt, Err(TryLockError::WouldBlock)) {
        return Err(Error::file(folder, "another run of clreplay is writing here\nchoose another folder, or wait"));
    }
    Ok(())
}

fn rank_of_capture(name: &str) -> Option<u64> {
    number_after("rank", name).map(|(number, _)| number)
}

fn mark_name(number: u64, job: &str) -> String {
    format!("{MARK_PREFIX}{number}-{job}")
}

fn parse_mark(name: &str) -> Option<(u64, &str)> {
    number_after(MARK_PREFIX, name)
}

/// The parts of `<prefix><number>-<rest>`.
fn number_after<'a>(prefix: &str, name: &'a str) -> Option<(u64, &'a str)> {
    let (digits, rest) = name.strip_prefix(prefix)?.split_once('-')?;
    Some((digits.parse().ok()?, rest))
}
