//! Tells a signal to the whole process group from one to this process alone.
//!
//! A signal does not say which it is. So an idle process of the same group keeps the signals blocked, and those that
//! were sent to the group show as pending there. It is `cat`, so that `pkill clreplay` does not find it.

use super::inherited::{self, bit};
use rustix::process::{Pid, Signal};
use std::fs::File;
use std::process::{ChildStdin, Command, Stdio};
use std::thread::{self, JoinHandle};
use std::{env, io};

pub(super) struct Witness {
    signals: &'static [i32],
    /// None if it could not be started. Every signal then seems to be for this process alone.
    process: Option<IdleProcess>,
    /// A bit for each signal that the group got, and that nobody has asked about yet.
    seen: u64,
}

impl Witness {
    pub(super) fn of(signals: &'static [i32]) -> Self {
        let started = IdleProcess::start(signals);
        let process = started.inspect_err(|error| log::debug!("cannot start `cat` to witness signals: {error}")).ok();
        Self { signals, process, seen: 0 }
    }

    /// Whether the group got this signal. Each time that it did counts once.
    pub(super) fn saw(&mut self, signal: i32) -> bool {
        self.seen |= self.take_pending();
        let saw = self.seen & bit(signal) != 0;
        self.seen &= !bit(signal);
        saw
    }

    /// The file that shows which signals the group has got.
    pub(super) fn status(&self) -> Option<File> {
        File::open(format!("/proc/{}/status", self.process.as_ref()?.id.as_raw_nonzero())).ok()
    }

    fn take_pending(&mut self) -> u64 {
        let pending = self.status().as_ref().map_or(0, inherited::pending_in);
        // A signal stays pending, so it takes a fresh process to see the next one.
        if pending != 0 {
            self.process = IdleProcess::start(self.signals).ok();
        }
        pending
    }
}

struct IdleProcess {
    id: Pid,
    /// The process ends when this closes, so it cannot outlive ours.
    _input: Option<ChildStdin>,
    collector: Option<JoinHandle<()>>,
}

impl IdleProcess {
    fn start(blocked: &'static [i32]) -> io::Result<Self> {
        let mut command = Command::new("cat");
        command.env_clear().envs(env::vars_os().filter(|(name, _)| name == "PATH"));
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        inherited::block_in(&mut command, blocked);

        let mut child = command.spawn()?;
        let id = Pid::from_child(&child);
        let input = child.stdin.take();
        let collector = thread::Builder::new().spawn(move || drop(child.wait()))?;
        Ok(Self { id, _input: input, collector: Some(collector) })
    }
}

impl Drop for IdleProcess {
    fn drop(&mut self) {
        if let Some(collector) = self.collector.take()
            && !collector.is_finished()
            && rustix::process::kill_process(self.id, Signal::KILL).is_ok()
        {
            let _ = collector.join();
        }
    }
}
