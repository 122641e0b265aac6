//! A command that a test watches and signals while it runs.

use super::scene::Scene;
use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use std::os::unix::process::CommandExt;
use std::process::{Child, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

/// The scene's folder that a running command has as its `TMPDIR`.
pub const TEMPORARY: &str = "tmp";
/// Only a test that is failing waits this long.
const PATIENCE: Duration = Duration::from_secs(60);
/// A wait does not sleep at first, since some moments that tests aim at last only microseconds.
const EAGERNESS: Duration = Duration::from_millis(250);

/// Returns as soon after an event as it can.
#[track_caller]
pub fn wait_until(event: &str, mut has_happened: impl FnMut() -> bool) {
    let start = Instant::now();
    while !has_happened() {
        assert!(start.elapsed() < PATIENCE, "waited in vain until {event}");
        if start.elapsed() < EAGERNESS {
            thread::yield_now();
        } else {
            thread::sleep(Duration::from_millis(2));
        }
    }
}

/// A process, as `/proc` shows it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Process(Pid);

impl Process {
    /// Sends a signal, unless the process is gone.
    pub fn signal(self, signal: Signal) {
        let _ = kill_process(self.0, signal);
    }

    pub fn is_stopped(self) -> bool {
        self.state() == Some('T')
    }

    /// Whether it has ended, even if its parent does not know yet.
    pub fn has_ended(self) -> bool {
        matches!(self.state(), Some('Z') | None)
    }

    /// Whether it has ended, and its parent has collected its status.
    pub fn is_gone(self) -> bool {
        self.state().is_none()
    }

    pub fn has_loaded(self, library: &str) -> bool {
        self.read("maps").contains(library)
    }

    fn state(self) -> Option<char> {
        let status = self.read("stat");
        let (_, after_the_name) = status.rsplit_once(") ")?;
        after_the_name.chars().next()
    }

    /// One of its files in `/proc`, which is empty if the process is gone.
    fn read(self, file: &str) -> String {
        let bytes = fs::read(format!("/proc/{}/{file}", self.0.as_raw_nonzero())).unwrap_or_default();
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

fn all_processes() -> Vec<Process> {
    let entries = fs::read_dir("/proc").unwrap().flatten();
    let numbers = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    numbers.filter_map(Pid::from_raw).map(Process).collect()
}

/// A command in a process group of its own, like a job of a shell. Its processes are killed if the test fails.
pub struct Running {
    child: Child,
    /// An entry that only this command's processes have in their environments.
    mark: String,
}

impl Running {
    pub fn start(scene: &Scene, line: &str) -> Self {
        let temporary = scene.path(TEMPORARY);
        fs::create_dir_all(&temporary).unwrap();

        // Tests that were started in the background ignore SIGINT, and the command would inherit that.
        let mut command = scene.command(&format!("exec env --default-signal=INT {line}"));
        command.env("TMPDIR", &temporary).process_group(0).stdout(Stdio::null()).stderr(Stdio::null());
        Self { child: command.spawn().unwrap(), mark: format!("TMPDIR={}\0", temporary.display()) }
    }

    /// The process of the command itself.
    pub fn process(&self) -> Process {
        Process(Pid::from_child(&self.child))
    }

    /// The living processes that the command has started, in any group.
    pub fn descendants(&self) -> Vec<Process> {
        let others = all_processes().into_iter().filter(|process| *process != self.process());
        others.filter(|process| process.read("environ").contains(&self.mark)).collect()
    }

    /// Waits for an event, which must come before the command ends.
    #[track_caller]
    pub fn wait_until(&self, event: &str, mut has_happened: impl FnMut() -> bool) {
        wait_until(event, || {
            assert!(!self.process().has_ended(), "the command ended before {event}");
            has_happened()
        });
    }

    /// Waits for the first process that the command starts: its worker, or the application.
    #[track_caller]
    pub fn first_descendant(&self) -> Process {
        let mut found = None;
        self.wait_until("it has started a process", || {
            found = self.descendants().first().copied();
            found.is_some()
        });
        found.unwrap()
    }

    /// Sends SIGINT to the group, as a terminal does. A worker is not in that group.
    pub fn press_ctrl_c(&self) {
        self.signal_group(Signal::INT);
    }

    pub fn signal_group(&self, signal: Signal) {
        let _ = kill_process_group(self.process().0, signal);
    }

    /// Sends SIGKILL to the group, and to the worker too.
    pub fn kill(&self) {
        let descendants = self.descendants();
        self.signal_group(Signal::KILL);
        for process in descendants {
            process.signal(Signal::KILL);
        }
    }

    /// Waits for the end of the command, and of all that it has started.
    #[track_caller]
    pub fn finish(mut self) -> ExitStatus {
        wait_until("the command has ended", || self.process().has_ended());
        wait_until("none of its processes is left running", || self.descendants().is_empty());
        self.child.wait().unwrap()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if thread::panicking() {
            self.kill();
            let _ = self.child.wait();
        }
    }
}
