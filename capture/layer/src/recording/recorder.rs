//! This process's part in a session, and what happens when the layer itself fails.

use super::budget::SizeBudget;
use crate::error::LayerError;
use crate::log::{self, LONGEST_TEXT, debug};
use crate::origins::Origins;
use crate::os::shared_page;
use crate::panics::{catch_panic, lock};
use crate::selection::numbering::NUMBERING;
use crate::selection::selector::Selector;
use clreplay_format::{Store, os};
use clreplay_protocol::{Board, Counter, Event, Extras, Interest, Moment, Observation, Session, Settings};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};
use std::{fmt, io, panic, process};

static RECORDER: OnceLock<Option<Recorder>> = OnceLock::new();

/// What this process is asked to record, and its connection to the launcher.
pub struct Recorder {
    pub settings: Settings,
    pub extras: Extras,
    /// The folder for the captures. A profile has none, and a list need not.
    pub output: Option<PathBuf>,
    pub selector: Selector,
    pub store: Store,
    pub origins: Origins,
    budget: Option<Arc<SizeBudget>>,
    pub session: Session,
    stopped: AtomicBool,
    failed: AtomicBool,
    board: Board,
    label: Mutex<Option<ProcessLabel>>,
}

/// What tells one process's captures from another's.
struct ProcessLabel {
    /// The process that it belongs to. A forked child needs its own.
    process: u32,
    text: String,
}

/// Joins the launcher's session, and says whether there is one. Without it, the layer should stay out of the way.
pub fn start() -> bool {
    RECORDER.get_or_init(|| catch_panic(join_session).flatten()).is_some()
}

fn join_session() -> Option<Recorder> {
    // This library has a standard library of its own, so the application's panics are not affected.
    panic::set_hook(Box::new(|panic| {
        // The thread may hold any lock, so this stays out of the log.
        if let Some(recorder) = current() {
            recorder.stop_and_report(panic);
        }
    }));

    let (session, board) = shared_page::session()?;
    if board.is_closed() {
        return None;
    }
    let (settings, extras) =
        attach(&session).inspect_err(|error| board.raise_alarm(&unreachable_because(error))).ok()?;
    log::start(&session);
    Recorder::new(session, board, settings, extras)
}

fn attach(session: &Session) -> io::Result<(Settings, Extras)> {
    let settings = session.settings()?;
    let extras = session.extras()?;
    session.introduce_this_process()?;
    session.send(&Event::Attached)?;
    Ok((settings, extras))
}

fn unreachable_because(error: &io::Error) -> String {
    format!("process {} cannot reach clreplay: {error}", process::id())
}

#[inline]
fn current() -> Option<&'static Recorder> {
    RECORDER.get()?.as_ref()
}

/// Runs the layer's own work with the recorder. None if there is no session, or if the work panicked.
pub fn with_recorder<R>(work: impl FnOnce(&'static Recorder) -> R) -> Option<R> {
    let recorder = current()?;
    catch_panic(|| work(recorder))
}

/// Whether the session asks for times instead of captures.
#[inline]
pub fn is_profiling() -> bool {
    current().is_some_and(Recorder::is_profiling)
}

/// Whether the session watches the run for `check`.
#[inline]
pub fn is_checking() -> bool {
    current().is_some_and(|recorder| recorder.extras.checking.is_some())
}

/// The most work-items in a group that the application is to be told of. It holds even after a failure.
pub fn max_group_size() -> Option<usize> {
    let limit = current()?.extras.max_group_size?;
    Some(limit.try_into().unwrap_or(usize::MAX))
}

/// Whether new memory is to start as zeros.
pub fn zero_fills() -> bool {
    current().is_some_and(|recorder| recorder.settings.zero_fill && recorder.is_describing())
}

impl Recorder {
    fn new(session: Session, board: Board, settings: Settings, extras: Extras) -> Option<Self> {
        let budget = settings.max_size.map(|limit| Arc::new(SizeBudget::new(session.clone(), limit)));
        let store = match budget.clone() {
            Some(budget) => Store::with_budget(Box::new(move |bytes| budget.charge(bytes))),
            None => Store::default(),
        };

        Some(Self {
            output: settings.output.as_deref().map(os::path_from_bytes),
            selector: Selector::new(settings.selection.clone(), extras.clone(), &NUMBERING)?,
            origins: Origins::from_environment(),
            stopped: AtomicBool::new(false),
            failed: AtomicBool::new(false),
            board,
            label: Mutex::new(None),
            store,
            budget,
            session,
            settings,
            extras,
        })
    }

    pub fn is_capturing(&self) -> bool {
        self.output.is_some() && self.is_describing()
    }

    pub fn is_listing(&self) -> bool {
        self.extras.listed_repeats.is_some() && self.is_describing()
    }

    /// Whether it still captures or lists dispatches.
    pub fn is_describing(&self) -> bool {
        !self.is_profiling() && !self.stopped.load(Relaxed) && !self.board.is_closed()
    }

    pub fn is_profiling(&self) -> bool {
        self.output.is_none() && self.extras.listed_repeats.is_none()
    }

    /// Whether the layer has failed, so that its records of the application's objects may have gaps.
    pub fn has_failed(&self) -> bool {
        self.failed.load(Relaxed)
    }

    pub fn send(&self, event: &Event) {
        self.fail_unless_sent(self.session.send(event));
    }

    pub fn observe(&self, observation: Observation) {
        self.fail_unless_sent(self.session.observe(observation));
    }

    pub fn tell_interest(&self, folder: String, interest: Option<Interest>) {
        self.fail_unless_sent(self.session.tell_interest(folder, interest));
    }

    fn fail_unless_sent(&self, sent: io::Result<()>) {
        // Nobody would hear of what became of further captures.
        if let Err(error) = sent {
            self.fail(unreachable_because(&error));
        }
    }

    /// Ends the recording. The application runs on, and the launcher reports the cause.
    pub fn fail(&self, cause: impl fmt::Display) {
        self.stop_and_report(&cause);
        debug!("stopped: {cause}");
    }

    /// Ends the recording, since a dispatch of this kernel could not be captured.
    pub fn fail_to_capture(&self, kernel: &str, error: &LayerError) {
        let budget_refused = self.budget.as_ref().is_some_and(|budget| budget.has_refused());
        if budget_refused && matches!(error, LayerError::Store(_)) {
            self.stopped.store(true, Relaxed);
            self.send(&Event::SizeLimitReached);
            debug!("stopped: `{kernel}` does not fit in --max-size");
        } else {
            self.fail(format_args!("cannot capture `{kernel}`: {error}"));
        }
    }

    fn stop_and_report(&self, cause: impl fmt::Display) {
        self.stopped.store(true, Relaxed);
        self.failed.store(true, Relaxed);
        let cause: String = cause.to_string().chars().take(LONGEST_TEXT).collect();
        if self.session.send(&Event::Failed { cause: cause.clone() }).is_err() {
            self.board.raise_alarm(&cause);
        }
    }

    /// This process's MPI rank if it has one, since that is the same in every run; else the order of its first capture.
    pub fn process_label(&self) -> String {
        let mut label = lock(&self.label);
        if let Some(label) = &*label
            && label.process == process::id()
        {
            return label.text.clone();
        }

        let text = self.new_label();
        *label = Some(ProcessLabel { process: process::id(), text: text.clone() });
        text
    }

    /// Where this process is in its run. Only a capture gives it a label.
    pub fn now(&self) -> Moment {
        let label = lock(&self.label);
        let own = label.as_ref().filter(|label| label.process == process::id());
        Moment { process: own.map(|label| label.text.clone()).unwrap_or_default(), dispatch: NUMBERING.next_dispatch() }
    }

    fn new_label(&self) -> String {
        // A forked child has not done so yet. If this fails, so does its next message.
        let _ = self.session.introduce_this_process();

        let position = self.session.add(Counter::Processes, 1);
        if let Some(rank) = clreplay_protocol::rank() {
            return format!("rank{rank}");
        }
        match position {
            Ok(0) => String::new(),
            Ok(position) => format!("p{position}"),
            Err(_) => format!("pid{}", process::id()),
        }
    }
}
