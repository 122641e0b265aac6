//! Passes the signals that this process gets on to the application.

use super::inherited;
use super::witness::Witness;
use rustix::process::{Pid, Signal};
use signal_hook::SigId;
use signal_hook::consts::signal::{SIGALRM, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, ExitStatus};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{io, thread};

const RELAYED: [i32; 7] = [SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM];
/// The `si_code` of a signal that a terminal's key caused.
const FROM_THE_KERNEL: i32 = 0x80;
/// Service managers and batch systems signal a job's processes one by one. This is the time that they get for it.
const SENDERS_ROUND: Duration = Duration::from_millis(20);

/// How the application's first process ended.
#[derive(Debug, Clone, Copy)]
pub struct Exit {
    pub status: ExitStatus,
    /// The signal that it died of, if this process got that too.
    interruption: Option<i32>,
    was_signalled: bool,
}

impl Exit {
    /// Whether this process got a signal while the application ran, whatever that made of it.
    pub fn was_signalled(&self) -> bool {
        self.was_signalled
    }

    /// Whether the application died of a signal that this process got too.
    pub fn is_interrupted(&self) -> bool {
        self.interruption.is_some()
    }

    /// Ends this process by the signal that was meant for it and ended the application, if there was one. A shell
    /// takes a command that exits after Ctrl-C to have dealt with it, and goes on with its loop.
    pub fn pass_on_interruption(&self) {
        if let Some(signal) = self.interruption {
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    }
}

/// While one lives, these signals do not end this process. They go to the child of [`Self::run`], also if they come
/// before it has started. One that comes after its end takes effect when the relay is dropped.
pub(crate) struct SignalRelay {
    incoming: SignalsInfo<WithRawSiginfo>,
    /// The last signal that would have ended this process, or 0. The child's end resets it.
    latest: Arc<AtomicUsize>,
    signalled_during_the_run: bool,
    registrations: Vec<SigId>,
}

impl SignalRelay {
    pub(crate) fn new() -> io::Result<Self> {
        let mut defaults = DefaultActions::lock();
        inherited::keep_exit_statuses();
        defaults.take_over()?;

        // Those that are ignored are passed on too, since the application may have given them a handler.
        let incoming = SignalsInfo::new(RELAYED)?;
        let latest = Arc::new(AtomicUsize::new(0));
        let mut registrations = Vec::new();
        for &signal in &defaults.signals {
            registrations.push(signal_hook::flag::register_usize(signal, Arc::clone(&latest), signal as usize)?);
        }
        defaults.suspend();
        Ok(Self { incoming, latest, signalled_during_the_run: false, registrations })
    }

    /// Runs a command to its end, and calls `started` once it runs.
    pub(crate) fn run(
        &mut self,
        command: &mut Command,
        started: impl FnOnce(&Child) -> io::Result<()>,
    ) -> io::Result<Exit> {
        let witness = Witness::of(&RELAYED);
        inherited::pass_on(command, &RELAYED, witness.status());
        let mut child = command.spawn()?;
        started(&child)?;

        let process = Pid::from_child(&child);
        let forwarding = self.incoming.handle();
        let (status, received) = thread::scope(|scope| {
            scope.spawn(|| forward(&mut self.incoming, process, witness));
            let status = child.wait();
            let received = self.latest.swap(0, SeqCst) as i32;
            forwarding.close();
            (status, received)
        });

        let status = status?;
        self.signalled_during_the_run = received != 0;
        let interruption = status.signal().filter(|&signal| signal == received);
        Ok(Exit { status, interruption, was_signalled: self.signalled_during_the_run })
    }

    pub(crate) fn was_signalled(&self) -> bool {
        self.signalled_during_the_run || self.latest.load(SeqCst) != 0
    }
}

impl Drop for SignalRelay {
    fn drop(&mut self) {
        DefaultActions::lock().resume();
        for registration in self.registrations.drain(..) {
            signal_hook::low_level::unregister(registration);
        }
        let put_off = self.latest.load(SeqCst);
        if put_off != 0 {
            let _ = signal_hook::low_level::emulate_default_handler(put_off as i32);
        }
    }
}

fn forward(incoming: &mut SignalsInfo<WithRawSiginfo>, child: Pid, mut witness: Witness) {
    // The child has inherited the mask, and may lift it.
    inherited::unblock_in_this_thread(&RELAYED);

    let forwarding = incoming.handle();
    for received in incoming.forever() {
        thread::sleep(SENDERS_ROUND);
        let signal = received.si_signo;
        let is_a_key = received.si_code == FROM_THE_KERNEL && [SIGINT, SIGQUIT].contains(&signal);
        let went_to_the_group = witness.saw(signal) || is_a_key;

        let is_in_our_group = rustix::process::getpgid(Some(child)) == Ok(rustix::process::getpgrp());
        let has_it_already = went_to_the_group && is_in_our_group;
        if !has_it_already && !forwarding.is_closed() {
            send(child, signal);
        }
    }
}

fn send(child: Pid, signal: i32) {
    if let Some(signal) = Signal::from_named_raw(signal) {
        let _ = rustix::process::kill_process(child, signal);
    }
}

/// A handler cannot be taken away again, so ours act out the default actions whenever no relay lives.
#[derive(Default)]
struct DefaultActions {
    /// The signals that had their default action until we came.
    signals: Vec<i32>,
    relays: usize,
    apply: Arc<AtomicBool>,
}

impl DefaultActions {
    fn lock() -> MutexGuard<'static, Self> {
        static OF_THIS_PROCESS: LazyLock<Mutex<DefaultActions>> = LazyLock::new(Mutex::default);
        OF_THIS_PROCESS.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Installs our handler for the relayed signals that have their default action.
    fn take_over(&mut self) -> io::Result<()> {
        self.apply.store(self.relays == 0, SeqCst);
        for signal in RELAYED {
            inherited::remember_if_ignored(signal);
            if inherited::has_default_action(signal) && !self.signals.contains(&signal) {
                signal_hook::flag::register_conditional_default(signal, Arc::clone(&self.apply))?;
                self.signals.push(signal);
            }
        }
        Ok(())
    }

    fn suspend(&mut self) {
        self.relays += 1;
        self.apply.store(false, SeqCst);
    }

    fn resume(&mut self) {
        self.relays -= 1;
        self.apply.store(self.relays == 0, SeqCst);
    }
}
