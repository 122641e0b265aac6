//! One worker process, from its parent's side.

use super::messages::{Greeting, VERSION, decode};
use super::seat::Seat;
use crate::basics::error::{Result, WorkerError};
use crate::os::{self, Channel};
use crate::run::oclgrind;
use crate::run::print_log::{PrintLog, Printed, show};
use clreplay_launcher::{PrivateFolder, describe_status};
use clreplay_protocol::LOG_VARIABLE;
use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

/// The one argument that a worker's executable is started with.
pub const WORKER_ARGUMENT: &str = "worker";
/// How long an executable may take to say that it is a worker. It has loaded no driver by then.
const LONGEST_START: Duration = Duration::from_secs(300);
/// How long to wait for a dead worker's last words. A compiler that it started may hold the pipe open.
const LONGEST_RELAY: Duration = Duration::from_secs(1);

/// Why a message did not come.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Silence {
    Crashed,
    TimedOut,
}

/// Where the words of a worker's kernels and compilers go.
#[derive(Clone)]
pub(super) enum Audience {
    Nobody,
    User,
    /// They are kept for the turn of their job's result.
    Later(Arc<Seat>),
}

impl Audience {
    fn hear(&self, printed: Printed) {
        match self {
            Self::Nobody => {}
            Self::User => printed.show(),
            Self::Later(seat) => seat.keep(printed),
        }
    }
}

pub(super) struct Process {
    child: Child,
    channel: BufReader<Channel>,
    scratch: Option<PathBuf>,
    print_log: PrintLog,
    /// Its standard error, unless that is passed on as it comes.
    errors: PrintLog,
    audience: Audience,
    /// Disconnects once all that the worker wrote to its standard error has been passed on.
    relayed: Receiver<()>,
    /// Whether it has run kernels, which may have written anywhere in its memory.
    pub has_run_kernels: bool,
}

impl Process {
    pub(super) fn start(program: &Path, environment: &[(OsString, OsString)], audience: Audience) -> Result<Self> {
        Self::try_start(program, environment, audience)
            .map_err(|cause| WorkerError::CannotStart { program: program.display().to_string(), cause }.into())
    }

    fn try_start(
        program: &Path,
        environment: &[(OsString, OsString)],
        mut audience: Audience,
    ) -> std::result::Result<Self, String> {
        let mut command = Command::new(program);
        command.arg(WORKER_ARGUMENT);
        command.envs(oclgrind::settings());
        command.envs(environment.iter().cloned());
        if log::log_enabled!(log::Level::Debug) {
            command.env(LOG_VARIABLE, "1");
            audience = Audience::User;
        }
        let mut process = Self::spawn(command, audience).map_err(|error| error.to_string())?;

        loop {
            let line = process.receive(LONGEST_START).unwrap_or_default();
            match decode(&line) {
                Ok(Greeting::Scratch(scratch)) => {
                    log::debug!("worker {} started, in {}", process.child.id(), scratch.display());
                    process.scratch = Some(scratch);
                }
                Ok(Greeting::Ready { version }) if version == VERSION => return Ok(process),
                Ok(Greeting::Ready { version }) => {
                    return Err(format!("it has version {version}, and this engine has {VERSION}"));
                }
                Ok(Greeting::Failed { cause }) => return Err(cause),
                Err(_) => {
                    return Err(format!("it did not answer as a clreplay worker, and ended with {}", process.end()));
                }
            }
        }
    }

    fn spawn(mut command: Command, audience: Audience) -> io::Result<Self> {
        let print_log = PrintLog(os::nameless_file()?);
        let errors = PrintLog(os::nameless_file()?);
        command.stdout(print_log.0.try_clone()?);
        command.stderr(if matches!(audience, Audience::User) { Stdio::piped() } else { errors.0.try_clone()?.into() });
        let (mut child, channel) = os::spawn_with_channel(command)?;

        let (relaying, relayed) = mpsc::channel();
        if let Some(pipe) = child.stderr.take() {
            std::thread::Builder::new().spawn(move || {
                // Compilers quote the source there.
                for line in BufReader::new(pipe).split(b'\n').map_while(io::Result::ok) {
                    show(&[&line[..], b"\n"].concat());
                }
                drop(relaying);
            })?;
        }
        let channel = BufReader::new(channel);
        Ok(Self { child, channel, audience, scratch: None, print_log, errors, relayed, has_run_kernels: false })
    }

    /// Call it between tasks, when the process does not write.
    pub(super) fn pass_on_its_words(&self) {
        self.audience.hear(self.errors.take());
    }

    pub(super) fn send(&mut self, lines: &str) -> std::result::Result<(), Silence> {
        self.channel.get_ref().write_all(lines.as_bytes()).map_err(|_| Silence::Crashed)
    }

    /// Whether a message begins, or the process ends, within some time. It takes nothing away.
    pub(super) fn speaks_within(&mut self, patience: Duration) -> bool {
        let _ = self.channel.get_ref().set_read_timeout(Some(patience));
        let is_silence = |kind| matches!(kind, ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted);
        !self.channel.fill_buf().is_err_and(|error| is_silence(error.kind()))
    }

    /// The next whole line.
    pub(super) fn receive(&mut self, patience: Duration) -> std::result::Result<String, Silence> {
        // A time-out of zero would mean none at all.
        let _ = self.channel.get_ref().set_read_timeout(Some(patience.max(Duration::from_millis(1))));

        let mut line = String::new();
        match self.channel.read_line(&mut line) {
            Ok(_) if line.ends_with('\n') => Ok(line),
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => Err(Silence::TimedOut),
            _ => Err(Silence::Crashed),
        }
    }

    /// Ends the process, and says how it ended. One that is already dying keeps its own status.
    pub(super) fn end(&mut self) -> String {
        // The folder goes first: if Ctrl-C ends us meanwhile, the worker is still there to remove it.
        self.remove_scratch();
        let _ = self.child.kill();
        let status = self.child.wait();
        self.remove_scratch();
        self.scratch = None;

        let _ = self.relayed.recv_timeout(LONGEST_RELAY);
        self.pass_on_its_words();
        self.audience.hear(self.print_log.take());
        status.map_or("an unknown status".into(), describe_status)
    }

    fn remove_scratch(&self) {
        if let Some(scratch) = &self.scratch {
            PrivateFolder::remove(scratch);
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.end();
    }
}
