//! Captures that stay on disk for only as long as something may need them.

use crate::panics::lock;
use crate::recording::recorder::with_recorder;
use clreplay_protocol::Event;
use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::{fs, process};

/// The memory of all the dispatches that a process keeps, counted before it is compressed or shared.
const ROOM: u64 = 16 << 30;
/// Each capture costs some seconds to check, however small it is, so it counts as no less than this.
const LEAST_SIZE: u64 = ROOM / 2048;
const MOST_RECENT: usize = 32;
const ROOM_FOR_RECENT: u64 = 2 << 30;

static USED: AtomicU64 = AtomicU64::new(0);
static KEPT: Mutex<Vec<Arc<Held>>> = Mutex::new(Vec::new());
static RECENT: Mutex<VecDeque<Arc<Held>>> = Mutex::new(VecDeque::new());

/// Whether another capture can be kept.
pub fn has_room() -> bool {
    USED.load(SeqCst) < ROOM
}

/// A capture, which is removed on drop. One that is kept is never dropped.
pub struct Held {
    folder: PathBuf,
    size: u64,
    /// A forked child leaves its parent's captures alone.
    process: u32,
    is_kept: AtomicBool,
}

impl Held {
    pub fn new(folder: PathBuf, size: u64) -> Arc<Self> {
        Arc::new(Self { folder, size, process: process::id(), is_kept: AtomicBool::new(false) })
    }

    pub fn name(&self) -> String {
        self.folder.file_name().unwrap_or_default().to_string_lossy().into()
    }

    pub fn keep(self: &Arc<Self>) {
        if !self.is_kept.swap(true, SeqCst) {
            USED.fetch_add(self.size.max(LEAST_SIZE), SeqCst);
            lock(&KEPT).push(Arc::clone(self));
        }
    }

    /// Holds it while the next few dispatches run, in case that a later command races with it.
    pub fn hold_for_a_while(self: Arc<Self>) {
        let mut recent = lock(&RECENT);
        recent.push_back(self);
        while recent.len() > MOST_RECENT || (recent.len() > 1 && size_of_all(&recent) > ROOM_FOR_RECENT) {
            recent.pop_front();
        }
    }
}

fn size_of_all(captures: &VecDeque<Arc<Held>>) -> u64 {
    captures.iter().map(|held| held.size).sum()
}

impl Drop for Held {
    fn drop(&mut self) {
        if self.process == process::id() {
            // The launcher hears first, so that it never looks for a capture that is half gone.
            with_recorder(|recorder| recorder.send(&Event::Discarded { folder: self.name() }));
            let _ = fs::remove_dir_all(&self.folder);
        }
    }
}
