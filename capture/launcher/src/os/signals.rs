//! Passes the signals that this process gets on to the application.

use rustix::process::{Pid, Signal};
use signal_hook::SigId;
use signal_hook::consts::signal::{SIGALRM, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;
use std::io;
use std::process::{Command, ExitStatus};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

const RELAYED: [i32; 7] = [SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM];
/// The `si_code` of a signal that a terminal's key caused.
const FROM_THE_KERNEL: i32 = 0x80;

/// While one lives, these signals do not end this process. They go to the child of [`Self::run`], also if they come
/// before it has started. One that comes after its end takes effect when the relay is dropped.
pub(crate) struct SignalRelay {
    incoming: SignalsInfo<WithRawSiginfo>,
    /// The last signal since the child ended, or 0.
    latest: Arc<AtomicUsize>,
    registrations: Vec<SigId>,
}

impl SignalRelay {
    pub(crate) fn new() -> io::Result<Self> {
        // A handler would undo, for the child, what `nohup` and its like have asked for.
        let heard = relayed_except("SigIgn:");
        let mut defaults = DefaultActions::lock();
        defaults.take_over(&heard)?;

        let incoming = SignalsInfo::new(&heard)?;
        let latest = Arc::new(AtomicUsize::new(0));
        let mut registrations = Vec::new();
        for &signal in &defaults.signals {
            registrations.push(signal_hook::flag::register_usize(signal, Arc::clone(&latest), signal as usize)?);
        }
        defaults.suspend();
        Ok(Self { incoming, latest, registrations })
    }

    /// Runs a command to its end.
    pub(crate) fn run(&mut self, command: &mut Command) -> io::Result<ExitStatus> {
        let mut child = command.spawn()?;
        let process = Pid::from_child(&child);
        for missed in self.incoming.pending() {
            send(process, missed.si_signo);
        }

        let forwarding = self.incoming.handle();
        std::thread::scope(|scope| {
            scope.spawn(|| forward(&mut self.incoming, process));
            let status = child.wait();
            self.latest.store(0, SeqCst);
            forwarding.close();
            status
        })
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

fn forward(incoming: &mut SignalsInfo<WithRawSiginfo>, child: Pid) {
    let forwarding = incoming.handle();
    for received in incoming.forever() {
        // The terminal sends its keys to the child too.
        let has_it_already = received.si_code == FROM_THE_KERNEL && [SIGINT, SIGQUIT].contains(&received.si_signo);
        if !has_it_already && !forwarding.is_closed() {
            send(child, received.si_signo);
        }
    }
}

fn send(child: Pid, signal: i32) {
    if let Some(signal) = Signal::from_named_raw(signal) {
        let _ = rustix::process::kill_process(child, signal);
    }
}

/// The relayed signals that one of the masks in `/proc/self/status` leaves out.
fn relayed_except(mask_name: &str) -> Vec<i32> {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let digits = status.lines().find_map(|line| line.strip_prefix(mask_name)).unwrap_or_default();
    let mask = u64::from_str_radix(digits.trim(), 16).unwrap_or(0);
    RELAYED.into_iter().filter(|signal| mask & (1 << (signal - 1)) == 0).collect()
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

    /// Installs our handler for those of the signals that have none.
    fn take_over(&mut self, signals: &[i32]) -> io::Result<()> {
        self.apply.store(self.relays == 0, SeqCst);
        for signal in relayed_except("SigCgt:") {
            if signals.contains(&signal) && !self.signals.contains(&signal) {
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
