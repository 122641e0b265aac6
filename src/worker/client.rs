//! The parent's side: starts workers, keeps time, and turns their ends into errors.

use super::{Chosen, Job, Reply};
use crate::exit::{Exit, Failure, Result, bad_input};
use crate::os::{self, Channel, PrivateFolder};
use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::process::Child;
use std::time::{Duration, Instant};

/// For builds and transfers, which `--timeout` leaves aside. Some real programs build for many minutes.
const LONGEST_PREPARATION: Duration = Duration::from_secs(3600);

#[derive(Debug, Clone, clap::Args)]
pub struct WorkerFlags {
    /// Give up on a kernel after this long; builds do not count
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    pub timeout: Duration,
}

impl Default for WorkerFlags {
    fn default() -> Self {
        Self { timeout: Duration::from_secs(60) }
    }
}

pub fn seconds(text: &str) -> std::result::Result<Duration, String> {
    let number = text.strip_suffix('s').unwrap_or(text).parse().ok();
    let duration =
        number.and_then(|number: f64| Duration::try_from_secs_f64(number.min(1e9)).ok().filter(|_| !number.is_nan()));
    duration.filter(|duration| !duration.is_zero()).ok_or(format!("`{text}` is not a number of seconds above 0"))
}

struct Process {
    child: Child,
    channel: BufReader<Channel>,
    /// It has run kernels, which may have written anywhere in its memory.
    used: bool,
    _scratch: PrivateFolder,
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub struct Worker {
    process: Option<Process>,
    pub timeout: Duration,
    /// Ends any job, builds included.
    pub deadline: Option<Instant>,
    /// The device of the last job, if it got that far.
    pub chosen: Option<Chosen>,
}

/// How a job ended without an answer.
enum Lost {
    Crashed { in_kernel: bool },
    TimedOut { in_kernel: bool },
}

impl Worker {
    pub fn new(flags: &WorkerFlags) -> Self {
        Self { process: None, timeout: flags.timeout, deadline: None, chosen: None }
    }

    fn start() -> std::io::Result<Process> {
        let scratch = PrivateFolder::new()?;
        let (child, channel) = os::spawn_self(&["worker".as_ref(), scratch.path().as_os_str()])?;
        Ok(Process { child, channel: BufReader::new(channel), used: false, _scratch: scratch })
    }

    pub fn run<J: Job>(&mut self, job: &J) -> Result<J::Output> {
        let request = serde_json::to_string(&job.clone().into()).map_err(bad_input)? + "\n";
        let cannot_start = |error| Exit::CannotReplay.because(format_args!("cannot start a worker process: {error}"));
        let mut process = self.process.take().map_or_else(Self::start, Ok).map_err(cannot_start)?;
        let (was_used, mut ran) = (process.used, false);
        self.chosen = None;
        match self.converse(&mut process, &request, &mut ran) {
            Ok(outcome) => {
                process.used |= ran;
                // After a fault, a GPU's context fails every call.
                let poisoned = ran && outcome.as_ref().is_err_and(|failure| failure.exit == Exit::CannotReplay);
                self.process = (!poisoned).then_some(process);
                serde_json::from_value(outcome?).map_err(|error| Exit::CannotReplay.because(error))
            }
            // An earlier kernel may be to blame, so only a crash in a fresh worker counts.
            Err(Lost::Crashed { .. }) if was_used => {
                drop(process);
                self.run(job)
            }
            Err(lost) => Err(self.explain(lost, process)),
        }
    }

    fn converse(
        &mut self,
        process: &mut Process,
        request: &str,
        ran: &mut bool,
    ) -> std::result::Result<Result<serde_json::Value>, Lost> {
        let mut in_kernel = false;
        process.channel.get_mut().write_all(request.as_bytes()).map_err(|_| Lost::Crashed { in_kernel })?;
        loop {
            let limit = if in_kernel { self.timeout } else { LONGEST_PREPARATION };
            let left =
                self.deadline.map_or(limit, |deadline| deadline.saturating_duration_since(Instant::now()).min(limit));
            let _ = process.channel.get_ref().set_read_timeout(Some(left.max(Duration::from_millis(1))));
            let mut line = String::new();
            if process
                .channel
                .read_line(&mut line)
                .is_err_and(|error| matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut))
            {
                return Err(Lost::TimedOut { in_kernel });
            }
            match serde_json::from_str(&line).map_err(|_| Lost::Crashed { in_kernel })? {
                Reply::Chose(chosen) => self.chosen = Some(chosen),
                Reply::KernelRunning(running) => (in_kernel, *ran) = (running, true),
                Reply::Done(outcome) => return Ok(outcome),
            }
        }
    }

    fn explain(&self, lost: Lost, mut process: Process) -> Failure {
        // A process that is already dying keeps its own status.
        let _ = process.child.kill();
        let status = process.child.wait().map_or("an unknown status".into(), os::describe_status);
        Exit::CannotReplay.because(match lost {
            Lost::TimedOut { .. } if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) => {
                "the time budget ran out".into()
            }
            Lost::TimedOut { in_kernel: true } => {
                format!(
                    "the kernel timed out: it did not finish in {:?}\nif it is only slow, raise --timeout",
                    self.timeout
                )
            }
            Lost::TimedOut { .. } => format!("the driver timed out: it did not answer in {LONGEST_PREPARATION:?}"),
            Lost::Crashed { in_kernel: true } => format!("the kernel crashed its process with {status}"),
            Lost::Crashed { .. } => {
                format!("the replay crashed with {status}, in the driver or after a kernel wrote out of bounds")
            }
        })
    }

    /// Says which dispatch and device a failure to replay is about.
    pub fn about(&self, kernel: Option<&str>, failure: Failure) -> Failure {
        if failure.exit != Exit::CannotReplay {
            return failure;
        }
        let device = self.chosen.as_ref().map(|chosen| format!(" on \"{}\"", chosen.name)).unwrap_or_default();
        let kernel = crate::console::one_line(kernel.unwrap_or("?"));
        failure.exit.because(format_args!("cannot replay `{kernel}`{device}\n{}", failure.message))
    }
}
