//! This process's part in a session, and what happens when the layer itself fails.

use crate::registry::lock;
use crate::selection::Selector;
use clreplay_format::{Store, os};
use clreplay_protocol::{Counter, Event, Session, Settings};
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

pub const SIZE_LIMIT: &str = "--max-size is reached";

pub struct Recorder {
    pub settings: Settings,
    /// None in a profile.
    pub output: Option<PathBuf>,
    pub selector: Selector,
    pub store: Store,
    session: Session,
    stopped: AtomicBool,
    has_room: AtomicBool,
    /// The label, and the process that it belongs to: a forked child needs its own.
    process: Mutex<Option<(u32, String)>>,
}

static RECORDER: OnceLock<Option<Recorder>> = OnceLock::new();

/// Joins the launcher's session. False if there is none, and the layer should stay out of the way.
pub fn start() -> bool {
    let join = || {
        // This library has a standard library of its own, so the application's panics are not affected.
        panic::set_hook(Box::new(|panic| {
            RECORDER.get().into_iter().flatten().for_each(|recorder| recorder.fail(panic))
        }));
        let (session, settings) = Session::join()?;
        session.send(&Event::Attached).ok()?;
        Recorder::new(session, settings)
    };
    RECORDER.get_or_init(|| panic::catch_unwind(join).ok().flatten()).is_some()
}

/// Runs the layer's own work, so that a panic costs the capture and never the application.
pub fn guard<R>(work: impl FnOnce(&'static Recorder) -> R) -> Option<R> {
    let recorder = RECORDER.get()?.as_ref()?;
    panic::catch_unwind(AssertUnwindSafe(|| work(recorder))).ok()
}

impl Recorder {
    fn new(session: Session, settings: Settings) -> Option<Self> {
        let ledger = session.clone();
        let store = settings.max_size.map_or_else(Store::default, |limit| {
            Store::with_budget(Box::new(move |bytes| match ledger.add(Counter::Bytes, bytes) {
                Ok(used) if used + bytes <= limit => Ok(()),
                Ok(_) => Err(SIZE_LIMIT.into()),
                Err(error) => Err(error.to_string()),
            }))
        });
        Some(Self {
            output: settings.output.as_deref().map(os::path_from_bytes),
            selector: Selector::new(settings.selection.clone())?,
            stopped: AtomicBool::new(false),
            has_room: AtomicBool::new(false),
            process: Mutex::new(None),
            store,
            session,
            settings,
        })
    }

    pub fn send(&self, event: &Event) {
        // The launcher is gone, and nobody would hear of what became of further captures.
        if self.session.send(event).is_err() && !matches!(event, Event::Failed { .. }) {
            self.fail("a message to clreplay could not be sent");
        }
    }

    /// Ends the recording. The application runs on, and the launcher reports the cause.
    pub fn fail(&self, cause: impl std::fmt::Display) {
        self.stop();
        self.send(&Event::Failed { cause: format!("{:.2000}", cause.to_string()) });
    }

    pub fn stop(&self) {
        self.stopped.store(true, Relaxed);
    }

    pub fn is_capturing(&self) -> bool {
        self.output.is_some() && !self.stopped.load(Relaxed)
    }

    pub fn is_profiling(&self) -> bool {
        self.output.is_none()
    }

    /// Call this before writing a capture.
    pub fn wait_for_room(&self) {
        if !self.has_room.load(Relaxed) {
            // If the launcher has gone, the next message finds that out.
            let _ = self.session.wait_for_room();
            self.has_room.store(true, Relaxed);
        }
    }

    /// Its MPI rank if it has one, since that is the same in every run; else the order of its first capture.
    pub fn process_label(&self) -> String {
        let mut process = lock(&self.process);
        process.take_if(|(id, _)| *id != std::process::id());
        let label = || match (clreplay_protocol::rank(), self.session.add(Counter::Processes, 1)) {
            (Some(rank), _) => format!("rank{rank}"),
            (_, Ok(0)) => String::new(),
            (_, Ok(index)) => format!("p{index}"),
            (_, Err(_)) => format!("pid{}", std::process::id()),
        };
        process.get_or_insert_with(|| (std::process::id(), label())).1.clone()
    }
}
