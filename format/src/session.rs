//! What the launcher and the layer say to each other during one run of an application.

use crate::WorkSizes;
use crate::os::{self, Mailbox};
use serde::{Deserialize, Serialize};
use std::fs::{self, File, OpenOptions};
use std::io;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

/// Names the session's private folder. Without it, the layer only forwards calls.
pub const SESSION_VARIABLE: &str = "CLREPLAY_SESSION";
/// A copy of `OPENCL_LAYERS` that no loader writes into.
pub const LAYERS_VARIABLE: &str = "CLREPLAY_LAYERS";
const SETTINGS: &str = "settings.json";
const LEDGER: &str = "ledger";
/// Locked by the launcher until the output folder is ready.
const ROOM: &str = "room";
const LARGEST_MESSAGE: usize = 128 << 10;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Settings {
    /// The absolute path of the output folder, as bytes. None asks for a profile instead of captures.
    pub output: Option<Vec<u8>>,
    pub selection: Selection,
    pub zero_fill: bool,
    pub caches_disabled: bool,
    pub max_size: Option<u64>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Selection {
    pub globs: Vec<String>,
    pub regex: Option<String>,
    pub numbers: Option<RangeInclusive<u64>>,
    /// `numbers` are Intel's, which count transfers too.
    pub intel_numbers: bool,
    pub unique: bool,
    /// For each kernel name.
    pub skip: u64,
    /// For each kernel name. None is no limit.
    pub count: Option<u64>,
}

/// Matches kernel names. With no pattern, it matches all.
#[derive(Debug, Clone, Default)]
pub struct NameFilter {
    globs: Vec<glob::Pattern>,
    regex: Option<regex::Regex>,
}

impl NameFilter {
    pub fn new(globs: &[String], regex: Option<&str>) -> Result<Self, String> {
        let glob =
            |text: &String| glob::Pattern::new(text).map_err(|error| format!("bad pattern `{text}`: {}", error.msg));
        Ok(Self {
            globs: globs.iter().map(glob).collect::<Result<_, _>>()?,
            regex: regex.map(regex::Regex::new).transpose().map_err(|error| error.to_string())?,
        })
    }

    pub fn matches(&self, name: &str) -> bool {
        (self.globs.is_empty() && self.regex.is_none())
            || self.globs.iter().any(|glob| glob.matches(name))
            || self.regex.as_ref().is_some_and(|regex| regex.is_match(name))
    }

    /// The patterns that match none of the names.
    pub fn unmatched(&self, names: &[&str]) -> Vec<&str> {
        let globs = self.globs.iter().filter(|glob| !names.iter().any(|name| glob.matches(name)));
        let regex = self.regex.iter().filter(|regex| !names.iter().any(|name| regex.is_match(name)));
        globs.map(glob::Pattern::as_str).chain(regex.map(regex::Regex::as_str)).collect()
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Event {
    /// The layer is inside a process that uses OpenCL.
    Attached,
    /// The first dispatch of a kernel of this name in a process.
    Ran {
        kernel: String,
    },
    /// A process is about to write its first capture, and waits for [`Listener::grant_room`].
    NeedsRoom,
    /// A dispatch's inputs are on disk.
    Started {
        folder: String,
        kernel: String,
        warnings: Vec<String>,
    },
    /// Its outputs are too.
    Finished {
        folder: String,
    },
    /// It is gone again, because the kernel never ran or the disk had no room.
    Discarded {
        folder: String,
    },
    SizeLimitReached,
    Failed {
        cause: String,
    },
    Timed(Vec<Timing>),
    /// From the launcher itself: nothing more will come.
    End,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Timing {
    pub kernel: String,
    pub program: String,
    pub work: WorkSizes,
    pub dispatch: u64,
    /// None if the device did not say, as for a kernel inside a command buffer.
    pub nanoseconds: Option<u64>,
}

/// A counter that all the processes of a session share.
#[derive(Debug, Clone, Copy)]
pub enum Counter {
    Processes = 0,
    Bytes = 1,
}

/// The private folder through which a launcher and its processes talk.
#[derive(Debug, Clone)]
pub struct Session {
    pub folder: PathBuf,
}

pub struct Listener {
    mailbox: Mailbox,
    room: File,
}

impl Listener {
    /// Lets the processes write their captures, from now on.
    pub fn grant_room(&self) {
        let _ = self.room.unlock();
    }

    /// Ends [`Self::events`] after those that have been sent.
    pub fn end(&self, session: &Session) {
        // The application may have emptied the temporary folder.
        if session.send(&Event::End).is_err() {
            self.mailbox.close();
        }
    }

    /// Every event up to [`Event::End`].
    pub fn events(&self) -> impl Iterator<Item = Event> {
        let mut buffer = vec![0; LARGEST_MESSAGE];
        std::iter::from_fn(move || {
            loop {
                match self.mailbox.receive(&mut buffer).map(|size| (size, serde_json::from_slice(&buffer[..size]))) {
                    Ok((0, _) | (_, Ok(Event::End))) => return None,
                    Ok((_, Ok(event))) => return Some(event),
                    Ok((_, Err(error))) => return Some(Event::Failed { cause: format!("a garbled message: {error}") }),
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                    Err(_) => return None,
                }
            }
        })
    }
}

impl Session {
    pub fn start(folder: &Path, settings: &Settings) -> io::Result<(Self, Listener)> {
        fs::write(folder.join(SETTINGS), serde_json::to_vec(settings)?)?;
        fs::write(folder.join(LEDGER), [0; 16])?;
        let room = File::create(folder.join(ROOM))?;
        // Without locks, a new capture only misses the name of the old one that it replaces.
        let _ = room.lock();
        Ok((Self { folder: folder.to_owned() }, Listener { mailbox: Mailbox::create(folder)?, room }))
    }

    /// The session that this process was started in, if it is still running.
    pub fn join() -> Option<(Self, Settings)> {
        let folder = PathBuf::from(std::env::var_os(SESSION_VARIABLE)?);
        let settings = serde_json::from_slice(&fs::read(folder.join(SETTINGS)).ok()?).ok()?;
        Some((Self { folder }, settings))
    }

    pub fn send(&self, event: &Event) -> io::Result<()> {
        Mailbox::post(&self.folder, &serde_json::to_vec(event)?)
    }

    /// Returns once the launcher has removed the captures that this run replaces, or has ended.
    pub fn wait_for_room(&self) -> io::Result<()> {
        let room = File::open(self.folder.join(ROOM))?;
        self.send(&Event::NeedsRoom)?;
        while room.lock_shared().is_err_and(|error| error.kind() == io::ErrorKind::Interrupted) {}
        Ok(())
    }

    /// Adds to a counter, and returns what it was before.
    pub fn add(&self, counter: Counter, amount: u64) -> io::Result<u64> {
        let ledger = OpenOptions::new().read(true).write(true).open(self.folder.join(LEDGER))?;
        ledger.lock()?;
        let (mut bytes, offset) = ([0; 8], counter as u64 * 8);
        let added = os::read_exact_at(&ledger, &mut bytes, offset)
            .and_then(|()| os::write_all_at(&ledger, &(u64::from_le_bytes(bytes) + amount).to_le_bytes(), offset));
        // Closing is not enough: a child forked meanwhile would keep the lock.
        ledger.unlock()?;
        added.map(|()| u64::from_le_bytes(bytes))
    }
}

/// This process's rank in an MPI or Slurm job.
pub fn rank() -> Option<u64> {
    let variables = ["OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "MV2_COMM_WORLD_RANK", "SLURM_PROCID"];
    variables.iter().find_map(|name| std::env::var(name).ok()?.parse().ok())
}
