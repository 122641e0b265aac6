//! One run of an application, from its command to its end.

use crate::error::{Error, Result};
use crate::options::{Entrance, LaunchOptions};
use crate::os::{self, Entrances, Exit, Family, Lookout, Process, SignalRelay};
use crate::private_folder::PrivateFolder;
use clreplay_protocol::{
    Event, Extras, Interest, LOG_VARIABLE, LaunchList, Listener, Observation, Rank, SESSION_VARIABLE,
    SOURCE_STORE_VARIABLE, Session, Settings,
};
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{self, PathBuf};
use std::process::{Child, Command};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{env, io, thread};

const CACHES_OFF: [(&str, &str); 3] =
    [("PYOPENCL_NO_CACHE", "1"), ("OPENCV_OPENCL_CACHE_ENABLE", "0"), ("SYCL_CACHE_PERSISTENT", "0")];

/// How long the processes that the application leaves behind are waited for. One may be a server, and never end.
const PATIENCE: Duration = Duration::from_secs(5);
const PATIENCE_AFTER_A_SIGNAL: Duration = Duration::from_secs(1);
const BETWEEN_LOOKS: Duration = Duration::from_millis(25);

/// How a run ended, and which of its processes the layer's events may not cover.
#[derive(Debug)]
pub struct Ended {
    pub exit: Exit,
    /// Whether the layer got into any process that used OpenCL.
    pub reached_any: bool,
    /// The ranks among the processes that used OpenCL.
    pub ranks: Vec<Rank>,
    /// The names of the processes that have used OpenCL, and still run.
    pub still_using_opencl: Vec<String>,
    /// The names of the other processes that still run.
    pub still_running: Vec<String>,
    /// The names of the processes that were seen with OpenCL and without the layer.
    pub unreached: Vec<String>,
    /// The kernels that ran again with other by-value arguments, which a unique selection passed over.
    pub kernels_with_other_values: BTreeSet<String>,
    /// Empty unless a list was asked for.
    pub list: LaunchList,
    /// What the layer has seen go wrong.
    pub observations: Vec<Observation>,
    /// For `check`: the captures that are to be checked, by the names of their folders.
    pub interests: BTreeMap<String, Interest>,
}

impl From<Exit> for Ended {
    fn from(exit: Exit) -> Self {
        Self {
            exit,
            reached_any: false,
            ranks: Vec::new(),
            still_using_opencl: Vec::new(),
            still_running: Vec::new(),
            unreached: Vec::new(),
            kernels_with_other_values: BTreeSet::new(),
            list: LaunchList::default(),
            observations: Vec::new(),
            interests: BTreeMap::new(),
        }
    }
}

/// The application's command, or an error if there is no such program.
pub fn command(words: &[OsString]) -> Result<Command> {
    let (program, args) = words.split_first().ok_or(Error::NoApplication)?;
    let mut command = Command::new(os::program_to_start(program)?);
    os::add_arguments(&mut command, args);
    Ok(command)
}

/// Runs the application to its end, and hands each event of the layer to `listen` meanwhile. Signals that are sent
/// to this process go to the application.
pub fn launch(
    mut command: Command,
    options: LaunchOptions,
    settings: &Settings,
    extras: &Extras,
    listen: impl FnMut(Event) + Send,
) -> Result<Ended> {
    // The relay comes first and goes last, so that no signal ends this process while the folder exists.
    let mut relay = SignalRelay::new().map_err(Error::Signals)?;
    let mut folder = PrivateFolder::new().map_err(Error::NoTemporaryFolder)?;
    let (session, listener) = Session::start(folder.path(), settings).map_err(Error::at(folder.path()))?;
    session.set_extras(extras).map_err(Error::at(folder.path()))?;

    let entrances = Entrances::open(&mut command, folder.path(), options.entrance).map_err(Error::at(folder.path()))?;
    let family = Family::of_session(folder.path()).map_err(Error::at(folder.path()))?;
    command.env(SESSION_VARIABLE, folder.path());
    if let Some(store) = source_store() {
        command.env(SOURCE_STORE_VARIABLE, store);
    }
    if !options.keep_caches {
        command.envs(CACHES_OFF);
    }
    if log::log_enabled!(log::Level::Debug) {
        command.env(LOG_VARIABLE, "1");
    }
    log::debug!("selecting {:?}", settings.selection);

    let run = Run { listener: &listener, entrances: &entrances, family: &family, entrance: options.entrance };
    let ended = thread::scope(|scope| {
        scope.spawn(|| hand_over_events(&listener, listen));
        let ended = run.to_its_end(&mut command, &mut relay);
        listener.end(&session);
        ended
    });
    let mut ended = ended?;
    let members = listener.members();
    ended.reached_any = !members.is_empty();
    ended.ranks = members.into_iter().filter_map(|member| member.rank).collect();
    ended.kernels_with_other_values = listener.kernels_with_other_values();
    ended.observations = listener.observations();
    ended.interests = listener.interests();

    // The programs that those processes start would complain of a library that has vanished.
    if !ended.still_running.is_empty() || !ended.still_using_opencl.is_empty() {
        folder.leave_behind();
    }
    if extras.listed_repeats.is_some() {
        ended.list = LaunchList::read(&session).map_err(Error::at(folder.path()))?;
    }
    Ok(ended)
}

/// The folder that keeps the sources of binaries. It is chosen here, since the application may change its working
/// folder or its home.
fn source_store() -> Option<PathBuf> {
    let chosen = env::var_os(SOURCE_STORE_VARIABLE).unwrap_or_default();
    if chosen == "off" {
        return None;
    }
    if chosen.is_empty() {
        return Some(os::cache_folder()?.join("clreplay"));
    }
    path::absolute(chosen).ok()
}

/// Starts a command, and waits for its end. `started` is called in between.
pub(crate) fn run_to_end(
    command: &mut Command,
    relay: &mut SignalRelay,
    started: impl FnOnce(&Child) -> io::Result<()>,
) -> Result<Exit> {
    log::debug!("starting {command:?}");
    let exit = relay.run(command, started).map_err(Error::at(command.get_program().as_ref()))?;
    log::debug!("the application ended with {}", os::describe_status(exit.status));
    Ok(exit)
}

struct Run<'a> {
    listener: &'a Listener,
    entrances: &'a Entrances,
    family: &'a Family,
    entrance: Entrance,
}

impl Run<'_> {
    fn to_its_end(&self, command: &mut Command, relay: &mut SignalRelay) -> Result<Ended> {
        thread::scope(|scope| {
            let (running, has_ended) = mpsc::channel();
            let mut lookout = None;
            let exit = run_to_end(command, relay, |child| {
                self.family.adopt(child);
                self.entrances.enter(child)?;
                // A layer that is not preloaded is missing from a process until its first OpenCL call.
                if self.entrance != Entrance::Layer {
                    let application = Process(child.id());
                    lookout = Some(scope.spawn(move || self.look_out(application, &has_ended)));
                }
                Ok(())
            })?;

            let mut ended = Ended::from(exit);
            let left = self.wait_for_the_rest(relay);
            let joined = self.joined();
            ended.still_using_opencl = left.intersection(&joined).map(|process| process.describe()).collect();
            ended.still_running = left.difference(&joined).map(|process| process.describe()).collect();

            drop(running);
            ended.unreached = lookout.and_then(|lookout| lookout.join().ok()).unwrap_or_default();
            Ok(ended)
        })
    }

    fn joined(&self) -> BTreeSet<Process> {
        self.listener.members().iter().map(|member| Process(member.process)).collect()
    }

    fn look_out(&self, application: Process, has_ended: &Receiver<()>) -> Vec<String> {
        let mut lookout = Lookout::over(application, self.family);
        while has_ended.recv_timeout(BETWEEN_LOOKS) == Err(RecvTimeoutError::Timeout) {
            lookout.look(&self.joined());
        }
        lookout.into_unreached(&self.joined())
    }

    /// Waits a while for the processes that outlive the application, and returns those that are left.
    fn wait_for_the_rest(&self, relay: &SignalRelay) -> BTreeSet<Process> {
        let start = Instant::now();
        loop {
            let left = self.family.living(&self.joined());
            let patience = if relay.was_signalled() { PATIENCE_AFTER_A_SIGNAL } else { PATIENCE };
            if left.is_empty() || start.elapsed() > patience {
                return left;
            }
            thread::sleep(BETWEEN_LOOKS);
        }
    }
}

fn hand_over_events(listener: &Listener, mut listen: impl FnMut(Event)) {
    for event in listener.events() {
        match event {
            Event::Log { process, message } => log::debug!(target: "clreplay_layer", "process {process}: {message}"),
            _ => listen(event),
        }
    }
    if let Some(cause) = listener.alarm() {
        listen(Event::Failed { cause });
    }
}
