//! Outlives Ctrl-C. The console gives that to each of its processes, so there is nothing to pass on.

use std::process::{self, Child, Command, ExitStatus};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::Duration;
use std::{io, thread};
use windows_sys::Win32::Foundation::STATUS_CONTROL_C_EXIT;
use windows_sys::Win32::System::Console::{CTRL_BREAK_EVENT, CTRL_C_EVENT, SetConsoleCtrlHandler};
use windows_sys::core::BOOL;

/// Whether the console has asked this process to end. The child's end resets it.
static INTERRUPTED: AtomicBool = AtomicBool::new(false);
static RELAYS: AtomicUsize = AtomicUsize::new(0);

/// How the application's first process ended.
#[derive(Debug, Clone, Copy)]
pub struct Exit {
    pub status: ExitStatus,
    was_signalled: bool,
}

impl Exit {
    /// Whether this process got Ctrl-C while the application ran, whatever that made of it.
    pub fn was_signalled(&self) -> bool {
        self.was_signalled
    }

    /// Whether the application died of a Ctrl-C that this process got too.
    pub fn is_interrupted(&self) -> bool {
        self.was_signalled && self.status.code() == Some(STATUS_CONTROL_C_EXIT)
    }

    /// Ends this process as Ctrl-C does, if that has ended the application. A shell tells by the status.
    pub fn pass_on_interruption(&self) {
        if self.is_interrupted() {
            process::exit(STATUS_CONTROL_C_EXIT);
        }
    }
}

/// While one lives, Ctrl-C does not end this process. One that the child of [`Self::run`] cannot have got takes effect
/// when the relay is dropped.
pub(crate) struct SignalRelay {
    signalled_during_the_run: bool,
}

impl SignalRelay {
    pub(crate) fn new() -> io::Result<Self> {
        // SAFETY: it has no conditions.
        if unsafe { SetConsoleCtrlHandler(Some(note_interruption), 1) } == 0 {
            return Err(io::Error::last_os_error());
        }
        RELAYS.fetch_add(1, SeqCst);
        Ok(Self { signalled_during_the_run: false })
    }

    /// Runs a command to its end, and calls `started` once it exists. If that fails, the command is ended.
    pub(crate) fn run(
        &mut self,
        command: &mut Command,
        started: impl FnOnce(&Child) -> io::Result<()>,
    ) -> io::Result<Exit> {
        let mut child = command.spawn()?;
        let came_too_early = INTERRUPTED.load(SeqCst);
        let start = if came_too_early { Err(io::ErrorKind::Interrupted.into()) } else { started(&child) };
        if start.is_err() {
            let _ = child.kill();
        }
        let status = child.wait()?;
        start?;

        wait_for_our_own_interruption(status);
        self.signalled_during_the_run = INTERRUPTED.swap(false, SeqCst);
        Ok(Exit { status, was_signalled: self.signalled_during_the_run })
    }

    pub(crate) fn was_signalled(&self) -> bool {
        self.signalled_during_the_run || INTERRUPTED.load(SeqCst)
    }
}

impl Drop for SignalRelay {
    fn drop(&mut self) {
        // SAFETY: it has no conditions.
        unsafe { SetConsoleCtrlHandler(Some(note_interruption), 0) };
        RELAYS.fetch_sub(1, SeqCst);
        if INTERRUPTED.load(SeqCst) {
            process::exit(STATUS_CONTROL_C_EXIT);
        }
    }
}

/// The console tells its processes one by one, so the child may be gone before it is our turn. Even its success
/// may be an answer to Ctrl-C, and must not pass for a full run.
fn wait_for_our_own_interruption(status: ExitStatus) {
    let most_pauses = if status.code() == Some(STATUS_CONTROL_C_EXIT) { 20 } else { 5 };
    for _ in 0..most_pauses {
        if !INTERRUPTED.load(SeqCst) {
            thread::sleep(Duration::from_millis(10));
        }
    }
}

extern "system" fn note_interruption(event: u32) -> BOOL {
    INTERRUPTED.store(true, SeqCst);
    // When the console is closed, the process ends as soon as this returns.
    let is_a_key = event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
    while !is_a_key && RELAYS.load(SeqCst) > 0 {
        thread::sleep(Duration::from_millis(10));
    }
    1
}
